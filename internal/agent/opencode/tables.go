package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// This file holds all the SQL. The database has credentials too, so it names only
// these tables. A column can hold a value of any type, hence the casts.
const (
	sessionTable = "session"
	messageTable = "message"
	partTable    = "part"

	// Version 2 copies the sessions of version 1 into its own tables once, and leaves
	// the old ones, which version 1 may go on writing. So a session can be in both.
	sessionTable2 = "session_v2"
	messageTable2 = "session_message"
	partTable2    = "session_part"
)

// tables reads a database as it is in one transaction.
type tables struct {
	ctx            context.Context
	tx             *sql.Tx
	v1, v2, parts2 bool   // which tables it has
	id             string // of the session that is read, if one is
}

func tablesOf(ctx context.Context, tx *sql.Tx) (tables, error) {
	t, has := tables{ctx: ctx, tx: tx}, map[string]bool{}
	var name string
	if err := t.each(`SELECT name FROM sqlite_master WHERE type = 'table'`, nil, []any{&name}, func() bool { has[name] = true; return true }); err != nil {
		return t, err
	}
	// Version 1 has a session_message too, which it leaves empty.
	t.v1, t.v2, t.parts2 = has[sessionTable] && has[messageTable] && has[partTable], has[sessionTable2], has[partTable2]
	if len(has) > 0 && !t.v1 && !t.v2 {
		return t, agent.ErrUnknownTables
	}
	return t, nil
}

// explained says so if err comes of a schema that has changed.
func explained(err error) error {
	if err != nil && (strings.Contains(err.Error(), "no such table") || strings.Contains(err.Error(), "no such column")) {
		return fmt.Errorf("%w: %w", agent.ErrUnknownTables, err)
	}
	return err
}

// each scans the rows of query into dest, for as long as visit asks for more.
func (t tables) each(query string, args, dest []any, visit func() bool) error {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return explained(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if !visit() {
			break
		}
	}
	return explained(rows.Err())
}

func (t tables) one(dest any, query string, args ...any) error {
	return explained(t.tx.QueryRowContext(t.ctx, query, args...).Scan(dest))
}

const (
	selectSession = `
		SELECT id, IFNULL(parent_id, ''), IFNULL(directory, ''), IFNULL(title, ''), IFNULL(version, ''),
			IFNULL(CAST(time_created AS INTEGER), 0), IFNULL(CAST(time_updated AS INTEGER), 0), `
	selectSessions = selectSession + `'', IFNULL((SELECT CAST(MAX(time_created) AS INTEGER) FROM message WHERE session_id = session.id), 0), 0
		FROM session WHERE typeof(id) = 'text'`
	selectSessions2 = selectSession + `IFNULL(fork_session_id, ''), 0,
		IFNULL((SELECT CAST(MAX(seq) AS INTEGER) FROM session_message WHERE session_id = session_v2.id), -1)
		FROM session_v2 WHERE typeof(id) = 'text'`
)

// sessionRow is a session's row in either table. Of one that is in both, version 2 has the details.
type sessionRow struct {
	id                            string
	details                       session.Details
	created, updated, lastMessage session.Time
	lastSeq                       int64
	v1, v2                        bool // which tables have it
}

func (s *sessionRow) fields() []any {
	d := &s.details
	return []any{&s.id, &d.ParentID, &d.Directory, &d.Title, &d.ClientVersion, &s.created, &s.updated, &d.DeclaredFork, &s.lastMessage, &s.lastSeq}
}

func (s *sessionRow) version() int64 {
	return int64(session.KeyOf(s.id, s.details.Title, decimal(s.updated), decimal(s.lastMessage), strconv.FormatInt(s.lastSeq, 10)))
}

func decimal(t session.Time) string { return strconv.FormatInt(int64(t), 10) }

// sessions returns the sessions that meet a further condition, each once.
func (t tables) sessions(condition string, args ...any) (all []sessionRow, err error) {
	old, places := sessionRow{v1: true}, map[string]int{}
	if t.v1 {
		err = t.each(selectSessions+condition, args, old.fields(), func() bool {
			places[old.id], all = len(all), append(all, old)
			return true
		})
	}
	if err != nil || !t.v2 {
		return all, err
	}
	s := sessionRow{v2: true}
	err = t.each(selectSessions2+condition, args, s.fields(), func() bool {
		i, copied := places[s.id]
		if !copied {
			all = append(all, s)
			return true
		}
		both := s
		both.v1, both.updated, both.lastMessage = true, max(s.updated, all[i].updated), all[i].lastMessage
		all[i] = both
		return true
	})
	return all, err
}

// narrow returns a session's row, and the tables that hold its messages.
func (t tables) narrow(id string) (tables, sessionRow, error) {
	found, err := t.sessions(` AND id = ?`, id)
	if err != nil {
		return t, sessionRow{}, err
	}
	if len(found) == 0 {
		return t, sessionRow{}, session.ErrNotFound
	}
	t.id, t.v1, t.v2 = id, found[0].v1, found[0].v2
	return t, found[0], nil
}

func list(ctx context.Context, tx *sql.Tx) (all []agent.Listing, err error) {
	t, err := tablesOf(ctx, tx)
	if err != nil {
		return nil, err
	}
	found, err := t.sessions("")
	for _, s := range found {
		all = append(all, agent.Listing{ID: s.id, Updated: max(s.updated, s.lastMessage), Version: s.version()})
	}
	return all, err
}

// markBits is the room in a mark for one table's rowid.
const markBits = 31

// grown goes by rowid, since no index orders the messages of all sessions by time.
// Its mark holds that of each version's table.
func grown(ctx context.Context, tx *sql.Tx, mark int64) (ids []string, next int64, err error) {
	t, err := tablesOf(ctx, tx)
	if err != nil {
		return nil, 0, err
	}
	const most = 1<<markBits - 1
	look := func(table string, present bool, shift int) error {
		if !present {
			return nil
		}
		var last int64
		err := t.one(&last, `SELECT IFNULL(MAX(rowid), 0) FROM `+table)
		next |= min(max(last, 0), most) << shift
		if err != nil || mark < 0 || last >= most {
			return err
		}
		var id string
		return t.each(`SELECT DISTINCT IFNULL(session_id, '') FROM `+table+` NOT INDEXED WHERE rowid > ?`, []any{mark >> shift & most}, []any{&id}, func() bool {
			ids = append(ids, id)
			return true
		})
	}
	err = errors.Join(look(messageTable, t.v1, 0), look(messageTable2, t.v2, markBits))
	return ids, next, err
}

// position is where a message lies in the order of its session. Version 1 orders by
// date and id. Version 2 orders by Seq, and dates a response anew when it retries.
type position struct {
	_       struct{} `cbor:",toarray"`
	Created session.Time
	ID      string

	V2   bool
	Seq  int64
	Type string
	// Copy says that it was made from a message of version 1 that is still there.
	Copy bool
}

// is reports whether p and other are those of one row.
func (p position) is(other position) bool { return p.ID == other.ID && p.V2 == other.V2 }

const (
	ofSession  = ` FROM message WHERE session_id = ? AND typeof(time_created) = 'integer' AND typeof(id) = 'text'`
	ofSession2 = ` FROM session_message WHERE session_id = ? AND typeof(seq) = 'integer' AND typeof(id) = 'text'`
)

// countThrough counts the messages of p's version up to and including the one at p, from the index alone.
func (t tables) countThrough(p position) (n int, err error) {
	if p.V2 {
		err = t.one(&n, `SELECT COUNT(*) FROM session_message WHERE session_id = ? AND seq <= ?`, t.id, p.Seq)
	} else {
		err = t.one(&n, `SELECT COUNT(*)`+ofSession+` AND time_created >= 0 AND (time_created, id) <= (?, ?)`, t.id, p.Created, p.ID)
	}
	return n, err
}

// placesFrom returns the places in version 1's table of the message at p and of all after it.
func (t tables) placesFrom(p position) (all []position, err error) {
	if !t.v1 {
		return nil, nil
	}
	var at position
	err = t.each(`SELECT time_created, id`+ofSession+` AND (time_created, id) >= (?, ?) ORDER BY time_created, id`,
		[]any{t.id, p.Created, p.ID}, []any{&at.Created, &at.ID}, func() bool {
			all = append(all, at)
			return true
		})
	return all, err
}

// placesFrom2 is placesFrom for version 2's table. A copy has the date of its original,
// and its id too, unless several were made of one.
func (t tables) placesFrom2(p position) (all []position, err error) {
	if !t.v2 {
		return nil, nil
	}
	isCopy := `FALSE`
	if t.v1 {
		isCopy = `EXISTS (SELECT 1 FROM message WHERE id = session_message.id) OR
			EXISTS (SELECT 1 FROM message WHERE session_id = session_message.session_id AND time_created = session_message.time_created)`
	}
	at := position{V2: true}
	err = t.each(`SELECT MAX(IFNULL(CAST(time_created AS INTEGER), 0), 0), id, seq, IFNULL(type, ''), `+isCopy+ofSession2+` AND seq >= ? ORDER BY seq`,
		[]any{t.id, p.Seq}, []any{&at.Created, &at.ID, &at.Seq, &at.Type, &at.Copy}, func() bool {
			at.Type = session.Excerpt(at.Type, session.TitleLength) // it goes into the reader's state
			all = append(all, at)
			return true
		})
	return all, err
}

// boundedData is a row's JSON, or NULL if that is too long. SQLite can tell
// without loading it.
var boundedData = `IIF(octet_length(data) > ` + strconv.Itoa(agent.MaxRecord) + `, NULL, IFNULL(data, ''))`

// table returns the table of the message at p.
func (p position) table() string {
	if p.V2 {
		return messageTable2
	}
	return messageTable
}

// message returns a message's JSON, which is not valid if it is too long.
func (t tables) message(at position) (data sql.NullString, err error) {
	err = t.one(&data, `SELECT `+boundedData+` FROM `+at.table()+` WHERE id = ?`, at.ID)
	return data, err
}

// ordinalID is the form in which the ordinal of a part of version 2 serves as its id, and sorts as one.
const ordinalID = "%06d"

// parts visits the rows of a message's parts in order, beginning at the one with the id from.
func (t tables) parts(at position, from string, visit func(id string, data sql.NullString) bool) error {
	query := `SELECT id, ` + boundedData + ` FROM part WHERE message_id = ? AND id >= ? AND typeof(id) = 'text' ORDER BY id`
	if at.V2 && !t.parts2 {
		return nil
	}
	if at.V2 {
		query = `SELECT format('` + ordinalID + `', ordinal) AS id, ` + boundedData + ` FROM session_part WHERE message_id = ? AND id >= ? ORDER BY ordinal`
	}
	var id string
	var data sql.NullString
	return t.each(query, []any{at.ID, from}, []any{&id, &data}, func() bool { return visit(id, data) })
}
