package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// reader goes through a session's messages in order. It stays at the last one, or
// at one that is still being written, and takes from it what has become final.
type reader struct {
	id string

	At      position
	V1, V2  cursor
	Taken   taken
	InTurn  bool
	Ended   session.Time // when the last turn ended
	Outcome session.Outcome
	// Responded is when the last response completed. A prompt from before then was queued.
	Responded session.Time
	// Compacting says that OpenCode is summing up of its own accord, and will go on.
	Compacting bool
	// Reported says that the turn's last response gave an error, which its end repeats.
	Reported bool
	// Shells are the user's own commands that were passed while they ran.
	Shells []string
	// Kept is a digest of the session's row, as last given in Lines.
	Kept uint64
}

// cursor is how far one version's table has been read.
type cursor struct {
	Last   position
	Passed int // the messages up to and including Last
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
	undone map[string]bool
}

// rows are those of one session: in OpenCode's database, or in our lines of it.
type rows interface {
	placesFrom(p position) ([]position, error)
	placesFrom2(p position) ([]position, error)
	message(at position) (sql.NullString, error)
	parts(at position, from string, visit func(id string, data sql.NullString) bool) error
}

// untitled matches the title that a session has until it is given one.
var untitled = lazyregexp.New(`^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z( \(fork #\d+\))?$`)

// Read implements agent.Reader.
func (r *reader) Read(ctx context.Context, tx *sql.Tx, budget int64, b *session.Batch) (agent.Reading, error) {
	live, err := tablesOf(ctx, tx)
	if err != nil {
		return agent.Reading{}, err
	}
	p := &pass{reader: r, batch: b}
	if live, p.session, err = live.narrow(r.id); err != nil {
		return agent.Reading{}, err
	}
	p.tables = live
	p.keepSession()
	if !p.session.v2 && r.V2.Passed > 0 {
		p.session.details.Title = "" // version 2 has deleted it, and the row that it had copied is out of date
	}
	if err := p.reconcile(live); err != nil || p.Restart {
		return p.Reading, err
	}
	return p.read(budget)
}

func (p *pass) read(budget int64) (agent.Reading, error) {
	r, b := p.reader, p.batch
	p.Version = p.session.version()
	details := p.session.details
	details.Title = title(details.Title)
	b.Details.Merge(details)
	places, err := p.places()
	if err != nil {
		return agent.Reading{}, err
	}
	for i, at := range places {
		if !at.is(r.At) {
			// The first new message is always read, so that every Read gets somewhere.
			p.More = p.Bytes >= budget && i > 1
			if p.More {
				break
			}
			r.Taken = taken{}
			r.cursorOf(at).pass(at)
		}
		r.At = at
		read := p.message
		if at.V2 {
			read = p.message2
		}
		if !agent.Guard(b, func() { err = read(places[i+1:]) }) {
			p.Failed, r.Taken.Done = p.Failed+1, true
		}
		if err != nil {
			return agent.Reading{}, fmt.Errorf("message %s: %w", at.ID, err)
		}
		if p.undone[at.ID] && !at.Copy {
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

// title returns a session's title, or "" if it has not been given one.
func title(text string) string {
	if untitled.MatchString(text) {
		return ""
	}
	return text
}

func (r *reader) cursorOf(at position) *cursor {
	if at.V2 {
		return &r.V2
	}
	return &r.V1
}

func (c *cursor) pass(at position) { c.Last, c.Passed = at, c.Passed+1 }

// places returns that of the message that the reader is at, if it is still there, and those
// after it. What version 2 copied is read from version 1's rows, so that it comes out
// the same as before the upgrade. What either added since is merged by its dates.
func (p *pass) places() (all []position, err error) {
	first, err := p.tables.placesFrom(p.V1.Last)
	if err != nil {
		return nil, err
	}
	second, err := p.tables.placesFrom2(p.V2.Last)
	if err != nil {
		return nil, err
	}
	unread := func(places []position, c *cursor) []position {
		if len(places) == 0 || !places[0].is(c.Last) {
			return places
		}
		if places[0].is(p.At) {
			all = append(all, places[0])
		}
		return places[1:]
	}
	first, second = unread(first, &p.V1), unread(second, &p.V2)
	for len(second) > 0 && second[0].Copy {
		p.V2.pass(second[0])
		second = second[1:]
	}
	for _, at := range second {
		for len(first) > 0 && first[0].Created <= at.Created {
			all, first = append(all, first[0]), first[1:]
		}
		all = append(all, at)
	}
	return append(all, first...), nil
}

// reconcile notices messages that have come or gone behind the reader.
func (p *pass) reconcile(live tables) error {
	undone := false
	for c, present := range map[*cursor]bool{&p.V1: live.v1, &p.V2: live.v2} {
		if !present || c.Passed == 0 && c.Last.ID == "" {
			continue
		}
		there, err := live.countThrough(c.Last)
		if err != nil {
			return err
		}
		// More are there if one is dated earlier than it was written, as when the clock is set back.
		p.Restart = p.Restart || there > c.Passed
		undone, c.Passed = undone || there < c.Passed, there
	}
	if undone && !p.Restart { // our copy keeps what was said
		p.keep(line{Table: undoTable, ID: p.At.ID, Created: p.At.Created})
		p.noteUndo()
	}
	return nil
}

func (p *pass) noteUndo() {
	p.batch.Add(session.Message{Kind: session.Notice, At: max(p.At.Created, p.Ended), Text: "Conversation rewound"})
}

// message reads the message of version 1 that the reader is at, given those after it.
func (p *pass) message(later []position) error {
	data, err := p.tables.message(p.At)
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

// partReader adds what is final of a part, and reports whether the next may follow.
type partReader func(id string, part gjson.Result) (took bool)

// unreadParts returns the id of the first part that may give more.
func (p *pass) unreadParts() string {
	if len(p.Taken.Open) > 0 {
		return p.Taken.Open[0]
	}
	return p.Taken.Part
}

// parts reads the rows of the parts that are new or lack a result, until read declines one.
func (p *pass) parts(read partReader) error {
	table := partTable
	if p.At.V2 {
		table = partTable2
	}
	return p.tables.parts(p.At, p.unreadParts(), func(id string, data sql.NullString) bool {
		p.Bytes += int64(len(data.String))
		fresh, running := id > p.Taken.Part, p.awaits(id)
		took := p.takePart(id, data, read)
		if took && (fresh || running && !p.awaits(id)) { // not each time that a tool has printed more
			p.keep(line{Table: table, ID: id, MessageID: p.At.ID}.with(data))
		}
		return took
	})
}

func (p *pass) takePart(id string, data sql.NullString, read partReader) (took bool) {
	switch {
	case id <= p.Taken.Part && !p.awaits(id):
	case !p.readable(data):
		p.forget(id)
	case !agent.Guard(p.batch, func() { took = read(id, gjson.Parse(data.String)) }):
		p.Failed++
		p.forget(id)
	case !took:
		return false
	}
	p.Taken.Part = max(p.Taken.Part, id)
	return true
}

// readable reports whether a row's data is a JSON object, and counts it if not.
func (p *pass) readable(data sql.NullString) bool {
	switch {
	case !data.Valid:
		p.Oversized++
		p.add(session.Message{Kind: session.Notice, Text: fmt.Sprintf("A record of over %d MiB was left out here", agent.MaxRecord>>20)})
	case !agent.ValidObject(data.String):
		p.Corrupt++
	case agent.Crowded(data.String):
		p.Oversized++
		p.add(agent.CrowdedNotice())
	default:
		return true
	}
	return false
}

// copied reports whether the message is older than its session, as a fork's are.
func (p *pass) copied() bool { return p.At.Created < p.session.created }

// add appends m. A fork gives its copies new ids, and in version 1 names no parent, but
// keeps their dates, so a key is made of that and the content.
func (p *pass) add(m session.Message) session.Message {
	m.At, m.Firsthand = cmp.Or(m.At, p.At.Created), !p.copied()
	if p.copied() {
		m.Origin = p.session.details.DeclaredFork
	}
	m.Key = session.KeyOf(decimal(p.At.Created), string(m.Kind), m.CallID, m.Text[:min(len(m.Text), 256)])
	p.batch.Add(m)
	return m
}

func (p *pass) startTurn() {
	p.InTurn = true
	p.add(session.Message{Kind: session.TurnStart})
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
