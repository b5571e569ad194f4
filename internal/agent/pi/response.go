package pi

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// assistant reads a response, which is written whole. One with no tool call ends the turn.
func (p *parser) assistant(e *entry, b *session.Batch) {
	var content, usage gjson.Result
	var asked, answered, stop, fault string
	agent.Pick(e.body, "content", &content, "usage", &usage, "model", &asked, "responseModel", &answered, "stopReason", &stop, "errorMessage", &fault)
	if !p.InTurn {
		p.startTurn(e, b) // an extension or a retry has set the model going
	}
	p.Heard = e.at
	p.useModel(b, cmp.Or(answered, asked))
	calls := p.blocks(e, b, content, stop != "error" && stop != "aborted")
	p.spend(e, b, usage, p.Model)

	switch {
	case stop == "aborted":
		p.say(e, b, session.Notice, "Interrupted by the user")
		p.endTurn(e, b, session.Cancelled, 0)
	case stop == "error":
		p.failure(e, b, fault)
	case calls > 0 || stop == "deferred":
	case stop == "length":
		p.say(e, b, session.Notice, "The reply was cut off at the model's limit")
		p.endTurn(e, b, session.Completed, 0)
		p.Faulty = session.KeyOf(e.id)
	default:
		p.endTurn(e, b, session.Completed, 0)
	}
}

// blocks adds the parts of a response, and counts its calls. Pi runs none of one that broke off.
func (p *parser) blocks(e *entry, b *session.Batch, content gjson.Result, whole bool) (calls int) {
	if !content.IsArray() {
		p.say(e, b, session.Reply, content.Str)
		return 0
	}
	for _, block := range content.ForEach {
		var kind, text, thought, id, tool string
		var input gjson.Result
		var redacted bool
		agent.Pick(block, "type", &kind, "text", &text, "thinking", &thought, "redacted", &redacted, "id", &id, "name", &tool, "arguments", &input)
		switch {
		case kind == "text":
			p.say(e, b, session.Reply, text)
		case kind == "thinking" && !redacted:
			p.say(e, b, session.Thinking, thought)
		case kind == "toolCall" && whole:
			calls++
			p.add(e, b, callOf(id, tool, input.Raw))
		}
	}
	return calls
}

func (p *parser) endTurn(e *entry, b *session.Batch, outcome session.Outcome, resetAt session.Time) {
	p.InTurn = false
	p.add(e, b, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
}

// limited matches the errors of a rate limit. Pi keeps only each provider's words.
var limited = lazyregexp.New(`(?i)^(\D{0,40}\()?429\b|"code": ?429\b|rate.?limit|usage.?limit|too many requests|resource.exhausted`)

func (p *parser) failure(e *entry, b *session.Batch, text string) {
	p.say(e, b, session.APIError, cmp.Or(text, "The request failed"))
	if limited.MatchString(text) {
		p.endTurn(e, b, session.RateLimited, agent.ResetTime(strings.Replace(text, "in ~", "in ", 1), e.at))
	} else {
		p.endTurn(e, b, session.Failed, 0)
	}
	p.Faulty = session.KeyOf(e.id)
}

// retry reads an edit of the model's context. Pi takes a faulty response out of that just when it
// will try again. Whether it will depends on its settings, so the error alone cannot tell.
func (p *parser) retry(e *entry, b *session.Batch) {
	if p.Faulty != 0 && p.Faulty == session.KeyOf(e.body.Get("targetId").Str) && !e.body.Get("replacement").IsObject() {
		p.InTurn, p.Faulty = true, 0
		p.add(e, b, session.Message{Kind: session.TurnStart, Purpose: session.Retrying})
	}
}

// spend adds the tokens of a request. Pi's input excludes cached tokens, and its output includes reasoning.
func (p *parser) spend(e *entry, b *session.Batch, usage gjson.Result, model string) {
	var t session.Tokens
	var forAnHour int64
	agent.Pick(usage, "input", &t.Input, "output", &t.Output, "cacheRead", &t.CacheRead, "cacheWrite", &t.CacheWrite, "cacheWrite1h", &forAnHour)
	if t != (session.Tokens{}) {
		p.add(e, b, session.Message{
			Kind: session.Usage, Tokens: &t, Model: model, RequestSize: t.Sent(), CacheWrite1h: min(forAnHour, t.CacheWrite), Aside: e.kind != "assistant",
		})
	}
}
