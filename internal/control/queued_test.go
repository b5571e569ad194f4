//go:build unix

package control

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
	"whowaits/internal/control/queue"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// mortal is a daemon's way to the store, which takes no more writes once the daemon is killed or the database is away.
type mortal struct {
	*store.Store
	cut atomic.Bool
}

var errAway = errors.Join(session.ErrNoDatabase, session.Refuse(session.Unavailable, "database_unavailable", "it is away"))

func (m *mortal) SavePrompts(ctx context.Context, prompts []session.QueuedPrompt, gone []string) error {
	if m.cut.Load() {
		return errAway
	}
	return m.Store.SavePrompts(ctx, prompts, gone)
}

func (m *mortal) SaveReceipt(ctx context.Context, r session.Receipt) error {
	if m.cut.Load() {
		return errAway
	}
	return m.Store.SaveReceipt(ctx, r)
}

// outlived is a session in a terminal, with the daemons that it outlives.
type outlived struct {
	*Controller
	t       *testing.T
	id      string
	history *store.Store
	disk    *mortal
	end     func()
	ready   func(context.Context, string) bool // if set, it stands in for a look at the pane

	mu      sync.Mutex
	state   session.Observation // it has no Status while the agent is not running
	given   []string
	quiet   bool         // the agent does not say that a prompt has begun a turn
	trouble func() error // unless nil, it is what comes of the next prompt or stop
}

func newOutlived(t *testing.T, history *store.Store, id string) *outlived {
	t.Helper()
	o := &outlived{t: t, id: id, history: history, end: func() {}}
	o.state = session.Observation{
		SessionID: id, Source: session.SourceAgent, Directory: "/src/shop", Status: session.Idle, PID: 1, Route: "agent", TakesReplies: true, TakesStops: true,
	}
	t.Cleanup(func() { o.end() })
	o.restart()
	return o
}

func openHistory(t *testing.T, location string) *store.Store {
	t.Helper()
	history, err := store.Open(t.Context(), location, session.Machine{ID: "m"})
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	return history
}

func inTerminal(t *testing.T) *outlived {
	t.Helper()
	return newOutlived(t, openHistory(t, filepath.Join(t.TempDir(), "test.db")), "s")
}

// restart ends the daemon, and starts another.
func (o *outlived) restart() {
	o.end()
	ctx, cancel := context.WithCancel(context.Background())
	o.disk = &mortal{Store: o.history}
	hub := live.New(ctx, live.Options{Store: o.history, Feeds: []string{"agent"}})
	o.Controller = New(Options{Hub: hub, Store: o.disk, Prompts: o.disk, Active: func(string) bool { return true }})
	if o.ready != nil {
		o.queue = queue.New(hub, o.disk, o.sendQueued, o.hostAgain, queue.Starter{Ready: o.ready, SendFirst: o.sendFirst})
	}
	o.sources["agent"] = (*outlivedAgent)(o)
	hub.Rebuild("agent", o.observations())
	var running sync.WaitGroup
	running.Go(func() { o.Run(ctx) })
	o.end = func() { cancel(); running.Wait() }
}

func (o *outlived) observations() []session.Observation {
	if o.state.Status == "" {
		return nil
	}
	return []session.Observation{o.state}
}

// tick returns a time later than any before it.
func tick() session.Time {
	for start := session.Now(); session.Now() == start; {
		time.Sleep(time.Millisecond / 4)
	}
	return session.Now()
}

func (o *outlived) report(change func(s *session.Observation)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.state.At = tick()
	change(&o.state)
	o.Hub.Update("agent", o.observations())
}

func begin(s *session.Observation) {
	s.Status, s.Started, s.Ended, s.Outcome = session.Working, s.At, 0, ""
}

func (o *outlived) finish(outcome session.Outcome) {
	o.report(func(s *session.Observation) { s.Status, s.Ended, s.Outcome = session.Idle, s.At, outcome })
}

type outlivedAgent outlived

func (a *outlivedAgent) Reply(_ context.Context, _ session.Observation, text string) (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.trouble != nil {
		err, a.trouble = a.trouble(), nil
	}
	if err == nil || queue.MayHaveArrived(err) {
		a.given, a.state.At = append(a.given, text), tick()
		begin(&a.state)
	}
	if !a.quiet {
		a.Hub.Update("agent", (*outlived)(a).observations())
	}
	return err
}

func (a *outlivedAgent) Stop(context.Context, session.Observation) error {
	return session.ErrStopPending
}

func (o *outlived) prepare(quiet bool, trouble func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.quiet, o.trouble = quiet, trouble
}

// offer replies with text, which is also the request's id, and lets it wait.
func (o *outlived) offer(text string) (session.Act, error) {
	return o.Reply(o.t.Context(), phone, o.id, ReplyRequest{Text: text, ID: text, Queue: true})
}

func (o *outlived) queued(text string) (id string) {
	o.t.Helper()
	act, err := o.offer(text)
	must(o.t, err)
	agenttest.Equal(o.t, text+" is stored", act.Queued != "", true)
	return act.Queued
}

func (o *outlived) prompts() []session.QueuedPrompt {
	o.t.Helper()
	prompts, err := o.Queue(o.t.Context(), o.id)
	must(o.t, err)
	return prompts
}

// expect waits until the agent has been given these prompts, and those are queued. A held one ends with "!".
func (o *outlived) expect(given, queued []string) {
	o.t.Helper()
	want := fmt.Sprint(given, queued, queued)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		o.mu.Lock()
		got := slices.Clone(o.given)
		o.mu.Unlock()
		stored, err := o.history.Prompts(o.t.Context(), o.id)
		must(o.t, err)
		diff := cmp.Diff(want, fmt.Sprint(got, labels(o.prompts()), labels(stored)))
		if diff == "" {
			return
		} else if len(got) > len(given) || time.Now().After(deadline) {
			o.t.Fatalf("given, listed and stored (-want +got):\n%s", diff)
		}
	}
}

func labels(prompts []session.QueuedPrompt) (all []string) {
	for _, p := range prompts {
		if p.Problem != "" {
			p.Text += "!"
		}
		all = append(all, p.Text)
	}
	return all
}

func (o *outlived) sees(given, queued string) {
	o.t.Helper()
	o.expect(strings.Fields(given), strings.Fields(queued))
}

// model is what a user expects of a queue.
type model struct {
	given, queued []string
	running       bool
}

func isHeld(label string) bool { return strings.HasSuffix(label, "!") }

func (m *model) offer(text string) {
	if m.running {
		m.queued = append(m.queued, text)
	} else {
		m.given, m.running = append(m.given, text), true
	}
}

func (m *model) holdAll() {
	for i, label := range m.queued {
		m.queued[i] = strings.TrimSuffix(label, "!") + "!"
	}
}

func (m *model) next() int {
	return slices.IndexFunc(m.queued, func(label string) bool { return !isHeld(label) })
}

func TestEachPromptGoesOnceOrIsKept(t *testing.T) {
	for name, location := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { t.Helper(); return filepath.Join(t.TempDir(), "test.db") },
		"PostgreSQL": func(t *testing.T) string { t.Helper(); _, url := pgtest.ForTest(t); return url },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			history := openHistory(t, location(t))
			for seed := range uint64(6) {
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
					o, random, m := newOutlived(t, history, fmt.Sprint("s", seed)), rand.New(rand.NewPCG(seed, 0)), &model{}
					for n := range 80 {
						o.step(m, random, fmt.Sprint("p", n))
						o.expect(m.given, m.queued)
					}
				})
			}
		})
	}
}

// step does one random thing to the session and to its model.
func (o *outlived) step(m *model, random *rand.Rand, text string) {
	ctx, pick, next := o.t.Context(), random.IntN(max(len(m.queued), 1)), m.next()
	o.prepare(random.IntN(3) == 0, nil)
	switch action := random.IntN(16); {
	case action < 6 && len(m.queued) < queue.MaxPrompts:
		o.t.Log("reply", text)
		first, err := o.offer(text)
		must(o.t, err)
		m.offer(text)
		if action == 0 {
			o.t.Log("killed, and the request is repeated")
			o.disk.cut.Store(true)
			o.restart()
		}
		again, err := o.offer(text)
		must(o.t, err)
		agenttest.Equal(o.t, "the repeat", again, first)
	case action < 9 && m.running:
		o.t.Log("the turn ends")
		o.finish(session.Completed)
		m.running = next >= 0
		if m.running {
			m.given, m.queued = append(m.given, m.queued[next]), slices.Delete(m.queued, next, next+1)
		}
	case action == 9 && next >= 0:
		o.t.Log("killed in the middle of a delivery")
		killed, disk := make(chan struct{}), o.disk
		o.prepare(true, func() error { disk.cut.Store(true); close(killed); return nil })
		o.finish(session.Completed)
		<-killed
		o.restart()
		m.given, m.queued[next] = append(m.given, m.queued[next]), m.queued[next]+"!"
	case action == 10 && m.running:
		outcome := []session.Outcome{session.Cancelled, session.Failed, session.RateLimited}[random.IntN(3)]
		o.t.Log("the turn ends as", outcome)
		o.finish(outcome)
		m.running = false
		m.holdAll()
	case action == 11 && len(m.queued) > 0:
		o.t.Log("remove, twice", m.queued[pick])
		id := o.prompts()[pick].ID
		for _, want := range []bool{true, false} {
			removed, err := o.RemoveQueued(ctx, phone, o.id, id)
			agenttest.Equal(o.t, "removed", []any{removed, err}, []any{want, nil})
		}
		m.queued = slices.Delete(m.queued, pick, pick+1)
	case action < 14 && len(m.queued) > 0 && isHeld(m.queued[pick]):
		o.t.Log("send, twice", m.queued[pick])
		id := o.prompts()[pick].ID
		for _, want := range []string{accepted, "not_queued"} {
			_, err := o.SendHeld(ctx, phone, o.id, id)
			agenttest.Equal(o.t, "sent", codeOf(err), want)
		}
		label := m.queued[pick]
		m.queued = slices.Delete(m.queued, pick, pick+1)
		m.offer(strings.TrimSuffix(label, "!"))
	case action == 14:
		o.t.Log("the agent exits, and is resumed")
		o.report(func(s *session.Observation) { s.Status = "" })
		m.running = false
		m.holdAll()
		if random.IntN(4) == 0 { // or else it is back before it is missed
			o.expect(m.given, m.queued)
		}
		o.report(func(s *session.Observation) {
			s.Status, s.PID = session.Idle, s.PID+1
			if s.Started != 0 && s.Ended == 0 {
				s.Ended, s.Outcome = s.At, session.Completed
			}
		})
	case action == 15 && m.running:
		o.t.Log("the turn ends while no daemon runs")
		o.end()
		o.finish(session.Completed)
		o.restart()
		m.running = false
		m.holdAll()
	}
}

func TestARefusedPromptIsTriedAgainAndOneThatMayHaveArrivedIsNot(t *testing.T) {
	o := inTerminal(t)
	o.report(begin)
	for _, text := range []string{"a", "b", "c"} {
		o.queued(text)
	}
	o.prepare(false, func() error { return session.Refuse(session.Conflict, "busy", "its screen lags") })
	o.finish(session.Completed)
	o.sees("a", "b c")
	o.prepare(false, func() error { return errors.New("broken pipe") })
	o.finish(session.Completed)
	o.sees("a b", "b! c!")
	agenttest.Equal(t, "why", o.prompts()[0].Problem, "The delivery failed: it may not have arrived: broken pipe.")
	row := o.Hub.Row("s")
	agenttest.Equal(t, "the row", []int{len(row.Queue), row.Held}, []int{2, 2})
	acts, err := o.history.Acts(t.Context(), "s", 0, 10)
	must(t, err)
	agenttest.Equal(t, "the record", []any{len(acts), acts[0].Text, acts[0].DeviceName}, []any{1, "a", "phone"})
}

func TestAStopHoldsWhatWaitedButNotWhatFollows(t *testing.T) {
	o := inTerminal(t)
	_, err := o.StopTurn(t.Context(), phone, "s")
	agenttest.Equal(t, "with no turn", codeOf(err), "not_running")
	o.report(begin)
	o.queued("before")
	note, err := o.StopTurn(t.Context(), phone, "s")
	agenttest.Equal(t, "the stop", []any{note, err}, []any{session.ErrStopPending.Error(), nil})
	o.queued("instead")
	o.queued("later")
	o.finish(session.Cancelled)
	o.sees("instead", "before! later")
	o.finish(session.Failed)
	o.sees("instead", "before! later!")
	agenttest.Equal(t, "closing it", codeOf(o.CloseSession(t.Context(), phone, "s")), "not_hosted")
}

func TestAPromptWaitsForADialogWhateverTheTurnBeforeDid(t *testing.T) {
	o := inTerminal(t)
	o.report(begin)
	o.finish(session.Failed)
	o.report(func(s *session.Observation) { s.Status, s.Reason = session.Blocked, session.Dialog })
	o.queued("a")
	o.report(func(s *session.Observation) { s.Status, s.Reason = session.Idle, "" })
	o.sees("a", "")
}

func TestOnlyARequestThatMayHaveDoneSomethingKeepsItsID(t *testing.T) {
	o := inTerminal(t)
	try := func(text string) string {
		_, err := o.Reply(t.Context(), phone, "s", ReplyRequest{Text: text, ID: text})
		return codeOf(err)
	}
	o.prepare(false, func() error { return session.ErrDialogOpen })
	agenttest.Equal(t, "refused, and repeated", []string{try("a"), try("a"), try("a")}, []string{"dialog_open", accepted, accepted})
	o.prepare(false, func() error { return session.ErrDialogOpen })
	agenttest.Equal(t, "refused", try("b"), "dialog_open")
	o.prepare(false, func() error { o.disk.cut.Store(true); return nil })
	agenttest.Equal(t, "its answer is lost with the daemon", try("c"), accepted)
	o.restart()
	agenttest.Equal(t, "after a restart", []string{try("a"), try("b"), try("c")}, []string{accepted, accepted, "undelivered"})
	o.sees("a c b", "")
}

func TestWithTheDatabaseAwayOnlyQueueingFails(t *testing.T) {
	o := inTerminal(t)
	o.disk.cut.Store(true)
	_, now := o.offer("a")
	_, repeat := o.offer("a")
	_, later := o.offer("b")
	_, stop := o.StopTurn(t.Context(), phone, "s")
	agenttest.Equal(t, "results", []string{codeOf(now), codeOf(repeat), codeOf(later), codeOf(stop)}, []string{accepted, accepted, "database_unavailable", accepted})
	o.disk.cut.Store(false)
	o.queued("b")
	o.sees("a", "b")
}

func TestAQueueHasALimitAndIsForOperators(t *testing.T) {
	o, reader := inTerminal(t), auth.Device{Role: auth.ReadOnly}
	o.report(begin)
	var last string
	for i := range queue.MaxPrompts {
		last = o.queued(fmt.Sprint(i))
	}
	_, full := o.offer("more")
	_, waiting := o.SendHeld(t.Context(), phone, "s", last)
	_, send := o.SendHeld(t.Context(), reader, "s", last)
	_, remove := o.RemoveQueued(t.Context(), reader, "s", last)
	_, stop := o.StopTurn(t.Context(), reader, "s")
	agenttest.Equal(t, "refusals", []string{codeOf(full), codeOf(waiting), codeOf(send), codeOf(remove), codeOf(stop)},
		[]string{"queue_full", "not_held", "read_only", "read_only", "read_only"})
}

func TestTheQueueOfAnExcludedFolderWorksAndIsNotStored(t *testing.T) {
	o := inTerminal(t)
	o.history.Intend(store.Retention{Excluded: []string{"/src"}, Covering: func(string) string { return "/src" }})
	o.report(begin)
	o.queued("a")
	stored, err := o.history.Prompts(t.Context(), "s")
	must(t, err)
	agenttest.Equal(t, "listed and stored", []int{len(o.prompts()), len(stored)}, []int{1, 0})
	o.finish(session.Completed)
	o.sees("a", "")
}

func TestAPlaceholdersQueuePassesToItsSession(t *testing.T) {
	o := newOutlived(t, openHistory(t, filepath.Join(t.TempDir(), "test.db")), "pane")
	o.state.Source, o.state.Placeholder, o.state.Terminal = session.SourceHerdr, true, session.Terminal{Kind: session.Herdr, Target: "w1:p1"}
	o.restart()
	o.report(begin)
	o.queued("a")
	o.id = "s"
	o.report(func(s *session.Observation) { s.SessionID, s.Placeholder = o.id, false })
	o.sees("", "a")
	o.finish(session.Completed)
	o.sees("a", "")
}

func TestAPromptThatIsStuckIsHeld(t *testing.T) {
	for problem, stick := range map[string]func(*outlived){
		"It is not known whether the turn has ended.": func(o *outlived) {
			o.report(func(s *session.Observation) { s.Status = session.Unknown })
		},
		"It could not be sent: whowaits has no way to send text to this agent.": func(o *outlived) {
			o.report(func(s *session.Observation) { s.TakesReplies = false })
			o.finish(session.Completed)
		},
		"No turn was seen to begin for the prompt before it.": func(o *outlived) {
			o.prepare(true, nil)
			o.finish(session.Completed)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			o := inTerminal(t)
			o.report(begin)
			o.queued("a")
			o.queued("b")
			time.Sleep(3 * time.Hour)
			agenttest.Equal(t, "after a long turn", labels(o.prompts()), []string{"a", "b"})
			stick(o)
			time.Sleep(time.Minute)
			prompts := o.prompts()
			agenttest.Equal(t, "why", prompts[len(prompts)-1].Problem, problem)
		})
	}
}
