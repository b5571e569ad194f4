package mcpproxy

import (
	"encoding/json"
	"strconv"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// The types of record.
const (
	typeProcess = "process" // the first line, and again whenever its facts change
	typeCall    = "call"
	typeResult  = "result"
	typeGap     = "gap"
)

// record is one line of a log. The JSON names are stored format.
type record struct {
	Type string       `json:"type"`
	At   session.Time `json:"at"`
	facts

	Call      int    `json:"call,omitempty"` // counts from 1; a client's own ids may repeat
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
	Error     string `json:"error,omitempty"`
	Chars     int    `json:"chars,omitempty"`
	Missed    int64  `json:"missed,omitempty"`
}

// facts describe one wrapper.
type facts struct {
	Process   proc.Identity `json:"process,omitzero"`
	Directory string        `json:"directory,omitempty"`
	Server    string        `json:"server,omitempty"`
	Client    string        `json:"client,omitempty"`
	Version   string        `json:"version,omitempty"`
	JoinedTo  string        `json:"joined_to,omitempty"`
}

const titlePrefix = "MCP server "

func (f *facts) title() string { return titlePrefix + f.Server }

// parser reads a log.
type parser struct {
	Client string
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	var r record
	if json.Unmarshal([]byte(line), &r) != nil {
		r = record{}
	}
	r.At = max(r.At, 0)
	id := strconv.Itoa(r.Call)
	switch r.Type {
	case typeProcess:
		p.Client = session.Cut(r.Client, clientLength)
		b.Details.Merge(session.Details{ClientVersion: r.Version, Directory: r.Directory, Title: r.title(), JoinedTo: r.JoinedTo})
		b.PID = r.Process.PID
		b.Touch(r.At)
	case typeCall:
		m := agent.Tools{}.Call(id, r.Tool, r.Arguments)
		m.At, m.Purpose, m.Options = r.At, "", nil // a server's tool says nothing of status
		b.Add(m)
	case typeResult:
		b.Add(session.Message{Kind: session.Result, At: r.At, CallID: id, Failed: r.Failed, Text: r.Error, ResultChars: max(r.Chars, 0)})
	case typeGap:
		b.Add(session.Message{
			Kind: session.Notice, At: r.At,
			Text: strconv.FormatInt(r.Missed, 10) + " messages passed by faster than they could be recorded",
		})
	default:
		b.Unknown++
	}
	// A batch arrives bearing the source's name, which is not the client's.
	b.Details.Client = p.Client
}
