package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

type parser struct {
	id string

	Described bool // the file's own session_meta has been read
	Subagent  bool
	Continues bool // a fork that points at its parent's history instead of copying it
	Responded bool // the model has produced something in this file
	Model     string
	InTurn    bool
	// Chain is the key of the last message. Each key covers all before it in the
	// turn, so a fork's replay gives the same keys whatever its timestamps.
	Chain uint64
	// Echo identifies the last prompt or reply and the form it came in, since a
	// rollout may hold each in two forms.
	Echo, EchoForm uint64
	Calls          agent.Recent[callState]
	// Patch is what the call with the key PatchCall has changed, until its output comes.
	Patch     *session.Action
	PatchCall uint64

	Total    int64 // the thread's cumulative tokens, as last counted
	Itemized bool  // this turn has token_usage_record lines, which token_count repeats
	// FullUntil is when the plan's limits that are used up all end; zero if none is.
	FullUntil session.Time
}

func newParser(_, id string) agent.Parser { return &parser{id: id} }

// record is one line of a rollout.
type record struct {
	at      session.Time
	payload gjson.Result
	batch   *session.Batch
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r := record{batch: b}
	var kind string
	agent.Pick(gjson.Parse(line), "timestamp", &r.at, "type", &kind, "payload", &r.payload)
	switch kind {
	case "session_meta":
		p.describe(&r)
	case "turn_context":
		p.Model = cmp.Or(session.Excerpt(r.payload.Get("model").Str, session.TitleLength), p.Model)
		b.Details.Merge(session.Details{Model: p.Model, Directory: r.payload.Get("cwd").Str})
	case "event_msg":
		p.event(&r)
	case "response_item":
		p.response(&r)
	case "token_usage_record":
		p.itemizedUsage(&r)
	case "compacted":
		p.add(&r, session.Message{Kind: session.Notice, Text: "Conversation compacted"})
	case "world_state", "retained_context":
	default:
		b.Unknown++
	}
}

func (p *parser) describe(r *record) {
	if p.Described {
		// It is the parent's, in a fork that replays its history, or else it begins the
		// file in which the thread goes on after a revert.
		if r.payload.Get("id").Str == p.id && r.payload.Get("history_base").IsObject() {
			p.revert(r)
		}
		return
	}
	p.Described = true
	meta := r.payload
	d := session.Details{
		Directory:     meta.Get("cwd").Str,
		Branch:        meta.Get("git.branch").Str,
		ClientVersion: meta.Get("cli_version").Str,
		ParentID:      cmp.Or(meta.Get("parent_thread_id").Str, meta.Get("source.subagent.thread_spawn.parent_thread_id").Str),
		DeclaredFork:  meta.Get("forked_from_id").Str,
	}
	p.Subagent = d.ParentID != ""
	r.batch.Details.Merge(d)
	r.batch.Touch(r.at)
	r.batch.Anchor(session.KeyOf(p.id))
	p.Continues = meta.Get("history_base").IsObject()
	if !p.Continues {
		r.batch.Anchor(session.KeyOf(d.DeclaredFork))
	}
}

// revert marks where turns were undone. The thread's total of tokens goes back with them.
func (p *parser) revert(r *record) {
	p.add(r, session.Message{Kind: session.Notice, Text: rewound})
	p.Total, p.Continues, p.Responded = 0, true, false
}

const rewound = "Conversation rewound"

func (p *parser) add(r *record, m session.Message) {
	p.Chain = session.KeyOf(strconv.FormatUint(p.Chain, 36), string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	m.At, m.Key = r.at, p.Chain
	p.Responded = p.Responded || m.Kind == session.Reply || m.Kind == session.Call
	r.batch.Add(m)
}

func (p *parser) event(r *record) {
	switch form := r.payload.Get("type").Str; form {
	case "task_started", "turn_started":
		if id := r.payload.Get("turn_id").Str; id != "" {
			p.Chain = session.KeyOf(id)
		}
		p.InTurn, p.Itemized, p.Echo = true, false, 0
		p.add(r, session.Message{Kind: session.TurnStart})
	case "task_complete", "turn_complete":
		p.complete(r)
	case "turn_aborted":
		p.add(r, session.Message{Kind: session.Notice, Text: "Interrupted by the user"})
		p.endTurn(r, session.Cancelled)
	case "thread_rolled_back":
		p.add(r, session.Message{Kind: session.Notice, Text: rewound})
	case "user_message":
		p.say(r, form, session.Prompt, r.payload.Get("message").Str)
	case "agent_message":
		p.say(r, form, session.Reply, r.payload.Get("message").Str)
	case "item_completed":
		p.item(r, form, r.payload.Get("item"))
	case "token_count":
		p.cumulativeUsage(r)
		p.noteLimits(r)
	}
}

func (p *parser) item(r *record, form string, item gjson.Result) {
	switch item.Get("type").Str {
	case "UserMessage":
		p.say(r, form, session.Prompt, agent.Text(item.Get("content")))
	case "AgentMessage":
		p.say(r, form, session.Reply, agent.Text(item.Get("content")))
	default:
		if status := item.Get("status").Str; status == "failed" || status == "declined" {
			p.itemFailed(r, item)
		} else if item.Get("type").Str == "FileChange" {
			p.patched(item.Get("id").Str, item.Get("changes"))
		}
	}
}

// say adds a prompt or a reply, unless it is the last one again in another form.
func (p *parser) say(r *record, form string, kind session.Kind, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	echo, echoForm := session.KeyOf(text, string(kind)), session.KeyOf(form)
	if echo == p.Echo && echoForm != p.EchoForm {
		return
	}
	p.Echo, p.EchoForm = echo, echoForm
	if kind == session.Prompt {
		p.Itemized = p.Itemized && p.InTurn
		if p.Subagent {
			kind = session.Brief
		}
	}
	p.add(r, session.Message{Kind: kind, Text: text})
}

func (p *parser) complete(r *record) {
	failure := r.payload.Get("error")
	if !failure.IsObject() {
		p.endTurn(r, session.Completed)
		return
	}
	text := failure.Get("message").Str
	if agent.ValidObject(text) { // the provider's whole answer
		text = cmp.Or(gjson.Get(text, "error.message").Str, text)
	}
	p.add(r, session.Message{Kind: session.APIError, Text: text})
	if isRateLimit(failure.Get("codex_error_info")) {
		p.InTurn = false
		resetAt := cmp.Or(agent.ResetAfter(p.FullUntil, r.at), agent.ResetTime(text, r.at))
		p.add(r, session.Message{Kind: session.TurnEnd, Outcome: session.RateLimited, ResetAt: resetAt})
	} else {
		p.endTurn(r, session.Failed)
	}
}

// isRateLimit reads an error's class: a name, or an object that holds the status.
func isRateLimit(info gjson.Result) bool {
	return strings.HasPrefix(info.Str, "usage_limit") || strings.HasPrefix(info.Str, "rate_limit") ||
		info.Get("*.http_status_code").Int() == 429
}

func (p *parser) endTurn(r *record, outcome session.Outcome) {
	p.InTurn = false
	p.add(r, session.Message{Kind: session.TurnEnd, Outcome: outcome})
}
