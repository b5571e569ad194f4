package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"whowaits/internal/control"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	requestTopic = "errand" // its note is the machine that has one to take
	resultTopic  = "result" // its note is the request's id
	leftTopic    = "left"   // its note is the id of a request that is no longer wanted
	// requestLife is how long a request may wait to be taken.
	requestLife = 3 * time.Second
	// lookEvery is how often a sender looks for the result, should no notice come.
	lookEvery = 250 * time.Millisecond
)

// Relay takes requests to the machines that they are for, through a table.
//
// A request is marked as taken before it is begun, and is never sent or taken again.
// So a crash can lose one, which its sender then says, and cannot repeat it.
type Relay struct {
	link  *Link
	fleet func() *live.Fleet

	waiting sync.Map // a sys.Signal for each request that we have sent, by id
}

// result is how a request ended.
type result struct {
	control.Result
	Refusal *session.Refusal `json:"Refusal"`
}

// NewRelay returns a relay to the machines that fleet lists.
func NewRelay(link *Link, fleet func() *live.Fleet) *Relay {
	r := &Relay{link: link, fleet: fleet}
	link.On(resultTopic, func(id string) {
		if wake, ours := r.waiting.Load(id); ours {
			wake.(sys.Signal).Raise()
		}
	})
	return r
}

// Send implements control.Relay. Like a delivery on this machine, it goes on if the caller leaves, unless
// the request ends with its caller.
func (r *Relay) Send(caller context.Context, to session.Machine, e control.Request) (control.Result, error) {
	if err := r.obstacle(to); err != nil {
		return control.Result{}, err
	}
	request, err := json.Marshal(e)
	if err != nil {
		return control.Result{}, err
	}
	id, wake := uuid.NewString(), sys.NewSignal()
	r.waiting.Store(id, wake)
	defer r.waiting.Delete(id)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), requestLife+e.Longest()+time.Second)
	defer cancel()
	if err := r.post(ctx, id, to, request); err != nil {
		return control.Result{}, err
	}
	if e.EndsWithCaller() {
		defer context.AfterFunc(caller, func() { r.withdraw(ctx, id) })()
	}
	return r.await(ctx, id, to, wake)
}

// withdraw keeps a request from being taken, or has it stopped. If that fails, the request runs to its end.
func (r *Relay) withdraw(ctx context.Context, id string) {
	_, _ = r.link.Pool.Exec(ctx, `WITH withdrawn AS (DELETE FROM errands WHERE id = $1) SELECT pg_notify($2, $3)`, id, channel, leftTopic+" "+id)
}

// obstacle says why a machine cannot be asked, if it cannot.
func (r *Relay) obstacle(to session.Machine) error {
	fleet := r.fleet()
	if fleet.Outage != "" {
		return noDatabase(to)
	}
	for _, member := range fleet.Machines {
		if member.ID == to.ID && member.Twin {
			return session.Refuse(session.Conflict, "twin_machines", "Nothing was done. %s", live.TwinAdvice)
		} else if member.ID == to.ID && member.Reachable {
			return nil
		}
	}
	return unreachable(to)
}

func (r *Relay) post(ctx context.Context, id string, to session.Machine, request []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestLife)
	defer cancel()
	conn, err := r.link.Pool.Acquire(ctx)
	if err != nil {
		return noDatabase(to)
	}
	defer conn.Release()
	_, err = conn.Exec(ctx, `WITH posted AS (
			INSERT INTO errands (id, machine, request, expires_at) VALUES ($1, $2, $3, clock_timestamp() + $4))
		SELECT pg_notify($5, $6)`, id, to.ID, request, requestLife, channel, requestTopic+" "+to.ID)
	switch {
	case err == nil:
		return nil
	case pgconn.SafeToRetry(err):
		return noDatabase(to)
	default:
		return outcomeUnknown(to)
	}
}

// await returns a request's result, or withdraws the request once it has expired untaken.
func (r *Relay) await(ctx context.Context, id string, to session.Machine, wake sys.Signal) (control.Result, error) {
	for heard := time.Now(); time.Since(heard) < requestLife && wake.Await(ctx, time.After(lookEvery)); {
		var ended []byte
		var open bool
		soon, cancel := context.WithTimeout(ctx, requestLife)
		err := r.link.Pool.QueryRow(soon, `WITH ended AS (
				DELETE FROM errands WHERE id = $1 AND (result IS NOT NULL OR NOT taken AND expires_at <= clock_timestamp()) RETURNING result)
			SELECT (SELECT result FROM ended), NOT EXISTS (SELECT FROM ended) FROM errands WHERE id = $1`, id).Scan(&ended, &open)
		cancel()
		var out result
		switch {
		case errors.Is(err, pgx.ErrNoRows): // the database has crashed meanwhile
			return control.Result{}, outcomeUnknown(to)
		case err != nil:
		case open && r.obstacle(to) != nil: // it has fallen silent, so wait no longer than for a silent database
		case open:
			heard = time.Now()
		case ended == nil:
			return control.Result{}, unreachable(to)
		case json.Unmarshal(ended, &out) != nil:
			return control.Result{}, outcomeUnknown(to)
		case out.Refusal != nil:
			return control.Result{}, out.Refusal
		default:
			return out.Result, nil
		}
	}
	return control.Result{}, outcomeUnknown(to)
}

func noDatabase(to session.Machine) error {
	return session.Refuse(session.Unavailable, "machine_unreachable", "nothing was done: the session is on %s, and the database that leads there is out of reach", to.Name)
}

func unreachable(to session.Machine) *session.Refusal {
	return session.Refuse(session.Unavailable, "machine_unreachable", "nothing was done: the session is on %s, which does not respond", to.Name)
}

func outcomeUnknown(to session.Machine) error {
	return session.Refuse(session.TimedOut, "outcome_unknown", "it is not known whether this was applied, as no word came back from %s; look at the session before you try again", to.Name)
}
