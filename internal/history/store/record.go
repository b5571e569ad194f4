package store

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"whowaits/internal/session"
)

// The columns of a session.Session, in the order of sessionFields, and those
// that a row adds, in the order of row.fields.
const (
	sessionColumns = `id, machine, client, client_version, directory, branch, model, title, name, first_prompt,
		parent_id, declared_fork, forked_from, messages, inherited, prompts, calls, errors, last_tool,
		input, output, cache_read, cache_write, spending, first_seen, started_at, last_seen, ended_at, pid,
		source_missing, clock_skew, joined_to, absorbed, workspace, hosted_by, source_type, source_id, provisional,
		user_name, pinned_at, group_id, color, filed_at, archived, numbering, helper, nested, orphan, project, worktree`
	rowColumns = sessionColumns + `, unsettled, turn, watermark, in_turn, turn_floor, turn_began, turn_closed,
		result_at, outcome, seen_at`
	displayTitle = `COALESCE(NULLIF(s.user_name, ''), NULLIF(s.name, ''), NULLIF(s.title, ''), s.first_prompt)`
	machineName  = `COALESCE((SELECT m.name FROM machines m WHERE m.id = sessions.machine), '')`
)

func sessionFields(s *session.Session) []any {
	return []any{
		&s.ID, &s.Machine.ID, &s.Client, &s.ClientVersion, &s.Directory, &s.Branch, &s.Model, &s.Title, &s.Name, &s.FirstPrompt,
		&s.ParentID, &s.DeclaredFork, &s.ForkedFrom, &s.Messages, &s.Inherited, &s.Prompts, &s.Calls, &s.Errors, &s.LastTool,
		&s.Tokens.Input, &s.Tokens.Output, &s.Tokens.CacheRead, &s.Tokens.CacheWrite, (*blob)(&s.Spending),
		(*int64)(&s.FirstSeen), (*int64)(&s.StartedAt), (*int64)(&s.LastSeen), (*int64)(&s.EndedAt), &s.PID,
		&s.SourceMissing, &s.ClockSkew, &s.JoinedTo, &s.Absorbed, &s.Workspace, &s.HostedBy, &s.SourceType, &s.SourceID, &s.Provisional,
		&s.UserName, (*int64)(&s.PinnedAt), &s.GroupID, &s.Color, (*int64)(&s.LabelledAt), &s.Archived, (*string)(&s.Numbering),
		&s.Helper, &s.Nested, &s.Orphan, &s.Project, &s.Worktree,
	}
}

// row is a session's record within a transaction.
type row struct {
	session.Record
	key       int64 // zero until first saved
	unsettled bool
	turnJSON  string
	saved     session.Session // as the database has it
}

func (r *row) fields() []any {
	a := &r.Attention
	return append(sessionFields(&r.Session), &r.unsettled, &r.turnJSON,
		&a.Watermark, &a.InTurn, &a.Floor, &a.Began, &a.Closed, &a.ResultAt, &a.Outcome, &a.SeenAt)
}

func (t *tx) rows(clause string, args ...any) ([]*row, error) {
	var all []*row
	var r row
	query := `SELECT ` + rowColumns + `, key, ` + machineName + ` FROM sessions ` + clause
	err := t.each(query, args, append(r.fields(), &r.key, &r.Machine.Name), func() error {
		found := r
		found.saved = found.Session
		all = append(all, &found)
		return json.Unmarshal([]byte(found.turnJSON), &found.Turn)
	})
	return all, err
}

// row returns the stored session with this id, or session.ErrNotFound.
func (t *tx) row(id string) (*row, error) {
	found, err := t.rows(`WHERE id = ?`, session.Clean(id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, session.ErrNotFound
	}
	return found[0], nil
}

// rowOrBlank returns the stored session with this id, or else a row that has only the id.
func (t *tx) rowOrBlank(id string) (*row, error) {
	r, err := t.row(id)
	if errors.Is(err, session.ErrNotFound) {
		return blankRow(id), nil
	}
	return r, err
}

func blankRow(id string) *row {
	return &row{Record: session.Record{Session: session.Session{ID: id}}}
}

// stored yields those of some sessions that are stored when their turn comes. A failure dooms the transaction.
func (t *tx) stored(ids ...string) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for _, id := range ids {
			r, err := t.rowOrBlank(id)
			t.fail(err)
			if err != nil || r.key != 0 && !yield(r) {
				return
			}
		}
	}
}

// rowOrNew returns the stored session with this id, or one that save will create,
// or errDeleted.
func (t *tx) rowOrNew(id string) (*row, error) {
	found, err := t.rows(`WHERE id = ?`, id)
	if err != nil {
		return nil, err
	}
	if len(found) > 0 {
		return found[0], nil
	}
	if err := t.refuseDeleted(id); err != nil {
		return nil, err
	}
	r := &row{}
	r.ID, r.Machine, r.FirstSeen = id, t.machine, session.Now()
	return r, nil
}

var (
	rowMarks  = marks(strings.Count(rowColumns, ",") + 4)
	insertRow = `INSERT INTO sessions (` + rowColumns + `, listed, pinned, haystack) VALUES (` + rowMarks + `) RETURNING key`
	insertAt  = `INSERT INTO sessions (` + rowColumns + `, listed, pinned, haystack, key) VALUES (` + rowMarks + `, ?)`
	updateRow = `UPDATE sessions SET (` + rowColumns + `, listed, pinned, haystack) = (` + rowMarks + `) WHERE key = ?`
)

// save writes r and moves the totals by as much as it changed. It is the only
// writer of either.
func (t *tx) save(r *row) {
	bound(&r.Session)
	r.dropStalePlace()
	r.Nested, r.Orphan = t.nestingOf(&r.Session)
	if r.Listed() != r.saved.Listed() {
		t.parents = append(t.parents, r.ID)
	}
	turn, err := json.Marshal(r.Turn)
	t.fail(err)
	r.turnJSON = string(turn)
	args := append(r.fields(), r.Listed(), r.PinnedAt != 0, haystack(&r.Session))
	if r.key != 0 {
		t.exec(updateRow, append(args, r.key)...)
	} else if key := t.reservedKey(); key != 0 {
		r.key = key
		t.exec(insertAt, append(args, key)...)
	} else {
		t.scan(insertRow, args, &r.key)
	}
	t.moveTotals(&r.saved, &r.Session)
	t.retitleText(r)
	t.noteChange(&r.saved, &r.Record)
	r.saved = r.Session
}

// keyReserve spares each new session of a remote database the round trip for its key.
type keyReserve struct {
	wanted int // how many to reserve when the first is needed
	free   []int64
}

// reservedKey returns a key for a new session, or zero if none is reserved.
func (t *tx) reservedKey() (key int64) {
	if !t.remote { // with RETURNING, SQLite would first copy each page that the insert touches
		t.scan(`SELECT COALESCE(MAX(key), 0) + 1 FROM sessions`, nil, &key)
		return key
	}
	if t.keys.wanted > 1 {
		free, err := selectAll[int64](t, `SELECT nextval(pg_get_serial_sequence('sessions', 'key')) FROM generate_series(1, CAST(? AS BIGINT))`, t.keys.wanted)
		t.fail(err)
		t.keys = keyReserve{free: free}
	}
	if len(t.keys.free) > 0 {
		key, t.keys.free = t.keys.free[0], t.keys.free[1:]
	}
	return key
}

// Record returns all that is stored of a session, or session.ErrNotFound.
func (s *Store) Record(ctx context.Context, id string) (session.Record, error) {
	r, err := get(ctx, s, "read session "+id, func(t *tx) (r *row, err error) {
		t.lastly(func() { r, err = t.row(id) })
		return r, err
	})
	if err != nil {
		return session.Record{}, err
	}
	return r.Record, nil
}

func (s *Store) records(ctx context.Context, clause string, args ...any) ([]session.Record, error) {
	return get(ctx, s, "read sessions", func(t *tx) ([]session.Record, error) { return t.records(clause, args...) })
}

func (t *tx) records(clause string, args ...any) (records []session.Record, err error) {
	rows, err := t.rows(clause, args...)
	for _, r := range rows {
		records = append(records, r.Record)
	}
	return records, err
}

// sessions is rows for a reader, who needs no more than each session.Session.
func (t *tx) sessions(clause string, args ...any) ([]session.Session, error) {
	var s session.Session
	return collect(t, selectSessions+clause, args, &s, append(sessionFields(&s), &s.Machine.Name)...)
}
