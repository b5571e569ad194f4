package herdr

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

var must = agenttest.Must

// never is a wait that does not run out within a test.
const never = time.Hour

// eventsOnly is a pace at which nothing happens on a timer, but for finding
// sockets and redialling. A test shortens the waits that it is about.
var eventsOnly = pace{
	look: never,
	scan: 5 * time.Millisecond, start: never, call: never, poll: never, gap: 5 * time.Millisecond, settle: never,
	retry: time.Millisecond, retryMax: 10 * time.Millisecond, grace: never, forget: never,
}

// report is one call of the sink.
type report struct {
	rebuild bool
	all     []session.Observation
}

// String gives a report in short, such as "update w1:p1=idle+unseen".
func (r report) String() string {
	text := "update"
	if r.rebuild {
		text = "rebuild"
	}
	for _, o := range r.all {
		text += fmt.Sprintf(" %s=%s", o.Terminal.Target, o.Status)
		if o.Unseen {
			text += "+unseen"
		}
	}
	return text
}

// rig is a feed on a scratch home, and the sink that it reports to.
type rig struct {
	*testing.T
	home string
	feed *feed
	stop func()

	mu      sync.Mutex
	reports map[string][]report // by feed key, less those that were expected
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, home: herdrtest.Home(t), stop: func() {}}
	r.renew("machine")
	return r
}

// renew replaces the feed with one that has yet to run.
func (r *rig) renew(machineID string) {
	r.stop()
	r.feed = New(agenttest.Home{T: r.T, Dir: r.home}.Env(), machineID, all.Known()).Feeds[0].(*feed)
	r.feed.pace, r.reports = eventsOnly, map[string][]report{}
}

func (r *rig) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.feed.Run(ctx, r) })
	r.stop = func() { cancel(); running.Wait() }
	r.Cleanup(r.stop)
}

// herdr starts a session whose pane w1:p1 holds Claude Code in this state.
func (r *rig) herdr(name, state string) *herdrtest.Server {
	return r.herdrWith(name, state, herdrtest.Options{})
}

func (r *rig) herdrWith(name, state string, options herdrtest.Options) *herdrtest.Server {
	options.Tick = 2 * time.Millisecond
	h := herdrtest.Start(r.T, r.home, name, options)
	h.Open("w1:t1", "w1:p1")
	h.Launch("w1:p1", "claude", state)
	return h
}

// watching runs the feed on a default session, and takes its first report.
func (r *rig) watching(state string) (*herdrtest.Server, session.Observation) {
	r.Helper()
	h := r.herdr("default", state)
	r.run()
	return h, r.expect("rebuild w1:p1=" + state)[0]
}

func (r *rig) Rebuild(feed string, all []session.Observation) { r.add(feed, report{true, all}) }
func (r *rig) Update(feed string, all []session.Observation)  { r.add(feed, report{false, all}) }

func (r *rig) add(feed string, one report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reports[feed] = append(r.reports[feed], one)
}

func (r *rig) waiting(feed string) []report {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.reports[feed])
}

// expect takes the default session's next reports, and returns the last one's content.
func (r *rig) expect(want ...string) []session.Observation {
	r.Helper()
	return r.expectOf("Herdr sockets: default", want...)
}

func (r *rig) expectOf(feed string, want ...string) (last []session.Observation) {
	r.Helper()
	for _, text := range want {
		eventually(r.T, feed+" says "+text, func() bool { return len(r.waiting(feed)) > 0 })
		r.mu.Lock()
		got := r.reports[feed][0]
		r.reports[feed] = r.reports[feed][1:]
		r.mu.Unlock()
		equal(r.T, "next report of "+feed, got.String(), text)
		last = got.all
	}
	return last
}

func (r *rig) awaitHealth(state agent.State, detail string) (h agent.Health) {
	r.Helper()
	eventually(r.T, fmt.Sprintf("health is %s with %q", state, detail), func() bool {
		h = r.feed.Health()
		return h.State == state && strings.Contains(h.Detail, detail)
	})
	return h
}

// calls counts the requests that h has had for a method.
func calls(h *herdrtest.Server, method string) (n int) {
	for _, line := range h.Traffic() {
		if line.Inbound && strings.Contains(line.Text, `"method":"`+method+`"`) {
			n++
		}
	}
	return n
}

// awaitCalls waits until h has had a method called this many times in all.
func awaitCalls(t *testing.T, h *herdrtest.Server, method string, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(method, " is called ", n, " times"), func() bool { return calls(h, method) >= n })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
