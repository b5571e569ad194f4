package notify

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

const grace = 10 * time.Second

// target is a sender that keeps what it takes.
type target struct {
	name string

	mu       sync.Mutex
	refusals []error // the answers to the next attempts
	hangs    bool
	attempts []string // their messages' ids
	taken    []channel.Message
}

func (t *target) Traits() channel.Traits {
	return channel.Traits{Channel: t.name, Clears: t.name == "ntfy", Burst: 1, Interval: time.Second}
}

func (t *target) Send(ctx context.Context, m channel.Message) (err error) {
	t.mu.Lock()
	t.attempts = append(t.attempts, m.ID)
	hangs := t.hangs
	if len(t.refusals) > 0 {
		err, t.refusals = t.refusals[0], t.refusals[1:]
	} else if !hangs {
		t.taken = append(t.taken, m)
	}
	t.mu.Unlock()
	if hangs {
		<-ctx.Done()
		return ctx.Err()
	}
	return err
}

func (t *target) refuse(errs ...error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusals = errs
}

func (t *target) hang(hangs bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hangs = hangs
}

func (t *target) tries() int { return len(t.triedIDs()) }

func (t *target) triedIDs() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]string{}, t.attempts...)
}

// take returns the messages since the last call.
func (t *target) take() []channel.Message {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.taken
	t.taken = nil
	return taken
}

// rig is a notifier in fake time, with a live view that the test writes.
type rig struct {
	*testing.T
	*Notifier
	options Options
	phone   *target
	running context.Context // ends with the notifier
	stop    func()

	mu   sync.Mutex
	rows []*live.Row
	sub  *live.Subscription
}

func inFakeTime(t *testing.T, test func(*rig), changes ...func(*Options)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"), session.Machine{ID: "m"})
		r := &rig{T: t, phone: &target{name: "ntfy"}, stop: func() {}}
		r.must(err)
		r.options = Options{
			Rules:    Rules{Events: []string{"ask", "finished", "failed"}, Grace: grace, Burst: grace, PublicURL: "https://box.example"},
			LiveView: r, Store: db, Senders: []channel.Sender{r.phone},
		}
		for _, change := range changes {
			change(&r.options)
		}
		defer func() { r.stop(); r.must(db.Close()) }()
		r.restart()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// restart starts a new notifier, which finds these rows.
func (r *rig) restart(rows ...*live.Row) {
	r.stop()
	ctx, cancel := context.WithCancel(r.Context())
	n, err := New(ctx, r.options)
	r.must(err)
	r.Notifier, r.rows, r.running = n, rows, ctx
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (r *rig) Subscribe() (live.View, *live.Subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sub = &live.Subscription{Changes: make(chan live.Change, 1)}
	return live.View{Rows: r.rows}, r.sub
}

func (r *rig) Unsubscribe(*live.Subscription) {}

// show changes a row, and removes others.
func (r *rig) show(row *live.Row, removed ...string) {
	change := live.Change{Removed: removed}
	if row != nil {
		change.Rows = []*live.Row{row}
	}
	r.mu.Lock()
	r.sub.Changes <- change
	r.mu.Unlock()
	synctest.Wait()
}

// expect lets time pass, and checks the kind and the body of what the phone got.
func (r *rig) expect(after time.Duration, want ...string) []channel.Message {
	r.Helper()
	time.Sleep(after)
	synctest.Wait()
	messages := r.phone.take()
	var got []string
	for _, m := range messages {
		got = append(got, string(m.Kind)+": "+m.Body)
	}
	r.equal(got, want)
	return messages
}

// logged checks the whole log, oldest first.
func (r *rig) logged(want ...string) {
	r.Helper()
	entries, err := r.Store.NotifyLog(r.Context(), 0, 100)
	r.must(err)
	var got []string
	for _, e := range slices.Backward(entries) {
		got = append(got, strings.TrimSpace(e.SessionID+" "+e.Result+" "+e.Reason))
	}
	r.equal(got, want)
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("(-want +got):\n%s", diff)
	}
}

func in(id string, status session.Status) *live.Row {
	return &live.Row{
		ID: id, Client: "claude", Directory: "/src/shop", Title: "Fix VAT",
		Status: status, Source: session.SourceAgent, Since: session.Now(),
	}
}

// asking returns a row that waits from now on, with an ask that is only shown.
func asking(id, command string) *live.Row {
	row := in(id, session.Blocked)
	row.Reason, row.Ask = session.Permission, &session.Ask{ID: command, Summary: command}
	return row
}

func ask(command string) session.Ask {
	return session.Ask{ID: command, Summary: command, At: session.Now()}
}

// offering returns row with asks that can be answered.
func offering(row *live.Row, asks ...session.Ask) *live.Row {
	next := *row
	next.Asks, next.Ask = asks, &asks[0]
	return &next
}

func done(id string, outcome session.Outcome, words string) *live.Row {
	row := in(id, session.Done)
	row.Outcome, row.LastWords = outcome, words
	return row
}
