package claude

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

func (p *parser) assistant(r *record, b *session.Batch) {
	if !p.Begun && !p.leads(r) {
		return // the answer to a warm-up
	}
	p.touch(r, b)
	var id, model, stop string
	var content, usage gjson.Result
	agent.Pick(r.message, "id", &id, "model", &model, "stop_reason", &stop, "content", &content, "usage", &usage)
	id = cmp.Or(id, r.uuid)
	p.Command, p.Turn.Launching = "", false
	if r.apiError {
		p.failure(r, b, agent.Text(content))
		return
	}
	if model == "<synthetic>" {
		return // filler that Claude Code writes when it resumes an unfinished turn
	}
	b.Details.Merge(session.Details{Model: model})

	counted, isNew := p.Responses.At(id)
	if isNew {
		p.respond(r, b)
	}
	if isNew && !p.Turn.Answered {
		p.Turn.Answered = true
		b.Anchor(session.KeyOf(id))
	}
	p.blocks(r, b, id, content)
	p.countResponse(r, b, id, model, counted, usage)
	if stop == "end_turn" || stop == "stop_sequence" || stop == "refusal" {
		p.endTurn(r, b, session.Completed)
	}
}

// respond notes that the model has been asked again, with whatever had left the queue.
func (p *parser) respond(r *record, b *session.Batch) {
	if !p.leads(r) {
		return
	}
	if !p.InTurn {
		p.startTurn(r, b, "") // begun by a built-in command or a finished background task
	}
	p.showRemoved(r, b)
	p.Queue.answered(r.at)
}

func (p *parser) blocks(r *record, b *session.Batch, id string, content gjson.Result) {
	say := func(kind session.Kind, text string) {
		if !agent.Blank(text) {
			p.add(r, b, id, session.Message{Kind: kind, Text: text})
		}
	}
	if !content.IsArray() {
		say(session.Reply, content.Str)
		return
	}
	for block := range agent.Items(content) {
		var kind, text, thought, callID, tool string
		var input gjson.Result
		agent.Pick(block, "type", &kind, "text", &text, "thinking", &thought, "id", &callID, "name", &tool, "input", &input)
		// A tool that the API runs itself has its call and its result in the response.
		switch {
		case kind == "text":
			say(session.Reply, text)
		case kind == "thinking":
			say(session.Thinking, thought)
		case strings.HasSuffix(kind, "tool_use"):
			p.add(r, b, id, callOf(callID, tool, input.Raw))
		case strings.HasSuffix(kind, "tool_result"):
			_, m := readResult(block)
			p.add(r, b, id, m)
		}
	}
}

func (p *parser) failure(r *record, b *session.Batch, text string) {
	p.respond(r, b)
	p.add(r, b, r.uuid, session.Message{Kind: session.APIError, Text: text})
	// Older versions give the words and nothing else.
	if r.errorKind == "rate_limit" || r.errorStatus == http.StatusTooManyRequests || agent.HasPrefix(text, "Claude AI usage limit reached") {
		r.resetAt = cmp.Or(agent.ResetAfter(r.resetAt, r.at), agent.ResetTime(text, r.at))
		p.endTurn(r, b, session.RateLimited)
	} else {
		r.resetAt = 0
		p.endTurn(r, b, session.Failed)
	}
}
