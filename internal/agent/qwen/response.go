package qwen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// calls is how far the tool calls of the latest response have come.
type calls struct {
	_           struct{} `cbor:",toarray"`
	Open        int
	Ran         bool // one ended other than by being cancelled
	Interrupted bool // the user stopped one as it ran
	Waiting     []waitingCall
}

// waitingCall is a call that has no result yet.
type waitingCall struct {
	_        struct{} `cbor:",toarray"`
	ID, Tool string
	// Failure is why telemetry says that it failed, if it has, and FailedAt when.
	Failure  string
	FailedAt session.Time
}

// maxWaiting keeps the parser's state small.
const maxWaiting = 64

// noteFailure gives the first waiting call of a tool its failure. Telemetry does not name the call.
func (c *calls) noteFailure(tool, text string, at session.Time) {
	if i := slices.IndexFunc(c.Waiting, func(w waitingCall) bool { return w.Tool == tool && w.Failure == "" }); i >= 0 {
		c.Waiting[i].Failure, c.Waiting[i].FailedAt = session.Excerpt(text, session.SummaryLength), at
	}
}

// closeFailed ends the calls that have failed and got no result, once the conversation has gone on
// without one. Under ACP, older versions write none for a call that the user refused.
func (p *parser) closeFailed(r *record, b *session.Batch) {
	for _, w := range p.Calls.Waiting {
		if w.Failure != "" {
			dated := *r
			dated.at = w.FailedAt
			p.add(&dated, b, session.Message{Kind: session.Result, CallID: w.ID, Text: w.Failure, Failed: true})
		}
	}
	p.Calls.Waiting = slices.DeleteFunc(p.Calls.Waiting, func(w waitingCall) bool { return w.Failure != "" })
}

// assistant reads a response. It is written whole, so one with no tool call ends
// the turn; only a subagent's calls get records of their own.
func (p *parser) assistant(r *record, b *session.Batch) {
	p.closeFailed(r, b)
	logged, broken := p.Logged, p.Failures > 0 // a broken response is what came before an error
	p.Logged = false
	if !p.InTurn && r.subtype == "" && !broken {
		p.startTurn(r, b) // a hook or a retry has set the model going again
	}
	b.Details.Merge(session.Details{Model: r.model})
	said, thought := agent.Speech(r.parts)
	p.say(r, b, session.Thinking, thought)
	p.say(r, b, session.Reply, said)
	p.Calls = calls{}
	for _, function := range r.parts.Get("#.functionCall").ForEach {
		p.Calls.Open++
		m := callOf(function.Get("id").Str, function.Get("name").Str, function.Get("args").Raw)
		p.add(r, b, m)
		if len(p.Calls.Waiting) < maxWaiting {
			p.Calls.Waiting = append(p.Calls.Waiting, waitingCall{ID: m.CallID, Tool: m.Tool})
		}
	}
	if tokens := readUsage(r.usage); tokens != (session.Tokens{}) {
		p.add(r, b, session.Message{Kind: session.Usage, Tokens: &tokens, Model: r.model, RequestSize: tokens.Sent()})
	}

	switch {
	case p.Calls.Open > 0 || p.subagent || r.subtype != "" || broken:
	case !logged && !r.usage.IsObject():
		p.endTurn(r, b, session.Cancelled, 0)
	case !agent.Blank(said):
		p.endTurn(r, b, session.Completed, 0)
	}
}

// readUsage takes the cached tokens out of the input. Some providers count
// thoughts within the output and some beside it, which only the total tells.
func readUsage(usage gjson.Result) session.Tokens {
	count := func(name string) int64 { return agent.Count(usage.Get(name + "TokenCount")) }
	prompt, cached, output := count("prompt"), count("cachedContent"), count("candidates")
	return session.Tokens{
		Input:     max(prompt-cached, 0),
		Output:    max(output, min(output+count("thoughts"), count("total")-prompt)),
		CacheRead: cached,
	}
}

// results reads the end of a call. The model is not asked again once all the
// calls of a response were refused, or one was interrupted.
func (p *parser) results(r *record, b *session.Batch) {
	status := r.result.Get("status").Str
	for _, function := range r.parts.Get("#.functionResponse").ForEach {
		text := agent.Response(function)
		m := session.Message{
			Kind: session.Result, CallID: cmp.Or(function.Get("id").Str, r.result.Get("callId").Str), Text: text,
			Failed: status == "error" || status == "cancelled" || status == "" && function.Get("response.error").Str != "",
		}
		m.Failed = m.Failed || function.Get("name").Str == "run_shell_command" && agent.CommandFailed(text)
		p.Calls.Waiting = slices.DeleteFunc(p.Calls.Waiting, func(w waitingCall) bool { return w.ID == m.CallID })
		if !m.Failed {
			m.Action = agent.Displayed(r.result.Get("resultDisplay"))
		}
		if agent.HasPrefix(text, "Successfully overwrote file: ", "The file: ") { // the display is the same for an empty file as for none
			agent.MarkExisting(m.Action)
		}
		p.add(r, b, m)
		p.Calls.Open--
		p.Calls.Ran = p.Calls.Ran || status != "cancelled"
		p.Calls.Interrupted = p.Calls.Interrupted || status == "cancelled" && strings.Contains(text, "User intentionally cancelled")
		if p.Calls.Open == 0 && (!p.Calls.Ran || p.Calls.Interrupted) && !p.subagent {
			p.endTurn(r, b, session.Cancelled, 0)
		}
	}
}
