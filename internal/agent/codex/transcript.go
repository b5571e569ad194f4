package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

type parser struct {
	id string

	Described bool         // the file's own session_meta has been read
	Created   session.Time // when that was written
	Begun     bool         // there has been a message
	Subagent  bool
	Continues bool // a fork that points at its parent's history instead of copying it
	// Replaying is the session whose history is being copied, until the fork's first own turn.
	Replaying string
	// OwnFrom is the ordinal at which a subagent's copy of its parent's history ends.
	OwnFrom   int64
	Responded bool // the model has produced something in this file
	Model     string
	Tier      string
	InTurn    bool
	// Failure is how the turn will end, after an error that came as an event of its own.
	Failure session.Outcome
	ResetAt session.Time
	Review  reviewStage
	Goal    uint64
	// Chain is the key of the last message. Each key covers all before it in the
	// turn, so a fork's replay gives the same keys whatever its timestamps.
	Chain uint64

	// Echo identifies the last prompt or reply and the form it came in, since a
	// rollout may hold each in two forms.
	Echo, EchoForm uint64
	// SpeechEvents says that prompts and replies are recorded as events. Until that is known,
	// Unconfirmed is the last text that the model was sent in the user's name.
	SpeechEvents bool
	Unconfirmed  *heldPrompt

	Calls agent.Recent[callState]
	// Patch is what the call with the key PatchCall has changed, until its output comes.
	Patch     *session.Action
	PatchCall uint64
	// CommandEvents says that the end of each command is recorded as an event.
	CommandEvents bool
	// FailedLate says that a command has failed after its call ended, which a poll may repeat.
	FailedLate bool
	Scripts    []*runningScript
	Outlasting []scriptCall // commands whose script ended before they did
	Questions  []string     // the open calls of asyncQuestion

	Total    int64 // the thread's cumulative tokens, as last counted
	Itemized bool  // this turn has token_usage_record lines, which token_count repeats
	// FullUntil is when the plan's limits that are used up all end; zero if none is.
	FullUntil session.Time
	// InContext is how many tokens the context held, as last told.
	InContext int64
}

func newParser(_, id string) agent.Parser { return &parser{id: id} }

// record is one line of a rollout.
type record struct {
	at      session.Time
	payload gjson.Result
	bare    bool // it has no envelope
	batch   *session.Batch
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	r, whole := record{batch: b}, gjson.Parse(line)
	var kind string
	var ordinal int64
	agent.Pick(whole, "timestamp", &r.at, "type", &kind, "payload", &r.payload, "ordinal", &ordinal)
	if ordinal > 0 && ordinal < p.OwnFrom {
		return
	}
	if !r.payload.Exists() {
		r.payload, r.bare = whole, true
		p.bare(&r, kind)
		return
	}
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
		p.notice(&r, "Conversation compacted")
		b.Context = session.ContextFill{At: r.at}
	case "inter_agent_communication":
		p.agentMessage(&r)
	default:
		quietRecords.expect(kind, b)
	}
}

// bare reads a line from before September 2025. The first is like a session_meta's
// payload, and the others are response items with no date.
func (p *parser) bare(r *record, kind string) {
	switch {
	case kind != "":
		r.at = cmp.Or(r.at, p.Created)
		p.response(r)
	case !p.Described && r.payload.Get("id").Exists():
		p.describe(r)
	case r.payload.Get("record_type").Str != "state":
		r.batch.Unknown++
	}
}

func (p *parser) describe(r *record) {
	meta := r.payload
	if p.Described {
		// It is the parent's, in a fork that replays its history, or it begins the file in
		// which the thread goes on after a revert, or it only restates the first.
		switch id := meta.Get("id").Str; {
		case id == p.id && meta.Get("history_base").IsObject():
			p.revert(r)
		case id != p.id && !p.Begun:
			p.Replaying = cmp.Or(p.Replaying, session.Excerpt(id, session.TitleLength))
		}
		return
	}
	p.Described, p.Created = true, r.at
	source := meta.Get("source")
	spawn := source.Get("subagent.thread_spawn")
	d := session.Details{
		Directory:     meta.Get("cwd").Str,
		Branch:        meta.Get("git.branch").Str,
		ClientVersion: meta.Get("cli_version").Str,
		ParentID:      cmp.Or(meta.Get("parent_thread_id").Str, spawn.Get("parent_thread_id").Str),
		DeclaredFork:  meta.Get("forked_from_id").Str,
		Helper:        source.Get("subagent").Exists() && !spawn.Exists() || source.Get("internal").Exists(),
	}
	p.Subagent = d.ParentID != "" || d.Helper
	p.OwnFrom = agent.Count(meta.Get("subagent_history_start_ordinal"))
	if p.OwnFrom > 0 && d.DeclaredFork == d.ParentID {
		d.DeclaredFork = ""
	}
	p.CommandEvents = meta.Get("history_mode").Str == "paginated"
	r.batch.Details.Merge(d)
	if d.DeclaredFork != "" { // it has its parent's turns, even if nothing is said in it
		r.batch.Touch(r.at)
	}
	r.batch.Anchor(session.KeyOf(p.id))
	p.Continues = meta.Get("history_base").IsObject()
	if !p.Continues {
		r.batch.Anchor(session.KeyOf(d.DeclaredFork))
	}
}

// leaveReplay ends a fork's replay if the turn that begins is its own. Ids tell when they were
// made. Where there are none the date must do, as a replay is written all at once.
func (p *parser) leaveReplay(r *record, turnID string) {
	own := r.at.Sub(p.Created) >= time.Second
	if turn, thread := timeInID(turnID), timeInID(p.id); turn != "" && thread != "" {
		own = turn >= thread
	}
	if own {
		p.Replaying = ""
	}
}

// timeInID returns the digits of a version 7 UUID that hold its time, or "" for any other id.
func timeInID(id string) string {
	if len(id) != 36 || !strings.HasPrefix(id[13:], "-7") {
		return ""
	}
	return id[:13]
}

// revert marks where turns were undone. The thread's total of tokens goes back with them.
func (p *parser) revert(r *record) {
	p.notice(r, rewound)
	r.batch.Context = session.ContextFill{At: r.at}
	p.Total, p.Continues, p.Responded = 0, true, false
}

const rewound = "Conversation rewound"

func (p *parser) add(r *record, m session.Message) {
	if !p.Begun {
		p.Begun = true
		r.batch.Touch(p.Created)
	}
	if p.Unconfirmed != nil && m.Kind != session.Usage {
		p.confirmPrompt(r)
	}
	p.Chain = session.KeyOf(strconv.FormatUint(p.Chain, 36), string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	m.At, m.Key, m.Origin = r.at, p.Chain, p.Replaying
	if m.Kind == session.Reply || m.Kind == session.Call {
		p.Responded, p.Failure = true, ""
	}
	r.batch.Add(m)
}

func (p *parser) notice(r *record, text string) {
	if !agent.Blank(text) {
		p.add(r, session.Message{Kind: session.Notice, Text: text})
	}
}
