package claude

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Bounds on the parser's state.
const (
	maxQueued = 32
	maxKept   = 20_000 // characters of a text that waits for a later record
)

// queue follows Claude Code's own, where what is typed during a turn waits among task notifications.
// An entry leaves it in one of three ways:
//
//   - dequeue: it opens a turn, and a user record follows.
//   - popAll, popOne: the user took it back.
//   - remove: it joined the running turn. Some versions write nothing else. Others repeat it,
//     before or after, in an attachment or a user record.
//
// Only enqueue is sure to have the text, and only if no image came with it.
type queue struct {
	Entries  []entry
	Dequeued session.Time // when the latest dequeue was
	// Attached are the keys of the latest attachments' source_uuid. Esc soon after one
	// sends its prompt again, as a user record with that uuid.
	Attached []uint64
}

type entry struct {
	Sum   uint64 // of its words
	Text  string // empty if it is unknown, no person's, or needs showing no more
	Rank  rank
	Stage stage
	Shown bool
	At    session.Time // when it was typed
	Left  session.Time // when it was removed
}

func (e entry) isTypedAndWaiting() bool { return e.Stage == waiting && e.Rank != reportRank }

// rank says which entry goes first when a record names none.
type rank int

const (
	promptRank rank = iota
	reportRank
	commandRank // today's versions keep a slash command until the turn is over
)

type stage int

const (
	waiting stage = iota
	removed
	answered // the model has responded since, so a user record with these words is a new prompt
)

// sumOf is the same for each record's form of one prompt.
func sumOf(text string) uint64 {
	return session.KeyOf(session.Excerpt(strings.ReplaceAll(text, placeholders["image"], ""), 1000))
}

func (q *queue) push(text string, at session.Time) {
	e := entry{Sum: sumOf(text), At: at}
	switch {
	case isReport(text):
		e.Rank = reportRank
	case commandName(text) != "":
		e.Rank = commandRank
		fallthrough
	default:
		e.Text = session.Cut(session.Clean(text), maxKept)
	}
	if len(q.Entries) == maxQueued { // some versions never log that a notification left
		q.drop(max(slices.IndexFunc(q.Entries, func(e entry) bool { return e.Text == "" }), 0))
	}
	q.Entries = append(q.Entries, e)
}

// find returns the index of the oldest entry at a stage that has these words, or -1.
func (q *queue) find(at stage, sum uint64) int {
	return slices.IndexFunc(q.Entries, func(e entry) bool { return e.Stage == at && e.Sum == sum })
}

// next returns the index of the oldest waiting entry of the first of ranks that has one, or -1.
func (q *queue) next(ranks ...rank) int {
	for _, wanted := range ranks {
		if i := slices.IndexFunc(q.Entries, func(e entry) bool { return e.Stage == waiting && e.Rank == wanted }); i >= 0 {
			return i
		}
	}
	return -1
}

// drop forgets the entry at an index, and returns it. -1 gives the zero entry.
func (q *queue) drop(i int) (e entry) {
	if i >= 0 {
		e = q.Entries[i]
		q.Entries = slices.Delete(q.Entries, i, i+1)
	}
	return e
}

func (q *queue) dequeue(at session.Time) {
	q.Dequeued = at
	typed, report := slices.IndexFunc(q.Entries, entry.isTypedAndWaiting), q.next(reportRank)
	if typed >= 0 || report < 0 {
		q.drop(typed)
		return
	}
	q.drop(report)
	// An earlier remove may have been this notification's, and the prompt that we took for it comes now.
	for i := range q.Entries {
		if e := &q.Entries[i]; e.Stage == answered {
			e.Stage, e.Left = removed, at
		}
	}
}

// answered notes a response of this date.
func (q *queue) answered(at session.Time) {
	for i := range q.Entries {
		if e := &q.Entries[i]; e.Stage == removed && at >= e.Left { // the queue's records overtake the others
			e.Stage = answered
		}
	}
}

// opened notes a prompt that opens a turn, and reports whether it has been shown already.
func (q *queue) opened(text string, at session.Time) (shown bool) {
	if len(q.Entries) == 0 {
		return false
	}
	shown = q.drop(q.find(removed, sumOf(text))).Shown
	// A prompt goes past the queue only if that is empty, so what we still have was lost with its process.
	direct := at > q.Dequeued.Add(time.Minute)
	q.Entries = slices.DeleteFunc(q.Entries, func(e entry) bool { return e.Stage == answered || e.Stage == waiting && direct && e.At < at })
	return shown
}

// attached notes an attachment with this text, and reports whether it has been shown already.
func (q *queue) attached(text string, byPerson bool) (shown bool) {
	if len(q.Entries) == 0 {
		return false
	}
	sum := sumOf(text)
	if i := slices.IndexFunc(q.Entries, func(e entry) bool { return e.Stage != waiting && e.Sum == sum }); i >= 0 {
		return q.drop(i).Shown
	}
	if i := q.find(waiting, sum); i >= 0 {
		q.Entries[i].Text, q.Entries[i].Shown = "", true
		return false
	}
	// Its words may differ from those queued, as when pasted text was put in.
	return q.drop(slices.IndexFunc(q.Entries, func(e entry) bool { return byPerson && e.Stage == removed && e.Rank == promptRank })).Shown
}

func (p *parser) queueOperation(r *record, b *session.Batch, fields gjson.Result) {
	var operation, reason string
	var content gjson.Result
	agent.Pick(fields, "operation", &operation, "reason", &reason, "content", &content)
	q, text := &p.Queue, spoken(content)
	if operation == "enqueue" {
		q.push(text, r.at)
		return
	}
	i := q.next(promptRank, reportRank, commandRank)
	if text != "" {
		i = q.find(waiting, sumOf(text))
	}
	switch {
	case operation == "dequeue":
		q.dequeue(r.at)
	case operation == "popAll" && text == "":
		q.Entries = slices.DeleteFunc(q.Entries, entry.isTypedAndWaiting)
	case operation != "remove" || reason != "" && reason != "absorbed_mid_turn" || i < 0 || q.Entries[i].Rank == reportRank:
		q.drop(i)
	default:
		q.Entries[i].Stage, q.Entries[i].Left = removed, r.at
		// A version that gives a reason also writes an attachment, which says who spoke.
		if reason == "" && p.InTurn {
			p.showRemoved(r, b)
		}
	}
}

// showRemoved adds what has joined the turn, and has had no record of its own.
func (p *parser) showRemoved(r *record, b *session.Batch) {
	for i := range p.Queue.Entries {
		e := &p.Queue.Entries[i]
		if e.Stage == waiting || e.Text == "" {
			continue
		}
		if e.Rank == commandRank { // it went to the model as text, and was not run
			p.add(r, b, "", session.Message{Kind: session.Notice, Text: e.Text, At: e.At})
		} else {
			p.join(r, b, e.Text, e.At)
		}
		e.Text, e.Shown = "", true
	}
}

// join adds a prompt to the running turn. Its key is the same whichever record it was
// read from, since a fork copies the attachment and not the queue.
func (p *parser) join(r *record, b *session.Batch, text string, typed session.Time) {
	p.Turn.Queued++
	m := session.Message{Kind: session.Prompt, Purpose: session.Steering, Text: text, At: typed}
	m.Key = session.KeyOf(p.Turn.Opener, strconv.Itoa(p.Turn.Queued), strconv.FormatUint(sumOf(text), 16))
	if p.subagent {
		m.Kind = session.Brief
	}
	p.add(r, b, "", m)
}

// attachment reads the one attachment that is conversation: what joined a turn from the queue.
func (p *parser) attachment(r *record, b *session.Batch) {
	if r.attachment.Get("type").Str == "hook_stopped_continuation" && r.attachment.Get("message").Str == stopReason && p.InTurn {
		p.notice(r, b, stopReason)
		p.endTurn(r, b, session.Cancelled)
	}
	if r.attachment.Get("type").Str != "queued_command" || !p.leads(r) {
		return
	}
	var mode, source string
	var meta bool
	var content, origin gjson.Result
	agent.Pick(r.attachment, "commandMode", &mode, "isMeta", &meta, "prompt", &content, "origin", &origin, "source_uuid", &source)
	text := spoken(content)
	byPerson := (mode == "prompt" || mode == "") && !meta && isPerson(origin) && !isReport(text)
	if byPerson && source != "" {
		known := append(slices.Clip(p.Queue.Attached), session.KeyOf(source))
		p.Queue.Attached = known[max(len(known)-maxQueued, 0):]
	}
	shown := p.Queue.attached(text, byPerson)
	switch {
	case shown || agent.Blank(text):
	case byPerson:
		if !p.InTurn {
			p.startTurn(r, b, "")
		}
		p.join(r, b, text, r.at)
	case !meta || sentByOthers(origin, text):
		p.notice(r, b, reportText(text))
	}
}
