package copilot

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// parser reads events.jsonl, or a subagent's part of it. It takes text only from fields that it
// names: system.message and the model.* records hold the system prompt, and hook.* the hooks' payloads.
type parser struct {
	id    string
	owner string // the session whose file it is; another than id for a subagent

	Adopted   bool // a subagent has been given its parent
	InTurn    bool
	Final     bool // the turn ends with the request that is under way
	Open      []openCall
	Heard     session.Time // the date of the latest message
	Subagents subagents
}

func newParser(path, id string) agent.Parser { return &parser{id: id, owner: sessionOf(path)} }

func (p *parser) isSubagent() bool { return p.id != p.owner }

// record is a line of the transcript, with the batch that it adds to.
type record struct {
	kind, id, agentID string
	at                session.Time
	data              gjson.Result
	batch             *session.Batch
}

func readRecord(line string, b *session.Batch) *record {
	r := &record{batch: b}
	agent.Pick(gjson.Parse(line), "type", &r.kind, "id", &r.id, "agentId", &r.agentID, "timestamp", &r.at, "data", &r.data)
	return r
}

func (r *record) text(name string) string { return r.data.Get(name).Str }

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r := readRecord(line, b)
	if r.agentID != "" && r.agentID != p.id {
		return
	}
	if p.isSubagent() && !p.Adopted { // subagent.started may name another parent
		p.Adopted, b.Details.ParentID = true, p.owner
	}
	switch r.kind {
	case "session.start", "session.resume":
		p.launch(r)
	case "session.context_changed":
		b.Details.Merge(placeOf(r.data))
	case "session.model_change":
		b.Details.Merge(session.Details{Model: r.text("newModel")})
	case "user.message":
		p.user(r)
	case "assistant.turn_start": // of each request
		p.Final, p.Open = false, nil
		if !p.InTurn {
			p.startTurn(r)
		}
	case "assistant.message":
		p.response(r)
	case "session.usage_record":
		p.usage(r)
	case "tool.execution_complete":
		p.result(r)
	case "tool.user_requested":
		p.say(r, session.Notice, "!"+cmp.Or(r.text("arguments.command"), r.text("toolName")))
	case "session.task_complete":
		p.taskComplete(r)
	case "assistant.turn_end":
		if p.Final {
			p.endTurn(r, session.Completed, 0)
		}
	case "abort":
		p.interrupt(r, "Interrupted by the user")
	case "session.shutdown":
		p.interrupt(r, "Interrupted as Copilot CLI quit")
	case "session.error":
		p.failure(r, r.text("message"))
	case "session.compaction_complete":
		p.compaction(r)
	case "session.context_cleared":
		b.Context = session.ContextFill{At: r.at}
		p.say(r, session.Notice, "Context cleared")
	case "session.info":
		p.info(r)
	case "system.notification":
		p.notification(r)
	case "subagent.started", "subagent.completed", "subagent.failed":
		p.subagent(r)
	default:
		if !isBookkeeping(r.kind) {
			b.Unknown++
		}
	}
}

// bookkeeping lists the other kinds of record, each between spaces.
const bookkeeping = " system.message assistant.reasoning tool.execution_start tool_search.activated external_tool.requested" +
	" human_response.recorded session.auto_mode_resolved session.autopilot_objective_changed session.binary_asset" +
	" session.compaction_start session.completion_receipt session.handoff session.mode_changed session.mode_notice_delivered" +
	" session.model_deselected session.permission_recovery session.permissions_changed session.plan_changed" +
	" session.remote_steerable_changed session.request_body_compression_disabled session.session_limits_changed" +
	" session.truncation session.usage_checkpoint session.warning session.workspace_file_changed "

func isBookkeeping(kind string) bool {
	return strings.Contains(bookkeeping, " "+kind+" ") || agent.HasPrefix(kind,
		"hook.", "model.", "permission.", "skill.", "subagent.", "mcp.", "session.canvas.", "session.schedule_", "session.fusion_", "assistant.fusion_")
}

// add appends m as a message of r. A fork keeps the id of each record that it copies.
func (p *parser) add(r *record, m session.Message) {
	m.At, m.Key, p.Heard = r.at, session.KeyOf(r.id, string(m.Kind), m.CallID), r.at
	r.batch.Add(m)
}

func (p *parser) say(r *record, kind session.Kind, text string) {
	if !agent.Blank(text) {
		p.add(r, session.Message{Kind: kind, Text: text})
	}
}

func (p *parser) startTurn(r *record) {
	p.InTurn, p.Final, p.Open = true, false, nil
	p.add(r, session.Message{Kind: session.TurnStart})
}

func (p *parser) endTurn(r *record, outcome session.Outcome, resetAt session.Time) {
	if p.InTurn {
		p.InTurn, p.Open = false, nil
		p.add(r, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
	}
}

// interrupt ends the turn, and with it the open calls, for which Copilot CLI writes no result.
func (p *parser) interrupt(r *record, why string) {
	if !p.InTurn {
		return
	}
	for _, call := range p.Open {
		p.add(r, session.Message{Kind: session.Result, CallID: call.ID, Text: why, Failed: true})
	}
	p.say(r, session.Notice, why)
	p.endTurn(r, session.Cancelled, 0)
}

// abandon ends, at its last message, a turn that its process did not live to end.
func (p *parser) abandon(r *record) {
	dated := *r
	dated.at = p.Heard
	p.endTurn(&dated, session.Cancelled, 0)
}

func (p *parser) failure(r *record, text string) {
	p.say(r, session.APIError, text)
	if kind := r.text("errorType"); kind == "rate_limit" || kind == "quota" || r.data.Get("statusCode").Int() == http.StatusTooManyRequests {
		p.endTurn(r, session.RateLimited, agent.ResetTime(text, r.at))
	} else {
		p.endTurn(r, session.Failed, 0)
	}
}

func placeOf(context gjson.Result) session.Details {
	return session.Details{Directory: context.Get("cwd").Str, Branch: context.Get("branch").Str}
}

// launch reads the record with which a process takes up the session.
func (p *parser) launch(r *record) {
	details := placeOf(r.data.Get("context"))
	details.ClientVersion = r.text("copilotVersion")
	if !p.isSubagent() {
		details.Model = r.text("selectedModel")
	}
	r.batch.Details.Merge(details)
	if !r.data.Get("alreadyInUse").Bool() && !r.data.Get("sessionWasActive").Bool() {
		p.abandon(r)
	}
}

// user reads a message to the model. Its source tells who wrote it, if not the user.
func (p *parser) user(r *record) {
	var text, source, delivery string
	var attachments gjson.Result
	agent.Pick(r.data, "content", &text, "source", &source, "delivery", &delivery, "attachments", &attachments)
	m := session.Message{Kind: session.Prompt, Text: strings.TrimSpace(text)}
	switch {
	case p.isSubagent() && (source == "" || strings.HasPrefix(source, "agent-")):
		m.Kind = session.Brief
	case source == "" || source == "user" || strings.HasPrefix(source, "command-"):
		r.batch.Anchor(session.KeyOf(r.id))
	case agent.HasPrefix(source, "agent-", "schedule-"):
		p.say(r, session.Notice, m.Text)
		return
	default: // such as a skill's instructions
		return
	}
	if delivery == "steering" && p.InTurn {
		m.Purpose = session.Steering
	} else {
		p.startTurn(r)
	}
	var attached []string
	for _, one := range attachments.Array() {
		attached = append(attached, cmp.Or(one.Get("displayName").Str, one.Get("path").Str, one.Get("title").Str, agent.Attachment(one.Get("mimeType").Str)))
	}
	if m.Text == "" {
		m.Text, attached = strings.Join(attached, ", "), nil
	}
	if m.Text != "" {
		p.add(r, m)
	}
	if len(attached) > 0 {
		p.say(r, session.Notice, "Sent with "+strings.Join(attached, ", "))
	}
}

// notification shows that work in the background has ended. Other kinds carry instructions.
func (p *parser) notification(r *record) {
	if agent.HasPrefix(r.text("kind.type"), "shell_", "agent_") {
		text := strings.TrimSuffix(strings.TrimPrefix(r.text("content"), "<system_notification>"), "</system_notification>")
		p.say(r, session.Notice, strings.TrimSpace(text))
	}
}

// info reads the two kinds of information that bear on the conversation.
func (p *parser) info(r *record) {
	switch r.text("infoType") {
	case "fork":
		p.fork(r)
	case "rewind":
		p.say(r, session.Notice, "Conversation rewound")
	}
}

// forkedFrom matches the only word that a fork has of its parent: Forked from "NAME" (ID) as "NAME" (ID).
var forkedFrom = lazyregexp.New(`^Forked from (?:"(?:[^"\\]|\\.)*" )?\(?([\w-]+)\)? as `)

// fork reads the record that follows the history which a fork has copied. Its
// Origin marks all that as inherited, even if the parent is never read.
func (p *parser) fork(r *record) {
	if m := forkedFrom.FindStringSubmatch(r.text("message")); m != nil && m[1] != p.id {
		p.abandon(r)
		r.batch.Details.DeclaredFork = m[1]
		p.add(r, session.Message{Kind: session.Notice, Text: "Conversation forked", Origin: m[1]})
	}
}
