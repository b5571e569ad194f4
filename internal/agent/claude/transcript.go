package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// maxHeld bounds parser.Held, in bytes. A session with more than that is listed after all.
const maxHeld = 32 << 10

type parser struct {
	id       string
	subagent bool
	owner    string // the session whose file it is, if that is another

	Responses agent.Recent[spent] // usage counted so far, by message id
	Linked    agent.Recent[bool]  // the pull requests shown so far
	// Prompted has the key of each recent prompt's uuid, by the uuid of the record that it follows.
	Prompted agent.Recent[uint64]
	Queue    queue
	InTurn   bool
	Turn     turn // the latest
	Named    bool // a title from the user outranks a generated one
	Begun    bool // something has been said
	// Held are the notices from before that. An agent that only ran /clear or /exit gives no session.
	Held   []session.Message
	Opened session.Time // the date of the first conversation record from before that
	// Command is the slash command just read, which is a prompt after all if an expansion follows.
	Command string
	// Firsthand says that bookkeeping followed the last message. A fork copies
	// the conversation in one piece, without the bookkeeping in between.
	Firsthand bool
	// Sidechains are the latest subagents that have written to this file, the most recent last.
	Sidechains []sidechain
	// BackedUp has the keys of the uuids of the latest calls that were about to change a file that existed.
	BackedUp []uint64
}

type turn struct {
	Opener    string // the uuid of its first record
	Queued    int    // how many prompts have joined it
	Answered  bool   // the model has responded
	Commanded bool   // a slash command opened it, and may do its work with no response
	Overtook  bool   // its prompt was written before the end of the turn that it interrupted
	Launching bool   // the model has called a skill, whose records look like the user's
}

func newParser(path, id string) agent.Parser {
	p := &parser{id: id, subagent: strings.HasPrefix(filepath.Base(path), subagentPrefix)}
	if p.IsPart(id) {
		p.subagent, p.owner = true, identify(path, "")
	}
	return p
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r := readRecord(line)
	details := session.Details{Directory: r.cwd, Branch: r.branch, ClientVersion: r.version}
	if p.subagent && r.sessionID != p.id {
		details.ParentID = cmp.Or(p.owner, r.sessionID)
		details.Helper = agent.HasPrefix(p.id, "acompact-", "aprompt_suggestion-")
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
	case "queue-operation":
		p.Firsthand = p.Begun
		p.queueOperation(&r, b, gjson.Parse(line))
	case "pr-link":
		p.pullRequest(&r, b, gjson.Parse(line))
	case "continued-in":
		p.continuation(&r, b, gjson.Get(line, "continuedInSessionId").Str)
	case "custom-title":
		p.Named = !agent.Blank(r.text)
		b.Details.Merge(session.Details{Title: r.text})
	case "ai-title":
		if !p.Named {
			b.Details.Merge(session.Details{Title: r.text})
		}
	case "file-history-delta":
		p.noteBackup(gjson.Parse(line))
	case "file-history-snapshot", "last-prompt":
		p.Firsthand = p.Begun
	case "agent-color", "agent-name", "agent-setting", "api-request", "api-request-blob", "api-request-resumed", "api-request-shape",
		"artifact-autoreact-ledger", "artifact-comment-monitor", "atis-latch", "attribution-snapshot", "bridge-session",
		"content-replacement", "cost-state", "data-flow-incomplete", "data-flow-records", "derived-from", "dev-mods", "ended-by-model",
		"fork-context-ref", "frame-link", "history-suppression", "isolation-latch", "marble-origami-commit",
		"marble-origami-snapshot", "memory-mode", "mode", "observer-ref", "permission-mode", "progress", "relocated", "repl-mode",
		"resume-head-vouch", "session-owner", "speculation-accept", "summary", "tag", "task-summary", "tools-used", "worktree-state":
	default:
		b.Unknown++
	}
}

// stamp makes m a message of r. Its key is made of id and its own content.
func (p *parser) stamp(r *record, id string, m *session.Message) {
	if m.At == 0 {
		m.At = r.at
	}
	if m.Key == 0 {
		m.Key = session.KeyOf(id, string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	}
	if r.copiedFrom != p.id && !p.subagent {
		m.Origin = r.copiedFrom
	}
}

// add appends m as a message of r, after those that were held.
func (p *parser) add(r *record, b *session.Batch, id string, m session.Message) {
	if !p.Begun {
		b.Touch(p.Opened)
	}
	for _, held := range p.Held {
		b.Add(held)
	}
	p.stamp(r, id, &m)
	m.Firsthand = p.Firsthand
	p.Begun, p.Firsthand, p.Held = true, false, nil
	b.Add(m)
}

// notice adds a notice, unless it has no text.
func (p *parser) notice(r *record, b *session.Batch, text string) {
	if text != "" {
		p.add(r, b, r.uuid, session.Message{Kind: session.Notice, Text: text})
	}
}

// aside is notice for what does not by itself make a conversation.
func (p *parser) aside(r *record, b *session.Batch, text string, link *session.Link) {
	const overhead = 100
	m := session.Message{Kind: session.Notice, Text: session.Clean(text), Link: link}
	size := len(text)
	for i := range p.Held {
		size += len(p.Held[i].Text) + overhead
	}
	switch {
	case text == "":
	case p.Begun || size > maxHeld:
		p.add(r, b, r.uuid, m)
	default:
		p.stamp(r, r.uuid, &m)
		p.Held = append(p.Held, m)
	}
}

// touch dates a conversation by a record that may give no message.
func (p *parser) touch(r *record, b *session.Batch) {
	if p.Begun {
		b.Touch(r.at)
	} else if p.Opened == 0 {
		p.Opened = r.at
	}
}

// startTurn takes the prompt that opens the turn, if one does: a program that drives
// Claude Code may give two prompts one uuid.
func (p *parser) startTurn(r *record, b *session.Batch, prompt string) {
	p.InTurn, p.Turn = true, turn{Opener: session.Excerpt(r.uuid, session.TitleLength)}
	p.add(r, b, r.uuid, session.Message{Kind: session.TurnStart, Key: session.KeyOf(r.uuid, string(session.TurnStart), "", prompt[:min(len(prompt), 256)])})
}

func (p *parser) endTurn(r *record, b *session.Batch, outcome session.Outcome) {
	if p.InTurn && p.leads(r) {
		p.InTurn = false
		p.add(r, b, r.uuid, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: r.resetAt})
	}
}

// leads reports whether r is of the file's own conversation, and not a subagent's record that Divide could not place.
func (p *parser) leads(r *record) bool { return p.subagent || !r.sidechain }

func (p *parser) system(r *record, b *session.Batch) {
	switch r.subtype {
	case "turn_duration":
		p.touch(r, b)
		p.endTurn(r, b, session.Completed)
	case "local_command":
		p.followTree(r, b)
		p.localCommand(r, b, r.text)
	case "compact_boundary":
		b.Context, p.Prompted = session.ContextFill{At: r.at}, nil
		fallthrough
	case "scheduled_task_fire", "model_fallback", "model_consent_fallback", "model_refusal_fallback", "model_refusal_no_fallback":
		p.aside(r, b, strings.TrimSpace(r.text), nil)
	}
}

// pullRequest shows a pull request once, though its record is repeated with each turn. The notice
// has no key: a fork may come upon the same pull request by itself, which makes nothing a copy.
func (p *parser) pullRequest(r *record, b *session.Batch, fields gjson.Result) {
	var address, repository string
	var number int64
	agent.Pick(fields, "prUrl", &address, "prRepository", &repository, "prNumber", &number)
	link := session.WebLink(address)
	if link == nil {
		return
	}
	_, isNew := p.Linked.At(address)
	if !isNew {
		return
	}
	name := session.Excerpt(repository, session.TitleLength)
	if number != 0 {
		name += fmt.Sprint("#", number)
	}
	p.aside(r, b, strings.TrimSpace("Pull request "+name), link)
}

// continuation reads the record that a session leaves when it goes to the background under
// a new id. A turn that was running has no result here.
func (p *parser) continuation(r *record, b *session.Batch, id string) {
	id = session.Excerpt(id, session.TitleLength)
	if id != "" && id != p.id {
		p.aside(r, b, "Continued in another session", &session.Link{SessionID: id})
		p.endTurn(r, b, session.Cancelled)
	}
}
