package opencode

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// response reads an assistant message, which is one request and its tool calls.
func (p *pass) response(m gjson.Result, later []position) error {
	completed, failure := moment(m.Get("time.completed")), m.Get("error")
	over := completed != 0 || p.Taken.Done
	if !over {
		var err error
		if over, err = p.abandoned(later); err != nil {
			return err
		}
	}
	model, summary := m.Get("modelID").Str, m.Get("summary").Type == gjson.True
	p.batch.Details.Merge(session.Details{Model: model})
	if err := p.parts(func(id string, part gjson.Result) bool { return p.part(id, part, over, summary) }); err != nil {
		return err
	}
	if !over || p.Taken.Done {
		return nil
	}
	p.Taken.Done, p.Responded = true, completed
	p.addUsage(m.Get("tokens"), completed, model)
	// These are the conditions on which OpenCode leaves its loop.
	finish := m.Get("finish").Str
	queued := len(later) > 0 && later[0].Created < completed
	switch {
	case failure.IsObject():
		p.fail(failure, cmp.Or(completed, p.At.Created))
	case completed == 0:
	case p.Taken.Refused:
		p.endTurn(completed, session.Cancelled, 0)
	case finish == "" || finish == "tool-calls" || finish == "unknown" || p.Taken.Called || queued || summary && p.Compacting:
	default:
		p.endTurn(completed, session.Completed, 0)
	}
	return nil
}

// abandoned reports whether a response that never completed has been followed by
// another, as after a kill. A prompt proves nothing: it may be queued.
func (p *pass) abandoned(later []position) (bool, error) {
	for _, at := range later {
		if at.V2 {
			return true, nil
		}
		data, err := p.tables.message(at)
		if err != nil || gjson.Get(data.String, "role").Str == "assistant" {
			return err == nil, err
		}
	}
	return false, nil
}

// part adds what is final of a part, and reports whether the next may follow.
func (p *pass) part(id string, part gjson.Result, over, summary bool) bool {
	switch kind := part.Get("type").Str; kind {
	case "text", "reasoning":
		if !over && part.Get("time").Exists() && !part.Get("time.end").Exists() {
			return false
		}
		m := session.Message{Kind: session.Reply, At: moment(part.Get("time.start")), Text: part.Get("text").Str}
		if kind == "reasoning" {
			m.Kind = session.Thinking
		} else if summary {
			m.Kind = session.Notice
		}
		if !agent.Blank(m.Text) {
			p.add(m)
		}
	case "tool":
		return p.tool(id, part, over)
	case "step-start":
		if !p.InTurn && !p.Taken.Done {
			p.startTurn() // no prompt of a person's set the model going
		}
	case "step-finish", "patch", "snapshot", "retry", "agent", "file":
	default:
		p.batch.Unknown++
	}
	return true
}

// tool adds a call once its input is whole, and its result once it has ended.
func (p *pass) tool(id string, part gjson.Result, over bool) bool {
	state, callID := part.Get("state"), part.Get("callID").Str
	status := state.Get("status").Str
	if status == "pending" && !over {
		return false
	}
	if !p.awaits(id) {
		m := call(callID, part.Get("tool").Str, state.Get("input").Raw)
		m.At = moment(state.Get("time.start"))
		p.add(m)
		p.Taken.Open = append(p.Taken.Open, id)
		p.Taken.Called = p.Taken.Called || !part.Get("metadata.providerExecuted").Bool()
	}
	result := session.Message{Kind: session.Result, CallID: callID, At: moment(state.Get("time.end"))}
	switch status {
	case "completed":
		// A command that fails has completed too. One that was stopped has a null exit.
		exit := state.Get("metadata.exit")
		result.Text, result.Failed = state.Get("output").Str, exit.Exists() && exit.Raw != "0"
		result.Action = applied(part.Get("tool").Str, state, result.Text)
	case "error":
		result.Text, result.Failed = state.Get("error").Str, true
		p.Taken.Refused = p.Taken.Refused || isRefusal(result.Text)
	default:
		return true
	}
	p.forget(id)
	p.add(result)
	return true
}

// isRefusal reports whether a tool's error ends the turn. One that comes with advice has more words.
func isRefusal(text string) bool {
	return strings.HasSuffix(text, "The user dismissed this question") ||
		strings.HasSuffix(text, "The user rejected permission to use this specific tool call.")
}

func (r *reader) awaits(partID string) bool { return slices.Contains(r.Taken.Open, partID) }

func (r *reader) forget(partID string) {
	r.Taken.Open = slices.DeleteFunc(r.Taken.Open, func(id string) bool { return id == partID })
}

// addUsage counts reasoning as output, as other agents do.
func (p *pass) addUsage(usage gjson.Result, at session.Time, model string) {
	count := func(name string) int64 { return agent.Count(usage.Get(name)) }
	tokens := session.Tokens{
		Input: count("input"), Output: count("output") + count("reasoning"),
		CacheRead: count("cache.read"), CacheWrite: count("cache.write"),
	}
	if tokens != (session.Tokens{}) {
		p.add(session.Message{Kind: session.Usage, At: at, Tokens: &tokens, Model: model, RequestSize: tokens.Sent()})
	}
}

func (p *pass) fail(failure gjson.Result, at session.Time) {
	name, data := failure.Get("name").Str, failure.Get("data")
	if name == "MessageAbortedError" {
		p.add(session.Message{Kind: session.Notice, At: at, Text: "Interrupted by the user"})
		p.endTurn(at, session.Cancelled, 0)
		return
	}
	text := cmp.Or(data.Get("message").Str, name)
	p.add(session.Message{Kind: session.APIError, At: at, Text: text})
	if data.Get("statusCode").Int() != http.StatusTooManyRequests && !strings.Contains(data.Get("responseBody").Str, "UsageLimitError") {
		p.endTurn(at, session.Failed, 0)
		return
	}
	headers := data.Get("responseHeaders")
	wait := cmp.Or(agent.Count(headers.Get("retry-after-ms")), 1000*agent.Count(headers.Get("retry-after")))
	p.endTurn(at, session.RateLimited, cmp.Or(agent.ResetAfter(at+session.Time(wait), at), agent.ResetTime(text, at)))
}
