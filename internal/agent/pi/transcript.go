package pi

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// parser reads a transcript in the order of writing, so the branches that the user has left stay
// in the conversation, and their tokens count.
type parser struct {
	// Parent is the session that this one was forked from at ForkedAt. It is "" once the copied entries have ended.
	Parent   string
	ForkedAt session.Time
	Leaf     uint64 // the key of the latest entry's id
	Model    string
	InTurn   bool
	Heard    session.Time // when the turn last moved
	// Faulty is the key of the id of the response that ended the latest turn, if Pi may try it again.
	Faulty uint64
}

// longestName keeps the parser's state small.
const longestName = 200

func newParser(_, _ string) agent.Parser { return &parser{} }

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	e := readEntry(line)
	if e.kind == "session" {
		p.header(&e, b)
		return
	}
	if e.made >= p.ForkedAt {
		p.Parent = ""
	}
	p.followTree(&e, b)
	switch e.kind {
	case "user":
		p.user(&e, b)
	case "assistant":
		p.assistant(&e, b)
	case "toolResult":
		p.result(&e, b)
	case "bashExecution":
		p.say(&e, b, session.Notice, ownCommand(e.body))
	case "custom_message", "custom", "hookMessage":
		if e.body.Get("display").Bool() { // the others are an extension's state, or its words to the model
			p.say(&e, b, session.Notice, agent.Text(e.body.Get("content")))
		}
	case "compaction": // it also holds the system prompt
		p.Heard = e.at
		p.say(&e, b, session.Notice, "Conversation compacted")
		p.spend(&e, b, e.body.Get("usage"), p.Model)
	case "branch_summary":
		p.spend(&e, b, e.body.Get("usage"), p.Model)
	case "usage":
		p.spend(&e, b, e.body.Get("usage"), e.body.Get("model").Str)
	case "context_edit":
		p.retry(&e, b)
	case "model_change":
		p.useModel(b, e.body.Get("modelId").Str)
	case "session_info":
		if p.Parent == "" { // under its parent's name, a fork could not be told from it
			b.Details.Merge(session.Details{Title: cmp.Or(strings.TrimSpace(e.body.Get("name").Str), session.ClearedTitle)})
		}
	case "system", "thinking_level_change", "label":
	default:
		b.Unknown++
	}
}

// header reads the first line. The first format has branchedFrom and the model there.
func (p *parser) header(e *entry, b *session.Batch) {
	var directory, parent, branchedFrom, model string
	agent.Pick(e.body, "cwd", &directory, "parentSession", &parent, "branchedFrom", &branchedFrom, "modelId", &model)
	p.Parent, p.ForkedAt, p.Leaf = short(idInName(cmp.Or(parent, branchedFrom))), e.at, 0
	b.Details.Merge(session.Details{Directory: directory, DeclaredFork: p.Parent})
	p.useModel(b, model)
}

func short(name string) string { return strings.Clone(session.Excerpt(name, longestName)) }

func (p *parser) useModel(b *session.Batch, model string) {
	if model != "" && model != p.Model {
		p.Model = short(model)
	}
	b.Details.Merge(session.Details{Model: model})
}

// followTree marks where the user has gone back to an earlier entry. Within a turn, or before
// a response, an unknown parent means only that a line is lost.
func (p *parser) followTree(e *entry, b *session.Batch) {
	if e.id == "" {
		return
	}
	if p.Leaf != 0 && p.Leaf != session.KeyOf(e.parentID) && !p.InTurn && e.kind != "assistant" {
		p.say(e, b, session.Notice, "Conversation rewound")
	}
	p.Leaf = session.KeyOf(e.id)
}

// add appends m as a message of e. Its key does without e's id, for the reason that lineKey does.
func (p *parser) add(e *entry, b *session.Batch, m session.Message) {
	m.At, m.Origin = e.at, p.Parent
	m.Key = session.KeyOf(e.stamp, e.kind, string(m.Kind), m.Model, cmp.Or(m.CallID, m.Text))
	b.Add(m)
}

func (p *parser) say(e *entry, b *session.Batch, kind session.Kind, text string) {
	if !agent.Blank(text) {
		p.add(e, b, session.Message{Kind: kind, Text: text})
	}
}

func (p *parser) startTurn(e *entry, b *session.Batch) {
	p.InTurn, p.Faulty = true, 0
	p.add(e, b, session.Message{Kind: session.TurnStart})
}

// user reads a prompt. One that was typed before the turn last moved was queued to steer it; any
// other that finds a turn open follows a Pi that was killed.
func (p *parser) user(e *entry, b *session.Batch) {
	m := session.Message{Kind: session.Prompt, Text: asTyped(agent.Text(e.body.Get("content")))}
	if p.InTurn && e.made <= p.Heard {
		m.Purpose = session.Steering
	} else {
		p.startTurn(e, b)
	}
	p.Heard = e.at
	if m.Text != "" {
		b.Anchor(session.KeyOf(e.id, e.stamp)) // an id has only 32 bits
		p.add(e, b, m)
	}
}

// asTyped undoes what Pi makes of a prompt's /skill:NAME, and of each @FILE on its command line.
func asTyped(text string) string {
	if rest, ok := strings.CutPrefix(text, `<skill name="`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		if _, words, closed := strings.Cut(rest, "\n</skill>"); closed {
			return strings.TrimSpace("/skill:" + name + " " + strings.TrimSpace(words))
		}
	}
	var files strings.Builder
	for {
		rest, opened := strings.CutPrefix(text, `<file name="`)
		name, _, _ := strings.Cut(rest, `"`)
		_, words, closed := strings.Cut(rest, "</file>\n")
		if !opened || !closed {
			return strings.TrimSpace(files.String() + text)
		}
		files.WriteString("@" + name + " ")
		text = words
	}
}

// ownCommand words a command that the user ran with ! or, out of the model's sight, with !!.
func ownCommand(message gjson.Result) string {
	var command, output string
	var exit gjson.Result
	var cancelled, unseen bool
	agent.Pick(message, "command", &command, "output", &output, "exitCode", &exit, "cancelled", &cancelled, "excludeFromContext", &unseen)
	text := strings.TrimSpace("! " + command + "\n" + output)
	if unseen {
		text = "!" + text
	}
	switch {
	case cancelled:
		return text + "\n(cancelled)"
	case exit.Int() != 0:
		return text + "\n(exit code " + exit.String() + ")"
	default:
		return text
	}
}
