package qwen

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

type parser struct {
	id       string
	subagent bool

	Begun  bool // something has been said
	InTurn bool
	// Logged says that telemetry has told how the latest request ended, which it
	// does for all but one that the user cut off.
	Logged   bool
	Failures int // requests that have failed in a row
	Calls    calls
	// Command is a slash command as it was typed, at CommandAt, whose expansion is about to be sent.
	Command   string
	CommandAt session.Time
}

const (
	// expansionDelay is the longest that an expansion takes to follow its command. A hook may keep it from coming at all.
	expansionDelay = 10 * time.Second
	longestCommand = 2000 // bytes, so that the parser's state stays small
)

func newParser(path, id string) agent.Parser {
	return &parser{id: id, subagent: strings.HasPrefix(filepath.Base(path), subagentPrefix)}
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r := readRecord(line)
	if p.subagent && r.sessionID != p.id {
		r.details.ParentID = r.sessionID
	}
	b.Details.Merge(r.details)
	switch r.kind {
	case "user":
		p.user(&r, b)
	case "assistant":
		p.assistant(&r, b)
	case "tool_result":
		p.results(&r, b)
	case "system":
		p.system(&r, b)
	default:
		b.Unknown++
	}
}

// add appends m as a message of r. A fork keeps the uuid of each record that it copies.
func (p *parser) add(r *record, b *session.Batch, m session.Message) {
	m.At, m.Key = r.at, session.KeyOf(r.uuid, string(m.Kind), m.CallID)
	if r.copiedFrom != p.id && !p.subagent {
		m.Origin = r.copiedFrom
	}
	p.Begun = true
	b.Add(m)
}

func (p *parser) say(r *record, b *session.Batch, kind session.Kind, text string) {
	if !agent.Blank(text) {
		p.add(r, b, session.Message{Kind: kind, Text: text})
	}
}

func (p *parser) startTurn(r *record, b *session.Batch) {
	p.InTurn, p.Failures, p.Calls = true, 0, calls{}
	p.add(r, b, session.Message{Kind: session.TurnStart})
}

func (p *parser) endTurn(r *record, b *session.Batch, outcome session.Outcome, resetAt session.Time) {
	if !p.InTurn {
		return
	}
	p.InTurn = false
	if outcome == session.Cancelled {
		p.say(r, b, session.Notice, "Interrupted by the user")
	}
	p.add(r, b, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
}

// injected matches what Qwen Code puts around the words of a prompt.
var injected = lazyregexp.New(`(?s)<system-reminder>.*?</system-reminder>|` +
	`<qwen:user-prompt-submit-context>.*?</qwen:user-prompt-submit-context>|--- Content from referenced files ---.*`)

// editorFiles matches the lines that the editor extension puts before a prompt: the open file, and any that were attached.
var editorFiles = lazyregexp.New(`^(?:(?:(?:[A-Za-z]:\\|/[^/\s]+/)(?:[^\n:]*[\\/])?[^\s\\/:]+|Untitled-\d+(?:#[\d-]+)?)\n)+\n`)

func (p *parser) user(r *record, b *session.Batch) {
	sent, _ := agent.Speech(r.parts)
	text := strings.TrimSpace(cmp.Or(r.payload.Get("displayText").Str, injected.ReplaceAllString(sent, "")))
	midTurn := r.subtype == "mid_turn_user_message"
	typed := (r.subtype == "" || midTurn) && (r.provenance == "" || r.provenance == "real_user")
	if typed && !midTurn {
		if r.at.Sub(p.CommandAt) <= expansionDelay {
			text = cmp.Or(p.Command, text)
		}
		p.Command = ""
	}
	if text == "" {
		return
	}
	p.closeFailed(r, b)
	// A finished background task, or a schedule, wakes the model as a person does.
	if wakes := r.subtype == "notification" || r.subtype == "cron"; typed && !midTurn || wakes && !p.InTurn {
		p.Logged = false
		p.startTurn(r, b)
	}
	switch {
	case p.subagent:
		p.say(r, b, session.Brief, text)
	case typed:
		b.Anchor(session.KeyOf(r.uuid))
		files := editorFiles.FindString(text)
		p.say(r, b, session.Prompt, strings.TrimSpace(text[len(files):]))
		if files != "" { // the person may have typed them
			p.say(r, b, session.Notice, "Sent with "+strings.ReplaceAll(strings.TrimSpace(files), "\n", ", "))
		}
	default:
		p.say(r, b, session.Notice, text)
	}
}

func (p *parser) system(r *record, b *session.Batch) {
	switch r.subtype {
	case "ui_telemetry":
		p.telemetry(r, b)
	case "custom_title":
		b.Details.Merge(session.Details{Title: r.payload.Get("customTitle").Str})
	case "slash_command":
		p.slashCommand(r, b)
	case "chat_compression":
		p.say(r, b, session.Notice, "Conversation compacted")
	case "rewind":
		p.say(r, b, session.Notice, "Conversation rewound")
	case "turn_result":
		p.turnResult(r, b)
	}
}

// slashCommand shows a command as a notice, unless it is a prompt: one that expands into words for the model.
func (p *parser) slashCommand(r *record, b *session.Batch) {
	switch typed := strings.TrimSpace(r.payload.Get("rawCommand").Str); {
	case r.payload.Get("phase").Str != "invocation" || r.payload.Get("hiddenInvocation").Bool():
	case r.payload.Get("sentToModel").Bool() && !p.InTurn && len(typed) <= longestCommand:
		p.Command, p.CommandAt = strings.Clone(typed), r.at
	case p.Begun:
		p.say(r, b, session.Notice, typed)
	}
}

// turnResult reads the record with which "qwen serve" ends a turn.
func (p *parser) turnResult(r *record, b *session.Batch) {
	switch r.payload.Get("state").Str {
	case "completed":
		p.endTurn(r, b, session.Completed, 0)
	case "cancelled":
		p.endTurn(r, b, session.Cancelled, 0)
	case "error":
		p.endTurn(r, b, session.Failed, 0)
	}
}
