package host

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/config"
	"whowaits/internal/control/host/hosttest"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

func TestMain(m *testing.M) {
	hosttest.Intercept()
	m.Run()
}

var must = agenttest.Must

// ledger is a LiveView and an Archive that only remember what they were told.
type ledger struct {
	failing bool // Transcribe does

	mu       sync.Mutex
	reports  [][]session.Observation
	flushed  int // how many reports there were at the last Flush
	messages []session.Message
}

func (l *ledger) Rebuild(string, []session.Observation) {}
func (l *ledger) Follows(string, int, string) bool      { return false }
func (l *ledger) HeldElsewhere(string) bool             { return false }

func (l *ledger) Update(_ string, all []session.Observation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reports = append(l.reports, all)
}

func (l *ledger) Flush(context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flushed = len(l.reports)
	return nil
}

func (l *ledger) Record(context.Context, string) (session.Record, error) {
	return session.Record{}, session.ErrNotFound
}
func (l *ledger) NoteHosting(context.Context, session.Hosting) error    { return nil }
func (l *ledger) Retitle(context.Context, string, string) (bool, error) { return true, nil }

func (l *ledger) Transcribe(_ context.Context, _ string, b session.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failing {
		return errors.New("the disk is full")
	}
	l.messages = append(l.messages, b.Messages...)
	return nil
}

// bench is a Host with one session, and a clock that the test sets.
type bench struct {
	*Host
	t     *testing.T
	clock atomic.Int64
	id    string
	sub   *Subscription
	seen  []*Event
}

const benchStart = 1_800_000_000_000

func newBench(t *testing.T, l *ledger) *bench {
	t.Helper()
	dir, b := t.TempDir(), &bench{t: t}
	registry, err := workspace.Open([]session.Folder{{Dir: dir, Trusted: true}}, filepath.Join(dir, "added.json"))
	must(t, err)
	b.clock.Store(benchStart)
	b.Host = New(Options{
		Workspaces: registry, LiveView: l, Archive: l,
		Settings: config.Hosting{
			Agents:      map[string][]string{"scripted": hosttest.Command("-state", dir)},
			MaxSessions: 2, MaxTotalSessions: 2, MaxPendingPrompts: 5, EventRing: 100, AgentTimeout: time.Minute,
		},
		CancelTimeout: 20 * time.Millisecond,
		Now:           func() session.Time { return session.Time(b.clock.Load()) },
	})
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context()) })
	t.Cleanup(running.Wait)
	joined, err := b.Create(t.Context(), Creation{Request: Request{Workspace: registry.Primary()}})
	must(t, err)
	b.id = joined.ID
	b.sub, err = b.Subscribe(b.id, Watch{})
	must(t, err)
	return b
}

func (b *bench) say(text string, deadline time.Duration) string {
	b.t.Helper()
	receipt, err := b.Prompt(b.id, "", []json.RawMessage{encode(fields{"type": "text", "text": text})}, deadline)
	must(b.t, err)
	return receipt.PromptID
}

// read waits for more events.
func (b *bench) read() {
	b.t.Helper()
	events, err := b.sub.Next(b.t.Context(), time.Minute)
	if len(events) == 0 {
		b.t.Fatalf("nothing more has happened: %v", err)
	}
	b.seen = append(b.seen, events...)
}

// terminal waits for a prompt's first terminal.
func (b *bench) terminal(promptID string) *Event {
	b.t.Helper()
	for i := 0; ; i++ {
		if i == len(b.seen) {
			b.read()
		}
		if e := b.seen[i]; e.PromptID == promptID && strings.HasPrefix(e.Type, "turn_") {
			return e
		}
	}
}

func (b *bench) watermark() session.Time {
	state, _ := b.Status(b.id)
	return state.UpdatedAt
}
