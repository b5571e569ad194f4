package opencode

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// response2 reads an assistant message of version 2, which is one request and its tool calls.
func (p *pass) response2(m gjson.Result, later []position) error {
	completed, failure := moment(m.Get("time.completed")), m.Get("error")
	streamed, aborted := m.Get("time.streamed").Exists(), failure.Get("type").Str == "aborted"
	// A retry opens the same message again, so one that failed is final only once something follows.
	final := completed != 0 && !m.Get("retry").Exists() && (!failure.IsObject() || aborted || p.copied())
	over := final || p.Taken.Done || overtaken(later)
	model := m.Get("model.id").Str
	p.batch.Details.Merge(session.Details{Model: model})
	if !p.InTurn && !p.Taken.Done {
		p.startTurn() // no prompt of a person's set the model going
	}
	if err := p.content(m, func(id string, part gjson.Result) bool { return p.part2(id, part, over || streamed) }); err != nil {
		return err
	}
	if !over || p.Taken.Done {
		return nil
	}
	p.Taken.Done, p.Responded, p.Reported = true, completed, failure.IsObject() && !aborted
	p.addUsage(m.Get("tokens"), completed, model)
	// An idle message ends a turn, but none follows a refusal, or what was copied from version 1.
	switch at := cmp.Or(completed, p.At.Created); {
	case p.Reported:
		p.add(session.Message{Kind: session.APIError, At: at, Text: wordsOf(failure)})
	case aborted || p.Taken.Refused:
		p.endTurn(at, session.Cancelled, 0)
	case !streamed && !p.Taken.Called && m.Get("finish").Str == "stop":
		p.endTurn(at, session.Completed, 0)
	}
	return nil
}

// content reads a response's parts, which are its own content unless they have rows.
func (p *pass) content(m gjson.Result, read partReader) error {
	hasRows := false
	if err := p.tables.parts(p.At, "", func(string, sql.NullString) bool { hasRows = true; return false }); err != nil {
		return err
	}
	if hasRows {
		return p.parts(read)
	}
	for i, part := range m.Get("content").Array() {
		if !p.takePart(fmt.Sprintf(ordinalID, i), sql.NullString{String: part.Raw, Valid: true}, read) {
			break
		}
	}
	return nil
}

// part2 is a partReader. whole says that the model has written all it will. Until then, a text is empty.
func (p *pass) part2(id string, part gjson.Result, whole bool) bool {
	switch kind := part.Get("type").Str; kind {
	case "text", "reasoning":
		m := session.Message{Kind: session.Reply, At: moment(part.Get("time.created")), Text: part.Get("text").Str}
		if kind == "reasoning" {
			m.Kind = session.Thinking
		}
		if !agent.Blank(m.Text) {
			p.add(m)
		}
		return whole || m.Text != "" || part.Get("time.completed").Exists()
	case "tool":
		return p.tool2(id, part, whole)
	default:
		p.batch.Unknown++
		return true
	}
}

// tool2 adds a call once its input is whole, and its result once it has ended.
func (p *pass) tool2(id string, part gjson.Result, whole bool) bool {
	state, callID := part.Get("state"), part.Get("id").Str
	status := state.Get("status").Str
	if status == "streaming" && !whole {
		return false
	}
	if !p.awaits(id) {
		m := call(callID, part.Get("name").Str, state.Get("input").String())
		m.At = moment(part.Get("time.created"))
		p.add(m)
		p.Taken.Open = append(p.Taken.Open, id)
		p.Taken.Called = p.Taken.Called || !part.Get("executed").Bool()
	}
	result := session.Message{Kind: session.Result, CallID: callID, At: moment(part.Get("time.completed")), Text: output(state.Get("content"))}
	switch about := state.Get("metadata"); status {
	case "completed":
		// A command or a script that fails has completed too.
		exit := about.Get("exit")
		result.Failed = exit.Exists() && exit.Raw != "0" || about.Get("timeout").Type == gjson.True || about.Get("error").Type == gjson.True
		result.Action = applied(part.Get("name").Str, state, result.Text)
	case "error":
		words := wordsOf(state.Get("error"))
		result.Text, result.Failed = strings.TrimPrefix(result.Text+"\n"+words, "\n"), true
		p.Taken.Refused = p.Taken.Refused || isRefusal(words)
	default:
		return true
	}
	p.forget(id)
	p.add(result)
	return true
}

// output returns the text of what a tool gave.
func output(content gjson.Result) string {
	var all []string
	for _, item := range content.ForEach {
		if item.Get("type").Str == "file" {
			all = append(all, agent.Attachment(item.Get("mime").Str))
		} else {
			all = append(all, item.Get("text").Str)
		}
	}
	return strings.Join(all, "\n")
}
