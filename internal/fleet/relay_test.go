//go:build unix

package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"whowaits/internal/control"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// relayRig is a sender, and a machine that takes requests only when the test says so.
type relayRig struct {
	*testing.T
	relay    *Relay
	requests *Receiver
	owner    live.Member
	outage   string

	mu      sync.Mutex
	carried []string
}

func (r *relayRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *relayRig) rows() (n int) {
	r.must(r.relay.link.Pool.QueryRow(r.Context(), `SELECT COUNT(*) FROM errands`).Scan(&n))
	return n
}

func (r *relayRig) exec(query string) {
	_, err := r.relay.link.Pool.Exec(r.Context(), query)
	r.must(err)
}

// outcome sends a reply, and returns the text of its act or the code of its refusal.
func (r *relayRig) outcome(text string) string {
	result, err := r.relay.Send(r.Context(), r.owner.Machine, control.Request{ReplyRequest: control.ReplyRequest{Text: text}})
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	return result.Act.Text
}

// post returns once a reply is in the table.
func (r *relayRig) post(text string) (outcome <-chan string) {
	ended := make(chan string, 1)
	go func() { ended <- r.outcome(text) }()
	for r.rows() == 0 && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	r.exec(`UPDATE errands SET expires_at = expires_at + '1 hour'`) // however slow the test is
	return ended
}

// take has several takers race, and returns what they carried out.
func (r *relayRig) take() string {
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if err := r.requests.take(r.Context(), &running); err != nil {
				r.Error(err)
			}
		})
	}
	running.Wait()
	defer func() { r.carried = nil }()
	return strings.Join(r.carried, " ")
}

func (r *relayRig) expect(what string, got, want any) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %.80q, want %.80q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestARequestIsDoneAtMostOnceAndItsSenderIsToldTheTruth(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	r := &relayRig{T: t, owner: live.Member{Machine: session.Machine{ID: "s", Name: "server"}, Reachable: true}}
	db, err := store.Open(t.Context(), url, r.owner.Machine)
	r.must(err)
	r.must(db.Close())
	config, err := store.PostgresConfig(url)
	r.must(err)
	link, err := NewLink(t.Context(), config, r.owner.Machine)
	r.must(err)
	defer link.Pool.Close()
	r.relay = NewRelay(link, func() *live.Fleet { return &live.Fleet{Machines: []live.Member{r.owner}, Outage: r.outage} })
	r.requests = NewReceiver(link, func(_ context.Context, e control.Request) (control.Result, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.carried = append(r.carried, e.Text)
		switch e.Text {
		case "stale":
			return control.Result{}, session.ErrStaleAsk
		case "crash":
			postgres.Kill()
			if err := postgres.Start(t.Context()); err != nil {
				t.Error(err)
			}
			link.Pool.Reset()
		}
		return control.Result{Act: session.Act{Text: e.Text}}, nil
	})

	long := strings.Repeat("é\x00", 50_000) // too long for a notice, and no text to PostgreSQL
	for text, want := range map[string]string{long: long, "stale": "stale_ask"} {
		outcome := r.post(text)
		r.expect("carried", r.take(), text)
		r.expect("outcome", <-outcome, want)
		r.expect("rows left", r.rows(), 0)
	}

	outcome := r.post("late")
	r.exec(`UPDATE errands SET expires_at = clock_timestamp()`)
	r.expect("carried after its expiry", r.take(), "")
	r.expect("outcome of the expired", <-outcome, "machine_unreachable")

	r.owner.Reachable = false
	r.expect("to a silent machine", r.outcome("x"), "machine_unreachable")
	r.owner.Reachable, r.owner.Twin = true, true
	r.expect("to a twin", r.outcome("x"), "twin_machines")
	r.owner.Twin, r.outage = false, "refused"
	r.expect("in an outage", r.outcome("x"), "machine_unreachable")
	r.outage = ""
	r.expect("rows of the refused", r.rows(), 0)

	r.exec(`INSERT INTO errands (id, machine, request, expires_at, taken) VALUES
		('old', 's', '{}', now() - interval '4 minutes', TRUE), ('begun', 's', '{"Text":"begun"}', now() + '1 hour', TRUE),
		('theirs', 'other', '{"Text":"theirs"}', now() + '1 hour', FALSE)`)
	r.expect("carried after a restart", r.take(), "")
	r.must(r.requests.sweep(t.Context()))
	r.expect("rows after a sweep", r.rows(), 2)
	r.exec(`DELETE FROM errands`)

	outcome = r.post("crash")
	r.must(func() error {
		var running sync.WaitGroup
		defer running.Wait()
		return r.requests.take(t.Context(), &running)
	}())
	r.expect("outcome across a crash", <-outcome, "outcome_unknown")
	r.expect("carried across a crash", r.take(), "crash")
}
