package claude

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

type parser struct {
	id       string
	subagent bool

	Responses agent.Recent[session.Tokens] // usage counted so far, by message id
	InTurn    bool
	Answered  bool // the model has responded in this turn
	Named     bool // a title from the user outranks a generated one
	Begun     bool // a message has been read
	// Firsthand says that bookkeeping followed the last message. A fork copies
	// the conversation in one piece, without the bookkeeping in between.
	Firsthand bool
}

func newParser(path, id string) agent.Parser {
	return &parser{id: id, subagent: strings.HasPrefix(filepath.Base(path), subagentPrefix)}
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r := readRecord(line)
	details := session.Details{Directory: r.cwd, Branch: r.branch, ClientVersion: r.version}
	if p.subagent && r.sessionID != p.id {
		details.ParentID = r.sessionID
	}
	b.Details.Merge(details)

	switch r.kind {
	case "user":
		p.user(&r, b)
	case "assistant":
		p.assistant(&r, b)
	case "system":
		p.system(&r, b)
	case "attachment":
		p.attachment(&r, b)
	case "custom-title":
		p.Named = true
		b.Details.Merge(session.Details{Title: r.text})
	case "ai-title":
		if !p.Named {
			b.Details.Merge(session.Details{Title: r.text})
		}
	case "file-history-snapshot", "last-prompt", "queue-operation":
		p.Firsthand = p.Begun
	case "agent-name", "api-request", "api-request-blob", "api-request-shape", "atis-latch", "cost-state",
		"mode", "permission-mode", "progress", "summary", "tools-used":
	default:
		b.Unknown++
	}
}

// add appends m as a message of r. Its key is made of id and its own content.
func (p *parser) add(r *record, b *session.Batch, id string, m session.Message) {
	m.At, m.Firsthand = r.at, p.Firsthand
	if m.Key == 0 {
		m.Key = session.KeyOf(id, string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	}
	if r.copiedFrom != p.id && !p.subagent {
		m.Origin = r.copiedFrom
	}
	p.Begun, p.Firsthand = true, false
	b.Add(m)
}

func (p *parser) startTurn(r *record, b *session.Batch) {
	p.InTurn, p.Answered = true, false
	p.add(r, b, r.uuid, session.Message{Kind: session.TurnStart})
}

func (p *parser) endTurn(r *record, b *session.Batch, outcome session.Outcome) {
	if p.InTurn && p.leads(r) {
		p.InTurn = false
		p.add(r, b, r.uuid, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: r.resetAt})
	}
}

// leads reports whether r is of the file's own conversation. Old versions wrote
// subagents' records into the parent's file.
func (p *parser) leads(r *record) bool { return p.subagent || !r.sidechain }

func (p *parser) user(r *record, b *session.Batch) {
	b.Touch(r.at)
	content := r.message.Get("content")
	if p.results(r, b, content) || r.meta {
		return
	}
	text := agent.Text(content)
	notice := func(text string) {
		if text != "" {
			p.add(r, b, r.uuid, session.Message{Kind: session.Notice, Text: text})
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
	case r.compactSummary:
		b.Anchor(session.KeyOf(r.uuid))
		notice(text)
	case r.promptSource != "" && r.promptSource != "system" && !agent.HasPrefix(text, "<command-"):
		p.prompt(r, b, text)
	case agent.HasPrefix(text, "[Request interrupted by user"):
		notice("Interrupted by the user")
		p.endTurn(r, b, session.Cancelled)
	case agent.HasPrefix(text, "<command-", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"):
		notice(untag(text))
	case r.promptSource == "system" || agent.HasPrefix(text, "<task-notification>",
		"This session is being continued from a previous conversation"):
		notice(untag(text))
	case agent.HasPrefix(text, "<system-reminder>") && strings.HasSuffix(strings.TrimSpace(text), "</system-reminder>"):
	default:
		p.prompt(r, b, text)
	}
}

func (p *parser) prompt(r *record, b *session.Batch, text string) {
	kind := session.Prompt
	if p.subagent || r.sidechain {
		kind = session.Brief
	}
	if p.leads(r) {
		// Claude Code has no record for a turn cancelled before its first token.
		p.startTurn(r, b)
	}
	b.Anchor(session.KeyOf(r.uuid))
	p.add(r, b, r.uuid, session.Message{Kind: kind, Text: text})
}

// results adds the tool results in content, and reports whether there were any.
func (p *parser) results(r *record, b *session.Batch, content gjson.Result) (found bool) {
	if !content.IsArray() {
		return false
	}
	for _, block := range content.ForEach {
		var kind string
		var output gjson.Result
		m := session.Message{Kind: session.Result}
		agent.Pick(block, "type", &kind, "tool_use_id", &m.CallID, "is_error", &m.Failed, "content", &output)
		if kind == "tool_result" {
			if !found && !m.Failed { // a record with such details has only one result
				m.Action = applied(r.toolResult)
			}
			found, m.Text = true, agent.Text(output)
			if name := spillName(m.Text); name != "" {
				b.Spills = append(b.Spills, session.Spill{Message: len(b.Messages), Name: name})
			}
			p.add(r, b, r.uuid, m)
		}
	}
	return found
}

// attachment finds the one attachment that is conversation: a prompt typed
// while a turn ran, which gets no user record.
func (p *parser) attachment(r *record, b *session.Batch) {
	a := r.attachment
	if a.Get("type").Str != "queued_command" || a.Get("commandMode").Str != "prompt" || a.Get("isMeta").Bool() {
		return
	}
	if origin := a.Get("origin.kind").Str; (origin == "" || origin == "human") && !p.subagent {
		p.add(r, b, r.uuid, session.Message{Kind: session.Prompt, Text: agent.Text(a.Get("prompt"))})
	}
}

func (p *parser) assistant(r *record, b *session.Batch) {
	b.Touch(r.at)
	var id, model, stop string
	var content, usage gjson.Result
	agent.Pick(r.message, "id", &id, "model", &model, "stop_reason", &stop, "content", &content, "usage", &usage)
	id = cmp.Or(id, r.uuid)
	if r.apiError {
		p.failure(r, b, agent.Text(content))
		return
	}
	if model == "<synthetic>" {
		return // filler that Claude Code writes when it resumes an unfinished turn
	}
	b.Details.Merge(session.Details{Model: model})

	counted, isNew := p.Responses.At(id)
	if isNew && !p.InTurn && p.leads(r) {
		p.startTurn(r, b) // begun by a slash command or a finished background task
	}
	if isNew && !p.Answered {
		p.Answered = true
		b.Anchor(session.KeyOf(id))
	}
	p.blocks(r, b, id, content)

	// Each block's line repeats the usage, which may grow from line to line.
	total := counted.Max(readUsage(usage))
	if more := total.Minus(*counted); more != (session.Tokens{}) {
		key := session.KeyOf(id, "usage", strconv.FormatInt(total.Input+total.Output+total.CacheRead+total.CacheWrite, 10))
		p.add(r, b, id, session.Message{Kind: session.Usage, Tokens: &more, Model: model, Key: key})
		*counted = total
	}
	if stop == "end_turn" || stop == "stop_sequence" || stop == "refusal" {
		p.endTurn(r, b, session.Completed)
	}
}

func (p *parser) blocks(r *record, b *session.Batch, id string, content gjson.Result) {
	say := func(kind session.Kind, text string) {
		if strings.TrimSpace(text) != "" {
			p.add(r, b, id, session.Message{Kind: kind, Text: text})
		}
	}
	if !content.IsArray() {
		say(session.Reply, content.Str)
		return
	}
	for _, block := range content.ForEach {
		switch block.Get("type").Str {
		case "text":
			say(session.Reply, block.Get("text").Str)
		case "thinking":
			say(session.Thinking, block.Get("thinking").Str)
		case "tool_use":
			p.add(r, b, id, tools.Call(block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw))
		}
	}
}

func readUsage(usage gjson.Result) (t session.Tokens) {
	agent.Pick(usage, "input_tokens", &t.Input, "output_tokens", &t.Output,
		"cache_read_input_tokens", &t.CacheRead, "cache_creation_input_tokens", &t.CacheWrite)
	return t
}

func (p *parser) failure(r *record, b *session.Batch, text string) {
	if !p.InTurn && p.leads(r) {
		p.startTurn(r, b)
	}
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

func (p *parser) system(r *record, b *session.Batch) {
	switch r.subtype {
	case "turn_duration":
		b.Touch(r.at)
		p.endTurn(r, b, session.Completed)
	case "local_command", "compact_boundary":
		if text := untag(r.text); text != "" {
			p.add(r, b, r.uuid, session.Message{Kind: session.Notice, Text: text})
		}
	}
}

var (
	restated = regexp.MustCompile(`(?s)<(command-message|task-id|tool-use-id|output-file|local-command-caveat)>.*?</[a-z-]+>`)
	tags     = regexp.MustCompile(`\s*</?(command-[a-z]+|local-command-[a-z]+|bash-[a-z]+|task-notification|status|summary|result)>\s*`)
)

// untag turns the markup around a command or a notification into plain text.
func untag(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(tags.ReplaceAllString(restated.ReplaceAllString(text, ""), " "), "  ", " "))
}
