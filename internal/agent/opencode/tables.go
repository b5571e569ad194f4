package opencode

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// This file holds all the SQL. The database has credentials too, so it names only
// the tables session, message and part. A column can hold a value of any type,
// hence the casts.

const selectSessions = `
	SELECT id, IFNULL(parent_id, ''), IFNULL(directory, ''), IFNULL(title, ''), IFNULL(version, ''),
		IFNULL(CAST(time_created AS INTEGER), 0), IFNULL(CAST(time_updated AS INTEGER), 0),
		IFNULL((SELECT CAST(MAX(time_created) AS INTEGER) FROM message WHERE session_id = session.id), 0)
	FROM session WHERE typeof(id) = 'text'`

// sessionRow is a row of the table session.
type sessionRow struct {
	id                            string
	details                       session.Details
	created, updated, lastMessage session.Time
}

func (s *sessionRow) fields() []any {
	d := &s.details
	return []any{&s.id, &d.ParentID, &d.Directory, &d.Title, &d.ClientVersion, &s.created, &s.updated, &s.lastMessage}
}

func (s *sessionRow) version() int64 {
	return int64(session.KeyOf(s.id, s.details.Title, decimal(s.updated), decimal(s.lastMessage)))
}

func decimal(t session.Time) string { return strconv.FormatInt(int64(t), 10) }

func list(ctx context.Context, tx *sql.Tx) (all []agent.Listing, err error) {
	var s sessionRow
	err = each(ctx, tx, selectSessions, nil, s.fields(), func() bool {
		all = append(all, agent.Listing{ID: s.id, Updated: max(s.updated, s.lastMessage), Version: s.version()})
		return true
	})
	return all, err
}

// grown goes by rowid, since no index orders the messages of all sessions by time.
func grown(ctx context.Context, tx *sql.Tx, mark int64) (ids []string, next int64, err error) {
	if err := tx.QueryRowContext(ctx, `SELECT IFNULL(MAX(rowid), 0) FROM message`).Scan(&next); err != nil || mark < 0 {
		return nil, next, err
	}
	var id string
	err = each(ctx, tx, `SELECT DISTINCT IFNULL(session_id, '') FROM message NOT INDEXED WHERE rowid > ?`, []any{mark}, []any{&id}, func() bool {
		ids = append(ids, id)
		return true
	})
	return ids, next, err
}

// each scans the rows of query into dest, for as long as visit asks for more.
func each(ctx context.Context, tx *sql.Tx, query string, args, dest []any, visit func() bool) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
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
	return rows.Err()
}

// position is where a message lies in the order of its session.
type position struct {
	_       struct{} `cbor:",toarray"`
	Created session.Time
	ID      string
}

// tables reads the rows of one session.
type tables struct {
	ctx context.Context
	tx  *sql.Tx
	id  string
}

func (t tables) session() (s sessionRow, err error) {
	err = t.tx.QueryRowContext(t.ctx, selectSessions+` AND id = ?`, t.id).Scan(s.fields()...)
	if errors.Is(err, sql.ErrNoRows) {
		err = session.ErrNotFound
	}
	return s, err
}

const ofSession = ` FROM message WHERE session_id = ? AND typeof(time_created) = 'integer' AND typeof(id) = 'text'`

// countThrough counts the messages up to and including the one at p, from the index alone.
func (t tables) countThrough(p position) (n int, err error) {
	err = t.tx.QueryRowContext(t.ctx, `SELECT COUNT(*)`+ofSession+` AND time_created >= 0 AND (time_created, id) <= (?, ?)`,
		t.id, p.Created, p.ID).Scan(&n)
	return n, err
}

// placesFrom returns the places of the message at p and of all after it.
func (t tables) placesFrom(p position) (all []position, err error) {
	var at position
	err = each(t.ctx, t.tx, `SELECT time_created, id`+ofSession+` AND (time_created, id) >= (?, ?) ORDER BY time_created, id`,
		[]any{t.id, p.Created, p.ID}, []any{&at.Created, &at.ID}, func() bool {
			all = append(all, at)
			return true
		})
	return all, err
}

// boundedData is a row's JSON, or NULL if that is too long. SQLite can tell
// without loading it.
var boundedData = `IIF(octet_length(data) > ` + strconv.Itoa(agent.MaxRecord) + `, NULL, IFNULL(data, ''))`

// message returns a message's JSON, which is not valid if it is too long.
func (t tables) message(id string) (data sql.NullString, err error) {
	err = t.tx.QueryRowContext(t.ctx, `SELECT `+boundedData+` FROM message WHERE id = ?`, id).Scan(&data)
	return data, err
}

// parts visits the parts of a message in order, beginning at the one with the id from.
func (t tables) parts(messageID, from string, visit func(id string, data sql.NullString) bool) error {
	var id string
	var data sql.NullString
	return each(t.ctx, t.tx, `SELECT id, `+boundedData+` FROM part WHERE message_id = ? AND id >= ? AND typeof(id) = 'text' ORDER BY id`,
		[]any{messageID, from}, []any{&id, &data}, func() bool { return visit(id, data) })
}
