package mcpproxy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/redact"
)

const (
	clientLength  = 120
	versionLength = 60
	// maxPending bounds the calls remembered for a server that never answers.
	maxPending = 1 << 14
)

// message is one JSON-RPC message, as a scanner left it.
type message struct {
	fromClient bool
	at         session.Time
	text       string
	omitted    int
}

// recorder follows a conversation, and writes its tool calls to a log.
type recorder struct {
	writer  *logWriter
	options *Options
	data    string // the data folder

	facts   facts
	written facts // as the log has them
	calls   int
	lossy   bool           // some messages were missed
	pending map[uint64]int // the numbers of the calls with no answer yet, by id
}

// pause stops or resumes the recording. The conversation is followed all the same.
func (r *recorder) pause(paused bool) {
	if paused && !r.writer.paused {
		r.writer.close()
		r.written = facts{}
	}
	r.writer.paused = paused
}

func (r *recorder) follow(m message) {
	if !agent.ValidObject(m.text) {
		return
	}
	doc := gjson.Parse(m.text)
	// Each side numbers its own requests, so only the server's answers are matched.
	switch method := doc.Get("method"); {
	case m.fromClient && method.Exists():
		r.request(m.at, method.Str, doc)
	case !m.fromClient && !method.Exists():
		r.response(m, doc)
	}
}

func (r *recorder) request(at session.Time, method string, doc gjson.Result) {
	params := doc.Get("params")
	if r.facts.Client == "" {
		r.name(at, params)
	}
	switch id := keyOf(doc.Get("id")); {
	case method == "notifications/cancelled":
		r.finish(keyOf(params.Get("requestId")), record{At: at, Failed: true, Error: "cancelled by the client"})
	case method == "tools/call" && id != 0 && !r.writer.paused:
		r.facts.JoinedTo = cmp.Or(r.options.sessionOf(r.data, r.facts.Client, params.Get("_meta")), r.facts.JoinedTo)
		r.describe(at)
		r.calls++
		if len(r.pending) >= maxPending {
			maps.DeleteFunc(r.pending, func(_ uint64, call int) bool { return call < r.calls-maxPending/2 })
		}
		r.pending[id] = r.calls
		r.writer.append(record{
			Type: typeCall, At: at, Call: r.calls,
			Tool: session.Excerpt(params.Get("name").Str, session.TitleLength), Arguments: digest(params.Get("arguments")),
		})
	}
}

// name takes the client's name from the handshake or, where there is none, a request.
func (r *recorder) name(at session.Time, params gjson.Result) {
	info := params.Get("clientInfo")
	if !info.Exists() {
		info = params.Get(`_meta.io\.modelcontextprotocol/clientInfo`)
	}
	r.facts.Client = session.Excerpt(info.Get("name").Str, clientLength)
	r.facts.Version = session.Excerpt(info.Get("version").Str, versionLength)
	// An agent that we know has a row already, and its servers add nothing before a call.
	if r.facts.Client != "" && r.options.Agents.OfMCPClient(r.facts.Client).Name == "" {
		r.describe(at)
	}
}

// describe brings the log's facts up to date.
func (r *recorder) describe(at session.Time) {
	described := record{Type: typeProcess, At: at, facts: r.facts}
	if r.facts == r.written || !r.writer.append(described) {
		return
	}
	// A wrapper that is joined to an agent's session says nothing of its status, since it outlives it after /clear.
	r.written = r.facts
	if r.facts.JoinedTo == "" {
		r.writer.show(described)
	} else {
		r.writer.hide()
	}
}

func (r *recorder) response(m message, doc gjson.Result) {
	result, failure := doc.Get("result"), doc.Get("error")
	outcome := record{At: m.at}
	switch {
	case failure.Type != gjson.Null:
		outcome.Failed, outcome.Error = true, cmp.Or(failure.Get("message").Str, failure.String())
	case !result.Exists():
		return
	default:
		outcome.Chars = utf8.RuneCountInString(result.Raw) + m.omitted
		outcome.Failed = result.Get("isError").Type == gjson.True
		if outcome.Failed {
			outcome.Error = agent.Text(result.Get("content"))
		}
	}
	r.finish(keyOf(doc.Get("id")), outcome)
}

func (r *recorder) finish(id uint64, outcome record) {
	if call, ok := r.pending[id]; ok {
		delete(r.pending, id)
		outcome.Type, outcome.Call, outcome.Error = typeResult, call, redact.Cut(outcome.Error, errorLength)
		r.writer.append(outcome)
	}
}

// missed notes that some messages were never seen. Any open call may have been
// answered by one, so none is later said to have had no answer.
func (r *recorder) missed(at session.Time, count int64) {
	r.lossy = true
	r.describe(at)
	r.writer.append(record{Type: typeGap, At: at, Missed: count})
}

// close records the calls that the server ended on.
func (r *recorder) close(at session.Time) {
	if !r.lossy {
		for _, call := range slices.Sorted(maps.Values(r.pending)) {
			r.writer.append(record{Type: typeResult, At: at, Call: call, Failed: true, Error: "the server ended without answering"})
		}
	}
	r.writer.close()
}

// keyOf is the same for two spellings of one id, and zero for what is no id.
func keyOf(id gjson.Result) uint64 {
	switch {
	case id.Type == gjson.String:
		return session.KeyOf("string", id.Str)
	case id.Type != gjson.Number:
		return 0
	case strings.ContainsAny(id.Raw, ".eE"):
		return session.KeyOf("number", strconv.FormatFloat(id.Num, 'f', -1, 64))
	default:
		return session.KeyOf("number", id.Raw)
	}
}
