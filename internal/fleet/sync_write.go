package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/sys"
)

const (
	// newsKept is how much of its news a run keeps. A reader that is further behind assumes any.
	newsKept = 64
	// startTime bounds the wait for the feeds, without which sessions would seem to have gone.
	startTime = 3 * time.Second
)

var errReplaced = errors.New("this daemon's entry in the shared view was removed")

// writer is what we have published.
type writer struct {
	*Sync
	rows          map[string]*live.Row // by id
	edition, told int64
	toldStored    int64
}

// publish writes after each change and at each heartbeat, and once more when the hub has stopped.
func (s *Sync) publish(ctx context.Context) {
	var hearing sync.WaitGroup
	hearing.Go(func() { s.hearHub(ctx) })
	s.measured.Await(ctx, nil)
	select {
	case <-s.hub.Ready():
	case <-time.After(startTime):
	case <-ctx.Done():
	}
	w, failures := &writer{Sync: s}, 0
	for pause := s.heartbeat; s.toWrite.Await(ctx, time.After(pause)); sys.Sleep(ctx, syncRest) {
		if s.down.Load() != nil {
			continue
		}
		err := w.write(ctx, false)
		if err == nil {
			failures, pause = 0, s.heartbeat
			continue
		}
		pause = min(redialEvery, s.heartbeat)
		failures++
		if failures == 3 {
			slog.Warn("cannot show this machine to the others; will keep trying", "error", err)
		}
	}
	hearing.Wait()
	if s.arrived.Load() && s.down.Load() == nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = w.write(last, true) // without it they go by our silence
	}
}

// hearHub asks for a write after each change to our rows, until ctx and the hub have both ended.
func (s *Sync) hearHub(ctx context.Context) {
	for ; ctx.Err() == nil; sys.Sleep(ctx, syncRest) {
		_, sub := s.hub.Own().Subscribe()
		s.toWrite.Raise()
		for change := range sub.Changes {
			if len(change.Rows)+len(change.Removed) > 0 {
				s.toWrite.Raise()
			}
		}
	}
}

// write publishes what has changed, in one transaction. After a failure the next write is whole.
func (w *writer) write(ctx context.Context, stopped bool) error {
	whole := w.rewrite.Swap(false)
	batch := &pgx.Batch{}
	// What a crash of the database loses is written again.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	if whole {
		w.queueArrival(batch)
	}
	rows, lastEnd := w.hub.Own().Rows()
	changed := w.queueRows(batch, rows, whole)
	changed = w.queueNews(batch) || changed
	stored := w.stored.Load()
	batch.Queue(`
		UPDATE board_runs SET beat_at = `+databaseNow+`, stopped = $2, skew = $3, edition = $4, told = $5, last_end = $6, shown = $7, stored = $8
		WHERE run = $1`, w.run, stopped, w.skew.Load(), w.edition, w.told, lastEnd, w.shown.Load(), stored,
	).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() == 0 {
			return errReplaced
		}
		return nil
	})
	// A mere heartbeat is read when the others next look.
	if changed || stopped || stored != w.toldStored {
		batch.Queue(notifySQL, channel, syncTopic+" "+w.run)
	}
	w.toldStored = stored

	ctx, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	if err := w.link.Pool.SendBatch(ctx, batch).Close(); err != nil {
		w.rewrite.Store(true)
		return err
	}
	w.arrived.Store(true)
	return nil
}

// queueArrival registers this run, with no rows. The first time, it removes the machine's
// earlier runs. One of those that is alive arrives again, and the two then show as twins.
func (w *writer) queueArrival(batch *pgx.Batch) {
	machine := w.link.Machine
	if !w.arrived.Load() {
		batch.Queue(`DELETE FROM board_runs WHERE machine = $1 AND run <> $2`, machine.ID, w.run)
	}
	batch.Queue(`INSERT INTO board_runs (run, machine, name) VALUES ($1, $2, $3) ON CONFLICT (run) DO NOTHING`, w.run, machine.ID, machine.Name)
	batch.Queue(`DELETE FROM board_rows WHERE run = $1`, w.run)
}

// queueRows queues the rows that differ from those published, and reports whether any did.
// Those of excluded folders never leave this machine.
func (w *writer) queueRows(batch *pgx.Batch, rows []*live.Row, whole bool) bool {
	queued, historic := batch.Len(), false
	last := w.rows
	w.rows = make(map[string]*live.Row, len(rows))
	for _, row := range rows {
		was := last[row.ID]
		if was != row && w.store.Excludes(row.Directory) {
			continue
		}
		w.rows[row.ID] = row
		if was == row && !whole {
			continue
		}
		historic = historic || was == nil || was.Status != row.Status || was.Connected != row.Connected || was.Watermark != row.Watermark
		batch.Queue(`
			INSERT INTO board_rows (run, key, edition, body) VALUES ($1, $2, $3, $4)
			ON CONFLICT (run, key) DO UPDATE SET edition = excluded.edition, body = excluded.body`,
			w.run, rowKey(row.ID), w.edition+1, encode(row))
	}
	for id := range last {
		if w.rows[id] == nil {
			historic = true
			batch.Queue(`DELETE FROM board_rows WHERE run = $1 AND key = $2`, w.run, rowKey(id))
		}
	}
	if historic {
		w.shown.Add(1)
		w.toStore.Raise()
	}
	if batch.Len() == queued && !whole {
		return false
	}
	w.edition++
	return true
}

// queueNews queues what we have committed, and reports whether there was any. If it is
// lost, readers see the gap in the numbers.
func (w *writer) queueNews(batch *pgx.Batch) bool {
	news := w.outbound.take()
	if news.Empty() {
		return false
	}
	w.told++
	batch.Queue(`INSERT INTO board_news (run, number, body) VALUES ($1, $2, $3)`, w.run, w.told, encode(&news))
	batch.Queue(`DELETE FROM board_news WHERE run = $1 AND number <= $2`, w.run, w.told-newsKept)
	return true
}

// rowKey is short and plain, whatever an agent calls its session.
func rowKey(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:12])
}

func encode[T live.Row | store.News](value *T) []byte {
	body, _ := json.Marshal(value) // neither has a field that can fail
	return body
}
