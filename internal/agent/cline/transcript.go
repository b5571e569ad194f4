package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// parser reads the journal of a messages file.
//
// No record ends a turn: a response that calls no tool is its last. A turn that is interrupted
// outside a command leaves no trace, and so runs until the next prompt.
type parser struct {
	path string

	Subagent   bool
	Imported   bool // from another agent
	InTurn     bool
	ForkedFrom string
	ForkedAt   session.Time
	Last       session.Time // of the latest message, for those that have no date
	// Unmetered is the latest response if it had no usage, which Cline then adds as the turn ends.
	Unmetered string
}

// record is one of Cline's messages.
type record struct {
	id, role                          string
	at                                session.Time
	content, metadata, model, metrics gjson.Result
	given                             int // how many of our messages it has given
}

func readRecord(id string, value gjson.Result) *record {
	r := &record{id: id}
	var date gjson.Result
	agent.Pick(value, "role", &r.role, "ts", &date, "content", &r.content, "metadata", &r.metadata, "modelInfo", &r.model, "metrics", &r.metrics)
	r.at = millis(date)
	if strings.HasPrefix(id, "#") { // it is known only by its text, which other sessions may have too
		r.id = ""
	}
	return r
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	switch c := agent.ReadChange(line); {
	case c.Part == agent.PartItem:
		p.message(readRecord(c.Name, c.Value), b)
	case c.Part == agent.PartRevised && c.Name == p.Unmetered:
		p.usage(readRecord(c.Name, c.Value), b)
	case c.Part == agent.PartMember && c.Name == "origin":
		p.origin(c.Value, b)
	case c.Part == agent.PartSidecar && c.Name == manifestSidecar:
		p.manifest(c.Value, b)
	case c.Part == agent.PartSidecar && c.Name == compactionSidecar:
		date := c.Value.Get("ts")
		p.say(&record{id: date.Raw, at: millis(date)}, b, session.Notice, cmp.Or(c.Value.Get("summary").Str, "Conversation compacted"))
	}
}

func (p *parser) origin(origin gjson.Result, b *session.Batch) {
	details := session.Details{ClientVersion: origin.Get("version").Str}
	p.Imported = origin.Get("mode").Str == "import"
	if lead, own := leadOf(p.path); !own {
		p.Subagent = true
		details.ParentID, details.Directory = cmp.Or(origin.Get("parentThreadId").Str, lead), leadDirectory(p.path)
	}
	b.Details.Merge(details)
}

// manifest takes a session that Cline imported from another agent for a fork of that agent's.
func (p *parser) manifest(manifest gjson.Result, b *session.Batch) {
	text := func(path string) string { return manifest.Get(path).Str }
	p.ForkedFrom = cmp.Or(text("metadata.fork.forkedFromSessionId"), text("metadata.importedFrom.sourceSessionId"))
	p.ForkedAt = session.ParseTime(cmp.Or(text("metadata.fork.forkedAt"), text("metadata.importedFrom.importedAt")))
	b.Details.Merge(session.Details{
		Directory: text("cwd"), Branch: text("metadata.git.branch"), Title: text("metadata.title"), DeclaredFork: p.ForkedFrom,
	})
}

func (p *parser) message(r *record, b *session.Batch) {
	switch shown := r.metadata.Get("displayRole").Str; {
	case r.role != "user" && r.role != "assistant":
		b.Unknown++
	case shown == "error":
		p.failure(r, b)
	case shown == "system" || shown == "status" || r.role == "user" && slices.Contains(ownKinds, r.metadata.Get("kind").Str):
		p.say(r, b, session.Notice, agent.Text(r.content))
	case r.role == "user":
		p.user(r, b)
	default:
		p.response(r, b)
	}
}

// ownKinds are those of the messages that Cline sends in the user's name.
var ownKinds = []string{
	"auto_compaction", "compaction", "compaction_budget_emergency", "compaction_summary", "completion_reminder",
	"loop_detection_notice", "manual_compaction", "mistake_stop_notice", "recovery_notice",
}

// add appends m as a message of r. A fork keeps the id and the date of each that it copies, and so
// does the session that /undo begins, which names no parent.
func (p *parser) add(r *record, b *session.Batch, m session.Message) {
	m.At = cmp.Or(r.at, p.Last)
	if m.Kind == session.Usage {
		m.Key = session.KeyOf(r.id, string(m.Kind))
	} else {
		r.given++
		m.Key = session.KeyOf(r.id, strconv.Itoa(r.given))
	}
	if r.at != 0 && r.at < p.ForkedAt {
		m.Origin = p.ForkedFrom
	}
	p.Last = m.At
	b.Add(m)
}

func (p *parser) say(r *record, b *session.Batch, kind session.Kind, text string) {
	if !agent.Blank(text) {
		p.add(r, b, session.Message{Kind: kind, Text: text})
	}
}

func (p *parser) startTurn(r *record, b *session.Batch) {
	p.InTurn = true
	p.add(r, b, session.Message{Kind: session.TurnStart})
}

func (p *parser) endTurn(r *record, b *session.Batch, outcome session.Outcome, resetAt session.Time) {
	if p.InTurn {
		p.InTurn = false
		p.add(r, b, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
	}
}

func (p *parser) user(r *record, b *session.Batch) {
	var parts []string
	for _, block := range r.content.ForEach {
		switch kind := block.Get("type").Str; {
		case block.Type == gjson.String:
			parts = append(parts, typed(block.Str))
		case kind == "text":
			parts = append(parts, typed(block.Get("text").Str))
		case kind == "image":
			parts = append(parts, "[image]")
		case kind == "tool_result":
			p.result(r, b, block)
		case kind != "file" && kind != "media": // the text names a file that is attached
			b.Unknown++
		}
	}
	text := strings.TrimSpace(strings.Join(parts, "\n"))
	if text == "" {
		return
	}
	kind := session.Prompt
	switch {
	case agent.HasPrefix(text, "[TASK RESUMPTION]", "The user approved switching to act mode."):
		kind = session.Notice
	case p.Subagent:
		kind = session.Brief
	}
	b.Anchor(session.KeyOf(r.id))
	p.startTurn(r, b)
	p.say(r, b, kind, text)
}

// typed takes from a prompt what Cline puts around the user's words.
func typed(text string) string {
	if _, inner, ok := element(text, "user_input"); ok {
		text = inner
	}
	if agent.HasPrefix(text, "<mode_notice>") {
		_, text, _ = strings.Cut(text, "</mode_notice>")
	}
	if attributes, inner, ok := element(text, "user_command"); ok {
		return "/" + strings.Trim(strings.TrimPrefix(attributes, " slash="), `"`) + " " + inner
	}
	return text
}

// element takes apart a text that is all one element with this tag.
func element(text, tag string) (attributes, inner string, ok bool) {
	rest, opens := strings.CutPrefix(strings.TrimSpace(text), "<"+tag)
	rest, closes := strings.CutSuffix(rest, "</"+tag+">")
	attributes, inner, ok = strings.Cut(rest, ">")
	return attributes, inner, opens && closes && ok
}

func (p *parser) response(r *record, b *session.Batch) {
	if !p.InTurn { // Cline has told the model to go on
		p.startTurn(r, b)
	}
	b.Details.Merge(session.Details{Model: r.model.Get("id").Str})
	calls := false
	for _, block := range r.content.ForEach {
		var kind, text, thought, id, tool string
		var input gjson.Result
		agent.Pick(block, "type", &kind, "text", &text, "thinking", &thought, "id", &id, "name", &tool, "input", &input)
		switch {
		case block.Type == gjson.String || kind == "text":
			p.say(r, b, session.Reply, cmp.Or(block.Str, text))
		case kind == "thinking" || kind == "redacted_thinking":
			p.say(r, b, session.Thinking, thought)
		case kind == "tool_use":
			calls = true
			if tool == "spawn_agent" { // its other field is the subagent's system prompt
				input = input.Get("{task}")
			}
			p.add(r, b, callOf(id, tool, cmp.Or(input.Str, input.Raw)))
		case kind == "image" || kind == "media":
			p.say(r, b, session.Reply, "["+kind+"]")
		default:
			b.Unknown++
		}
	}
	p.usage(r, b)
	if !calls {
		p.endTurn(r, b, session.Completed, 0)
	}
}

// usage takes the cached tokens out of the input.
func (p *parser) usage(r *record, b *session.Batch) {
	if p.Imported && p.ForkedAt == 0 && !p.Subagent {
		return // the import is under way: Cline names its source only after it has written the messages
	}
	var sent int64
	var tokens session.Tokens
	agent.Pick(r.metrics, "inputTokens", &sent, "outputTokens", &tokens.Output, "cacheReadTokens", &tokens.CacheRead, "cacheWriteTokens", &tokens.CacheWrite)
	tokens.Input = max(sent-tokens.CacheRead-tokens.CacheWrite, 0)
	p.Unmetered = r.id
	if tokens != (session.Tokens{}) {
		p.Unmetered = ""
		p.add(r, b, session.Message{Kind: session.Usage, Tokens: &tokens, Model: r.model.Get("id").Str, RequestSize: tokens.Sent()})
	}
}

// failure reads the error that ended a turn. Cline keeps only its words.
func (p *parser) failure(r *record, b *session.Batch) {
	text := agent.Text(r.content)
	p.say(r, b, session.APIError, text)
	words := strings.ReplaceAll(strings.ToLower(text), "_", " ")
	limited := slices.ContainsFunc([]string{"rate limit", "usage limit", "too many requests", "exceeded your current quota"},
		func(phrase string) bool { return strings.Contains(words, phrase) })
	if limited {
		p.endTurn(r, b, session.RateLimited, agent.ResetTime(text, r.at))
	} else {
		p.endTurn(r, b, session.Failed, 0)
	}
}
