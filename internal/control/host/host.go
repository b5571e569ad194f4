// Package host runs agents as ACP children, and drives their sessions.
//
// One lock guards all that is live, and is never held across I/O: what goes to a
// child, a subscriber or the Archive is queued. A change, its report to the LiveView and
// the events that tell of it are made in one step, so whoever has seen an event can read
// its effect. A subscriber that falls behind is dropped, never waited for.
package host

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/config"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// FeedName is the feed under which a Host reports its sessions.
const FeedName = "hosted sessions"

// Options configures a Host.
type Options struct {
	// Presets are the agents that we know how to run.
	Presets agent.Set
	// Settings has the limits, and the user's own agents, of which one may replace a preset. With no
	// default agent, the first that is installed serves. A zero PromptDeadline or IdleTimeout means none.
	Settings config.Hosting
	// Environ is what children inherit. It holds none of our secrets.
	Environ []string
	// CancelTimeout is how long an agent may take to stop a turn before the session
	// goes on without it. Zero means ten seconds.
	CancelTimeout time.Duration

	Workspaces *workspace.Registry
	LiveView   LiveView
	Archive    Archive
	// Resumable refuses a stored session of which its agent would remember nothing. Nil admits all.
	Resumable func(ctx context.Context, id string) error
	// LeftRunning has the sessions whose turns the last run left running, each with when that was last seen.
	LeftRunning map[string]session.Time
	// Machine, unless empty, is the id of the only machine whose sessions may be restored.
	Machine string
	// Now is the wall clock, which may stand still or go back. Nil means session.Now.
	Now func() session.Time
}

// LiveView is the live view of every session. Its Update is called under the Host's
// lock, so it must neither wait for I/O nor call the Host.
type LiveView interface {
	session.Sink
	// HeldElsewhere reports whether a process that is not ours holds a session.
	HeldElsewhere(id string) bool
	// Follows reports whether a source tells which sessions an agent's process in a folder holds.
	Follows(client string, pid int, directory string) bool
	// Flush returns once all that it was told, watermarks included, is stored.
	Flush(ctx context.Context) error
}

// Archive stores sessions.
type Archive interface {
	// Record returns what is stored of a session, or session.ErrNotFound.
	Record(ctx context.Context, id string) (session.Record, error)
	// NoteHosting stores a session that is about to be live, or a branch.
	NoteHosting(ctx context.Context, h session.Hosting) error
	// Transcribe adds to our own copy of a conversation. The agent's transcript replaces
	// that copy whenever it appears, all but the messages that are OnlyOurs.
	Transcribe(ctx context.Context, id string, b session.Batch) error
	// Retitle stores the title that the agent gave, and reports whether the session
	// now goes by another name.
	Retitle(ctx context.Context, id, title string) (changed bool, err error)
}

// Host holds the hosted sessions.
type Host struct {
	Options
	writes    *writeQueue
	filter    *childFilter
	stamp     atomic.Uint64
	processes sync.Map       // a set of *watchdog.Process
	tasks     sync.WaitGroup // children, and sessions that are closing

	mu       sync.Mutex
	stopped  bool
	paired   func(deviceID string) bool              // see OnQueue
	onQueue  func(p session.QueuedPrompt, gone bool) // the same
	sessions map[string]*hosted
	moved    map[string]*hosted // by the ids that they no longer go by
	openings map[*opening]bool
	leaving  map[string]*hosted // closed, and not yet let go of by the agent
	retiring map[string]int
	children map[childKey]*child // the latest of each folder and agent, until it has ended
	branches map[branchName]int
	offers   map[string]session.Settings // by agent
	trials   map[string]Trial            // the same
}

// New returns a Host that has started nothing.
func New(o Options) *Host {
	if o.Now == nil {
		o.Now = session.Now
	}
	o.CancelTimeout = cmp.Or(o.CancelTimeout, 10*time.Second)
	h := &Host{
		Options: o, writes: newWriteQueue(o.Archive),
		sessions: map[string]*hosted{}, moved: map[string]*hosted{}, openings: map[*opening]bool{}, leaving: map[string]*hosted{}, retiring: map[string]int{},
		children: map[childKey]*child{}, filter: newChildFilter(), branches: map[branchName]int{},
		offers: map[string]session.Settings{}, trials: map[string]Trial{},
	}
	o.LiveView.Rebuild(FeedName, nil)
	h.noteCrash()
	o.Workspaces.OnRetire(func(ctx context.Context, dir string) {
		h.drain(ctx, closedByDrain, func(other string) bool { return other == dir })
	})
	return h
}

// Run does the Host's background work. When ctx ends it closes every session, and
// returns once no child is left.
func (h *Host) Run(ctx context.Context) {
	const lastWrites = 5 * time.Second
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	var writer sync.WaitGroup
	writer.Go(func() { h.writes.run(writing) })
	h.reapUntil(ctx)

	h.mu.Lock()
	h.stopped = true
	h.mu.Unlock()
	h.drain(writing, closedByShutdown, func(string) bool { return true })
	h.tasks.Wait()
	defer time.AfterFunc(lastWrites, stopWriting).Stop()
	_ = h.Flush(writing) // it fails only if the database is stuck, which the queue logs
	stopWriting()
	writer.Wait()
}

// Flush returns once the Archive has all that has happened so far.
func (h *Host) Flush(ctx context.Context) error { return h.writes.flush(ctx) }

// record returns what is stored of a session, with all that has been transcribed so far.
func (h *Host) record(ctx context.Context, id string) (session.Record, error) {
	if err := h.Flush(ctx); err != nil {
		return session.Record{}, err
	}
	return h.Archive.Record(ctx, id)
}

// await waits for done to be closed, or returns why ctx ended.
func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
