package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// reader goes through a session's messages in order. It stays at the last one, or
// at one that is still being written, and takes from it what has become final.
type reader struct {
	id string

	At      position
	Passed  int // the messages up to and including the one at At
	Taken   taken
	InTurn  bool
	Ended   session.Time // when the last turn ended
	Outcome session.Outcome
	// Responded is when the last response completed. A prompt from before then was queued.
	Responded session.Time
	// Compacting says that OpenCode is summing up of its own accord, and will go on.
	Compacting bool
	// Kept is a digest of the session's row, as last given in Lines.
	Kept uint64
}

// taken is what has been added of one message.
type taken struct {
	Part    string   // the last part; its result may be outstanding
	Open    []string // the tool parts that have no result yet, in order
	Called  bool
	Refused bool   // the user turned down a tool or a question
	Done    bool   // the prompt or the response's end has been added
	Kept    uint64 // a digest of the message's row, as last given in Lines
}

func newReader(id string) agent.Reader { return &reader{id: id} }

// pass is one Read.
type pass struct {
	*reader
	agent.Reading
	tables  rows
	session sessionRow
	batch   *session.Batch
	// undone holds, in a replay, the messages that were the last when the user undid some.
	undone map[position]bool
}

// rows are those of one session: in OpenCode's database, or in our lines of it.
type rows interface {
	placesFrom(p position) ([]position, error)
	message(id string) (sql.NullString, error)
	parts(messageID, from string, visit func(id string, data sql.NullString) bool) error
}

// untitled matches the title that a session has until it is given one.
var untitled = regexp.MustCompile(`^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z( \(fork #\d+\))?$`)

// Read implements agent.Reader.
func (r *reader) Read(ctx context.Context, tx *sql.Tx, budget int64, b *session.Batch) (agent.Reading, error) {
	live := tables{ctx, tx, r.id}
	p := &pass{reader: r, tables: live, batch: b}
	var err error
	if p.session, err = live.session(); err != nil {
		return agent.Reading{}, err
	}
	p.keepSession()
	if err := p.reconcile(live); err != nil || p.Restart {
		return p.Reading, err
	}
	return p.read(budget)
}

func (p *pass) read(budget int64) (agent.Reading, error) {
	r, b := p.reader, p.batch
	p.Version = p.session.version()
	details := p.session.details
	if untitled.MatchString(details.Title) {
		details.Title = ""
	}
	b.Details.Merge(details)
	places, err := p.tables.placesFrom(r.At)
	if err != nil {
		return agent.Reading{}, err
	}
	for i, at := range places {
		if at != r.At {
			// The first new message is always read, so that every Read gets somewhere.
			p.More = p.Bytes >= budget && i > 1
			if p.More {
				break
			}
			r.At, r.Passed, r.Taken = at, r.Passed+1, taken{}
		}
		if !agent.Guard(b, func() { err = p.message(places[i+1:]) }) {
			p.Failed, r.Taken.Done = p.Failed+1, true
		}
		if err != nil {
			return agent.Reading{}, fmt.Errorf("message %s: %w", at.ID, err)
		}
		if p.undone[at] {
			p.noteUndo()
		} else if !r.Taken.Done {
			break
		}
	}
	// A fork's copy of a message is marked complete before its parts are written.
	copying := p.copied() && session.Now().Sub(p.session.created) < time.Minute
	p.Unfinished = len(places) > 0 && (!r.Taken.Done || len(r.Taken.Open) > 0 || copying)
	return p.Reading, nil
}

// reconcile notices messages that have come or gone behind the reader.
func (p *pass) reconcile(live tables) error {
	if p.Passed == 0 && p.At.ID == "" {
		return nil
	}
	there, err := live.countThrough(p.At)
	switch {
	case err != nil:
	case there > p.Passed: // dated earlier than it was written, as when the clock is set back
		p.Restart = true
	case there < p.Passed: // an undo; our copy keeps what was said
		p.Passed = there
		p.keep(line{Table: undoTable, ID: p.At.ID, Created: p.At.Created})
		p.noteUndo()
	}
	return err
}

func (p *pass) noteUndo() {
	p.batch.Add(session.Message{Kind: session.Notice, At: max(p.At.Created, p.Ended), Text: "Conversation rewound"})
}

// message reads the message that the reader is at, given those after it.
func (p *pass) message(later []position) error {
	data, err := p.tables.message(p.At.ID)
	if err != nil {
		return err
	}
	p.Bytes += int64(len(data.String))
	p.keepMessage(data)
	if !data.Valid { // only a prompt grows so large, with the diffs of its turn
		return p.prompt(later)
	}
	role, valid := "", agent.ValidObject(data.String)
	if valid {
		role = gjson.Get(data.String, "role").Str
	}
	switch {
	case role == "user":
		return p.prompt(later)
	case role == "assistant":
		return p.response(gjson.Parse(data.String), later)
	case p.Taken.Done:
	case valid:
		p.batch.Unknown++
	default:
		p.Corrupt++
	}
	p.Taken.Done = true
	return nil
}

// parts visits the parts that are new or lack a result, until visit declines one.
func (p *pass) parts(visit func(id string, part gjson.Result) (took bool)) error {
	from := p.Taken.Part
	if len(p.Taken.Open) > 0 {
		from = p.Taken.Open[0]
	}
	return p.tables.parts(p.At.ID, from, func(id string, data sql.NullString) bool {
		p.Bytes += int64(len(data.String))
		took, running := true, p.awaits(id)
		switch {
		case id <= p.Taken.Part && !running:
			return true
		case !data.Valid:
			p.Oversized++
			p.forget(id)
			p.add(session.Message{Kind: session.Notice, Text: fmt.Sprintf("A record of over %d MiB was left out here", agent.MaxRecord>>20)})
		case !agent.ValidObject(data.String):
			p.Corrupt++
			p.forget(id)
		case !agent.Guard(p.batch, func() { took = visit(id, gjson.Parse(data.String)) }):
			p.Failed++
			p.forget(id)
		case !took:
			return false
		}
		if !running || !p.awaits(id) { // not each time that a tool has printed more
			p.keep(line{Table: partTable, ID: id, MessageID: p.At.ID}.with(data))
		}
		p.Taken.Part = max(p.Taken.Part, id)
		return true
	})
}

// copied reports whether the message is older than its session, as a fork's are.
func (p *pass) copied() bool { return p.At.Created < p.session.created }

// add appends m. A fork gives its copies new ids and names no parent, but keeps
// their dates, so a key is made of that and the content.
func (p *pass) add(m session.Message) session.Message {
	m.At, m.Firsthand = cmp.Or(m.At, p.At.Created), !p.copied()
	m.Key = session.KeyOf(decimal(p.At.Created), string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	p.batch.Add(m)
	return m
}

func (p *pass) startTurn(at session.Time) {
	p.InTurn = true
	p.add(session.Message{Kind: session.TurnStart, At: at})
}

func (p *pass) endTurn(at session.Time, outcome session.Outcome, resetAt session.Time) {
	if p.InTurn {
		p.InTurn, p.Ended, p.Outcome = false, at, outcome
		p.add(session.Message{Kind: session.TurnEnd, At: at, Outcome: outcome, ResetAt: resetAt})
	}
}

// moment returns a time in milliseconds, or zero for a value that is none.
func moment(value gjson.Result) session.Time {
	if ms := value.Float(); ms > 0 && ms < 1e15 {
		return session.Time(ms)
	}
	return 0
}
