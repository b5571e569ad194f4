package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	// skewSlack is the difference between clocks that is not worth correcting.
	skewSlack    = 500 * time.Millisecond
	outageLength = 400
)

var errConnecting = errors.New("connecting")

// reading is one run as the database has it.
type reading struct {
	run           string
	machine       session.Machine
	heartbeatAt   session.Time
	stopped       bool
	skew          time.Duration
	edition, told int64
	lastEnd       session.Time
	shown, stored int64

	// keys names all its rows, unless its edition is known to us. bodies has those
	// that are newer, in the same order, and nil for the rest.
	keys   []string
	bodies [][]byte
	news   [][]byte // since that which we know
}

// One statement, so that all is of one moment. $1 to $3 say what we know already.
const readRows = `
	SELECT r.run, r.machine, r.name, r.beat_at, r.stopped, r.skew, r.edition, r.told, r.last_end, r.shown, r.stored,
		CASE WHEN r.edition IS DISTINCT FROM k.edition THEN ARRAY(SELECT key FROM board_rows WHERE run = r.run ORDER BY key) END,
		CASE WHEN r.edition IS DISTINCT FROM k.edition THEN ARRAY(
			SELECT CASE WHEN edition > COALESCE(k.edition, 0) THEN body END FROM board_rows WHERE run = r.run ORDER BY key) END,
		CASE WHEN r.told > k.told THEN ARRAY(SELECT body FROM board_news WHERE run = r.run AND number > k.told) END
	FROM board_runs r LEFT JOIN unnest($1::text[], $2::bigint[], $3::bigint[]) AS k (run, edition, told) USING (run)
	WHERE r.run <> $4`

// reader is what we know of the others.
type reader struct {
	*Sync
	peers   map[string]*peer // by run
	outage  string
	hasTwin bool
}

// watch reads the shared view after each notice, and at each heartbeat, since silence sends none.
func (s *Sync) watch(ctx context.Context) {
	r := &reader{Sync: s, peers: map[string]*peer{}}
	for pause := s.heartbeat; s.toRead.Await(ctx, time.After(pause)); sys.Sleep(ctx, syncRest) {
		var err error
		if down := s.down.Load(); down != nil {
			err = *down
		} else {
			err = r.read(ctx)
		}
		outage := ""
		pause = s.heartbeat
		if ctx.Err() != nil || errors.Is(err, errConnecting) {
			continue
		} else if err != nil {
			outage, pause = session.Excerpt(err.Error(), outageLength), redialEvery
			r.markAllUnreachable()
		}
		if outage != r.outage {
			r.outage = outage
			s.hub.SetOutage(outage)
			if err != nil && s.down.Load() == nil { // the link logs its own failures
				slog.Warn("cannot read the other machines' status; will keep trying", "error", err)
			}
		}
	}
}

// markAllUnreachable shows every other machine as unreachable, since we cannot know better.
func (r *reader) markAllUnreachable() {
	r.reread.Store(true)
	reports := map[string]*live.Report{}
	for run, p := range r.peers {
		if p.report.Current {
			reports[run] = p.show(false, false, p.shift)
		}
	}
	if len(reports) > 0 {
		r.hub.Reported(reports)
	}
}

func (r *reader) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	afresh, arrived := r.reread.Swap(false), r.arrived.Load()
	var runs []string
	var editions, told []int64
	for run, p := range r.peers {
		if !afresh {
			runs, editions, told = append(runs, run), append(editions, p.edition), append(told, p.told)
		}
	}
	var (
		readings  []reading
		now       session.Time
		lastEntry int64
	)
	batch := &pgx.Batch{}
	batch.Queue(readRows, runs, editions, told, r.run).Query(func(rows pgx.Rows) (err error) {
		readings, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (x reading, err error) {
			err = row.Scan(&x.run, &x.machine.ID, &x.machine.Name, &x.heartbeatAt, &x.stopped, (*int64)(&x.skew), &x.edition, &x.told,
				&x.lastEnd, &x.shown, &x.stored, &x.keys, &x.bodies, &x.news)
			return x, err
		})
		return err
	})
	batch.Queue(`SELECT ` + databaseNow + `, (SELECT COALESCE(MAX(id), 0) FROM timeline)`).QueryRow(func(row pgx.Row) error {
		return row.Scan(&now, &lastEntry)
	})
	asked := r.clock()
	if err := r.link.Pool.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	r.measure(asked, r.clock(), now)
	if afresh {
		r.inbound.put(store.AnyNews())
	}
	// Until we have replaced it, a run with our id is our own last one.
	readings = slices.DeleteFunc(readings, func(x reading) bool { return !arrived && x.machine.ID == r.link.Machine.ID })
	stale := r.take(readings, now, afresh)
	r.lastEntry.Store(lastEntry)
	r.toFollow.Raise()
	if len(stale) > 0 {
		// If this fails, the next read tries again. A run that has just come back stays.
		_, _ = r.link.Pool.Exec(ctx, `DELETE FROM board_runs WHERE run = ANY($1) AND (stopped OR beat_at <= $2)`, stale, now.Add(-unreachableAfter))
	}
	return nil
}

// measure corrects the skew if it cannot be right, given that the database's clock showed
// now at some moment between two of ours.
func (r *reader) measure(asked, answered time.Time, now session.Time) {
	least, most := session.TimeOf(asked).Sub(now), session.TimeOf(answered).Sub(now)
	if skew := time.Duration(r.skew.Load()); skew < least-skewSlack || skew > most+skewSlack {
		skew = (least + most) / 2
		if least <= skewSlack && most >= -skewSlack {
			skew = 0
		}
		r.skew.Store(int64(skew))
		r.hub.SetSkew(skew)
		r.toWrite.Raise()
	}
	r.measured.Raise()
}

// take gives the hub what has changed. It returns the runs that are to leave the shared view:
// those silent for long, and those whose machine has another daemon now.
func (r *reader) take(readings []reading, now session.Time, afresh bool) (stale []string) {
	reachable := func(x *reading) bool { return !x.stopped && now.Sub(x.heartbeatAt) < unreachableAfter }
	daemons := map[string]int{r.link.Machine.ID: 1}
	for i := range readings {
		if x := &readings[i]; reachable(x) {
			daemons[x.machine.ID]++
		}
	}
	last, reports := r.peers, map[string]*live.Report{}
	r.peers = make(map[string]*peer, len(readings))
	for i := range readings {
		x := &readings[i]
		alive := reachable(x)
		if !alive && (daemons[x.machine.ID] > 0 || now.Sub(x.heartbeatAt) > forgottenAfter) {
			stale = append(stale, x.run)
			continue
		}
		p := last[x.run]
		if p == nil {
			p = &peer{}
		}
		was := p.report
		// One that is new or has fallen silent may have committed what it never told.
		if was == nil || was.Current && !alive || int64(len(x.news)) != x.told-p.told && !afresh {
			r.inbound.put(store.AnyNews())
		}
		for _, body := range x.news {
			var news store.News
			if json.Unmarshal(body, &news) != nil {
				news = store.AnyNews()
			}
			r.inbound.put(news)
		}
		x.lastEnd = min(x.lastEnd, now.Add(skewSlack))
		p.take(x)
		r.peers[x.run] = p
		if is := p.show(alive, daemons[x.machine.ID] > 1, time.Duration(r.skew.Load())-x.skew); is != was {
			reports[x.run] = is
		}
	}
	for run := range last {
		if r.peers[run] == nil {
			reports[run] = nil
		}
	}
	if len(reports) > 0 {
		r.hub.Reported(reports)
	}
	hadTwin := r.hasTwin
	r.hasTwin = daemons[r.link.Machine.ID] > 1
	if r.hasTwin && !hadTwin {
		slog.Error(live.TwinAdvice)
	}
	return stale
}
