package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The error codes that mean something to us.
const (
	AuthRequired   = -32000
	NoSuchResource = -32002
	NoSuchMethod   = -32601
	InvalidParams  = -32602
	InternalError  = -32603
	Cancelled      = -32800
)

// Message is a request, a notification (no ID) or an answer (no Method). Its
// parts are valid JSON in valid UTF-8.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// Parse reads one line, and reports whether it is a message.
func Parse(line []byte) (m Message, ok bool) {
	if !utf8.Valid(line) {
		line = bytes.ToValidUTF8(line, []byte("\uFFFD"))
	}
	if json.Unmarshal(line, &m) != nil {
		return Message{}, false
	}
	if string(m.ID) == "null" {
		m.ID = nil
	}
	// A log line in JSON may well have an id.
	return m, m.Method != "" || m.ID != nil && (m.Result != nil || m.Error != nil)
}

// Error is a peer's refusal.
type Error struct {
	Code    int
	Message string
	Data    string // JSON, or empty
}

func (e *Error) Error() string { return e.Message }

// Refusal returns the error in an answer, or nil.
func (m Message) Refusal() *Error {
	fault := gjson.ParseBytes(m.Error)
	if fault.Type == gjson.Null {
		return nil
	}
	data := fault.Get("data")
	e := &Error{
		Code:    cmp.Or(int(fault.Get("code").Int()), InternalError),
		Message: cmp.Or(fault.Get("message").Str, fault.Str, "the agent gave no reason"), Data: data.Raw,
	}
	// Some agents say only "Internal error", and keep the cause beside it.
	if cause := cmp.Or(data.Get("details").Str, data.Get("message").Str, data.Str); !strings.Contains(e.Message, cause) {
		e.Message += ": " + cause
	}
	return e
}
