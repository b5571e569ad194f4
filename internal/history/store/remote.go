package store

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// maxOutbox is about how many bytes of statements may wait to be sent.
const maxOutbox = 1 << 20

// A write of many things gives up its turn once it is past both of these.
const (
	turnTrips = 8
	turnTime  = 300 * time.Millisecond
)

// turnIsOver reports whether other machines have waited long enough for t. It never is at first.
func (t *tx) turnIsOver() bool { return t.trips > turnTrips && time.Since(t.firstTrip) > turnTime }

// outbox holds the statements that go to PostgreSQL in the next round trip.
type outbox struct {
	batch pgx.Batch
	size  int
}

// deferWrites lets exec leave its statements to the next query or the commit. The failure of one
// shows only then, so the transaction must do nothing that a rollback cannot undo.
func (t *tx) deferWrites() { t.deferring = true }

func (t *tx) enqueue(query string, values []any) *pgx.QueuedQuery {
	t.outbox.size += len(query)
	for i, value := range values {
		switch v := value.(type) {
		case []byte: // the caller may use its buffer again
			values[i], t.outbox.size = bytes.Clone(v), t.outbox.size+len(v)
		case string:
			t.outbox.size += len(v)
		}
	}
	t.ahead.noteStatement(query, values)
	return t.outbox.batch.Queue(numberMarks(query), values...)
}

// send empties the outbox in one round trip. Statements that are new to the connection cost one more.
func (t *tx) send() error {
	batch := t.outbox.batch
	t.outbox = outbox{}
	conn, err := t.postgres()
	if err != nil {
		return err
	}
	if t.watchdog != nil {
		t.watchdog.Reset(silenceLimit)
	}
	t.trips++
	err = conn.SendBatch(t.ctx, &batch).Close()
	if t.trips == 1 {
		t.firstTrip = time.Now()
	}
	t.heard = t.heard || !conn.IsClosed()
	return err
}

// postgres returns the connection behind t.conn, which is t's alone.
func (t *tx) postgres() (conn *pgx.Conn, err error) {
	err = t.conn.Raw(func(raw any) error {
		conn = raw.(*stdlib.Conn).Conn()
		return nil
	})
	if err == nil && conn.IsClosed() {
		err = pgconn.ErrConnClosed
	}
	return conn, err
}

// later leaves a statement in the outbox, unless that is full.
func (t *tx) later(query string, args []any) error {
	values, err := plainValues(args)
	if err != nil {
		return err
	}
	t.enqueue(query, values)
	if t.outbox.size < maxOutbox {
		return nil
	}
	return t.send()
}

// tryRemote is try for PostgreSQL, where a BEGIN goes with the statement after it.
func (t *tx) tryRemote(query string, args []any) error {
	if (query == `COMMIT` || query == `ROLLBACK`) && t.outbox.batch.Len() == 0 {
		const noTransaction = 'I'
		if conn, err := t.postgres(); err != nil || conn.PgConn().TxStatus() == noTransaction {
			return err
		}
	}
	err := t.later(query, args)
	if err != nil || strings.HasPrefix(query, `BEGIN`) || t.outbox.batch.Len() == 0 {
		return err
	}
	return t.send()
}

// eachRemote is each for PostgreSQL. A failure of the database dooms the transaction, since it may be a deferred write's.
func (t *tx) eachRemote(query string, args, dest []any, visit func() error) error {
	values, err := plainValues(args)
	if err != nil {
		return err
	}
	var stopped error
	take := func(row []any) {
		if stopped == nil {
			stopped = scanRow(row, dest)
		}
		if stopped == nil {
			stopped = visit()
		}
	}
	if t.ahead.rehearsing {
		t.ask(query, values)
	} else if rows, known := t.ahead.answer(query, values, t.machine.ID); known {
		for _, row := range rows {
			take(row)
		}
	} else {
		t.enqueueQuery(query, values, take)
		t.fail(t.send())
	}
	if errors.Is(stopped, errEnough) {
		return t.err
	}
	return cmp.Or(t.err, stopped)
}

func (t *tx) enqueueQuery(query string, values []any, take func(row []any)) {
	t.enqueue(query, values).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			t.heard = true
			row, err := rows.Values()
			if err != nil {
				return err
			}
			take(row)
		}
		return rows.Err()
	})
}
