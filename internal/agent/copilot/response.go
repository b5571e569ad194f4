package copilot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// openCall is a call that has no result yet.
type openCall struct {
	_     struct{} `cbor:",toarray"`
	ID    string
	Patch bool
}

// These keep the parser's state small.
const (
	maxOpen   = 64
	longestID = 256
)

// response reads what the model said, which may come in several records. One that leaves no call open ends
// the turn. Copilot CLI also writes calls of its own in this form, with their results, before the model answers.
func (p *parser) response(r *record) {
	var said, thought, model string
	var requests gjson.Result
	agent.Pick(r.data, "content", &said, "reasoningText", &thought, "model", &model, "toolRequests", &requests)
	r.batch.Details.Merge(session.Details{Model: model})
	p.say(r, session.Thinking, thought)
	p.say(r, session.Reply, said)
	for _, request := range requests.Array() {
		var id, tool string
		var arguments gjson.Result
		agent.Pick(request, "toolCallId", &id, "name", &tool, "arguments", &arguments)
		p.add(r, callOf(id, tool, cmp.Or(arguments.Str, arguments.Raw)))
		if len(p.Open) < maxOpen && len(id) <= longestID {
			p.Open = append(p.Open, openCall{ID: strings.Clone(session.Clean(id)), Patch: tool == "apply_patch"})
		}
	}
	p.Final = len(p.Open) == 0
}

// result reads the end of a call. A command that ran is a success, whatever its exit code.
func (p *parser) result(r *record) {
	var id string
	var success, byUser bool
	var result, failure, shell, files gjson.Result
	agent.Pick(r.data, "toolCallId", &id, "success", &success, "isUserRequested", &byUser,
		"result", &result, "error", &failure, "shellExecution", &shell, "fileEdits", &files)
	text := strings.TrimPrefix(cmp.Or(failure.Get("message").Str, result.Get("content").Str), "\n")
	if byUser {
		p.say(r, session.Notice, text)
		return
	}
	i := slices.IndexFunc(p.Open, func(c openCall) bool { return c.ID == session.Clean(id) })
	if i < 0 && !p.InTurn { // the interrupt has given it a result
		return
	}
	m := session.Message{Kind: session.Result, CallID: id, Text: text, Failed: !success || shell.Get("exitCode").Int() != 0}
	if !m.Failed && files.IsArray() {
		m.Action = applied(result.Get("detailedContent").Str, files, i >= 0 && p.Open[i].Patch)
	}
	if i >= 0 {
		p.Open = slices.Delete(p.Open, i, i+1)
	}
	p.add(r, m)
}

// taskComplete reads the call with which a turn ends in autopilot, in place of a last reply.
func (p *parser) taskComplete(r *record) {
	if r.data.Get("success").Type != gjson.False {
		p.say(r, session.Reply, r.text("summary"))
		p.Final = true
	}
}

// usage reads the tokens of one request. The totals in session.shutdown are left
// out: they repeat these, with those of subagents and of a fork's parent.
func (p *parser) usage(r *record) {
	usage := r.data.Get("usage")
	kind := usage.Get("interactionType").Str
	aside := kind != "" && kind != "conversation-agent" && kind != "conversation-subagent"
	sent := p.addUsage(r, usage, aside)
	if limit := agent.Count(usage.Get("maxPromptTokens")); limit > 0 && sent > 0 && !aside {
		r.batch.Context = session.FillOf(100*float64(sent)/float64(limit), r.at)
	}
}

// addUsage takes the cached tokens out of the input, and returns the size of the request.
func (p *parser) addUsage(r *record, usage gjson.Result, aside bool) int64 {
	var t session.Tokens
	var model string
	agent.Pick(usage, "model", &model, "inputTokens", &t.Input, "outputTokens", &t.Output, "cacheReadTokens", &t.CacheRead, "cacheWriteTokens", &t.CacheWrite)
	t.Input = max(t.Input-t.CacheRead-t.CacheWrite, 0)
	if t != (session.Tokens{}) {
		p.add(r, session.Message{Kind: session.Usage, Tokens: &t, Model: pricedName(model), RequestSize: t.Sent(), Aside: aside})
	}
	return t.Sent()
}

// pricedName names the seller of a model that only GitHub lists. By its maker's
// list, a fast one would cost as much as at the standard speed.
func pricedName(model string) string {
	if strings.Contains(model, "-opus-") && strings.HasSuffix(model, "-fast") || strings.HasPrefix(model, "mai-") {
		return "github-copilot/" + model
	}
	return model
}

// compaction reads the end of a compaction, whose request has no usage record of its own.
func (p *parser) compaction(r *record) {
	p.addUsage(r, r.data.Get("compactionTokensUsed"), true)
	if r.data.Get("success").Bool() {
		r.batch.Context = session.ContextFill{At: r.at}
		p.say(r, session.Notice, "Conversation compacted")
	}
}
