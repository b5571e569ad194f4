package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/control"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// sweepEvery is how often the requests that no sender collected are deleted, and how long after their expiry.
const sweepEvery = time.Minute

// Receiver does on this machine what the others' relays ask of it.
type Receiver struct {
	link    *Link
	perform func(context.Context, control.Request) (control.Result, error)
	wake    sys.Signal

	stops sync.Map // a context.CancelFunc for each request that is being done, by id
}

// NewReceiver returns a receiver that gives each request to perform.
func NewReceiver(link *Link, perform func(context.Context, control.Request) (control.Result, error)) *Receiver {
	r := &Receiver{link: link, perform: perform, wake: sys.NewSignal()}
	link.On(requestTopic, func(machine string) {
		if machine == "" || machine == link.Machine.ID {
			r.wake.Raise()
		}
	})
	link.On(leftTopic, func(id string) {
		if stop, ours := r.stops.Load(id); ours {
			stop.(context.CancelFunc)()
		}
	})
	return r
}

// Run takes requests until ctx ends, and returns once those that were begun are over.
func (r *Receiver) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-sweep.C:
			_ = r.sweep(ctx) // the next sweep, or another daemon's, makes up for it
		case <-r.wake:
			if err := r.take(ctx, &running); err != nil && ctx.Err() == nil {
				slog.Warn("cannot take answers from other machines", "error", err)
			}
		}
	}
}

func (r *Receiver) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestLife)
	defer cancel()
	_, err := r.link.Pool.Exec(ctx, `DELETE FROM errands WHERE expires_at < clock_timestamp() - $1::interval`, control.LongestStart)
	return err
}

// take begins every request that waits for us.
func (r *Receiver) take(ctx context.Context, running *sync.WaitGroup) error {
	soon, cancel := context.WithTimeout(ctx, requestLife)
	defer cancel()
	asked := session.Now() // by the wall clock, which goes on while a laptop sleeps
	rows, _ := r.link.Pool.Query(soon, `UPDATE errands SET taken = TRUE
		WHERE machine = $1 AND NOT taken AND expires_at > clock_timestamp() RETURNING id, request`, r.link.Machine.ID)
	// None is begun before all are read, since only then has the statement been committed.
	taken, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		ID      string
		Request []byte
	}])
	for _, request := range taken {
		running.Go(func() {
			out := result{Refusal: unreachable(r.link.Machine)}
			if session.Now().Sub(asked) < requestLife {
				out = r.do(ctx, request.ID, request.Request)
			}
			if err := r.report(ctx, request.ID, out); err != nil {
				slog.Warn("cannot tell another machine what became of its answer", "error", err)
			}
		})
	}
	return err
}

func (r *Receiver) do(ctx context.Context, id string, encoded []byte) (out result) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.stops.Store(id, stop)
	defer r.stops.Delete(id)
	var request control.Request
	err := json.Unmarshal(encoded, &request)
	if err == nil {
		out.Result, err = r.perform(ctx, request)
	}
	if err != nil && !errors.As(err, &out.Refusal) {
		out.Refusal = session.Refuse(session.AgentFailed, "undelivered", "%s could not do it: %v", r.link.Machine.Name, err)
	}
	return out
}

// report stores a result, also while the daemon stops, and keeps trying for as long as a sender waits in silence.
func (r *Receiver) report(ctx context.Context, id string, out result) error {
	encoded, err := json.Marshal(out)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestLife)
	defer cancel()
	for {
		_, err := r.link.Pool.Exec(ctx, `WITH ended AS (UPDATE errands SET result = $2 WHERE id = $1) SELECT pg_notify($3, $4)`,
			id, encoded, channel, resultTopic+" "+id)
		if err == nil || ctx.Err() != nil {
			return err
		}
		sys.Sleep(ctx, lookEvery)
	}
}
