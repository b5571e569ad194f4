// Package ingest finds agents' transcripts and stores what was appended to them.
//
// One goroutine does all the work, in short rounds that each end in a commit.
// Files that changed while we run go before the backlog found at the start, so
// a first index never holds up a live session. Transcripts, and the databases
// that hold some, are only ever opened for reading.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/store"
)

// Listener hears how far the index has got. Its methods must not block.
type Listener interface {
	Indexing(session.Progress)
	// Connected returns the sessions whose files must be watched most closely.
	Connected() map[string]bool
}

const (
	closeWatch = session.Beat    // between looks at connected sessions' files
	wideWatch  = 4               // such looks between those at the rest
	retryAfter = 5 * time.Second // after the store fails
)

// Index keeps a store in step with the transcripts of some agents.
type Index struct {
	store    *store.Store
	listener Listener
	tree     *tree
	parked   *source // a compressed file, open where the last round stopped
	progress session.Progress
	waiting  []waiter // whose files have been looked at
	expiry   expiry
	standby  *Standby
	// busySince is when the present pass began, or nil between passes.
	busySince atomic.Pointer[time.Time]

	wake       chan struct{}
	mu         sync.Mutex
	nudged     map[string]bool
	arrived    []waiter
	readmitted []string
	understudy *Index // see Standby
}

// New returns an index that has not started.
func New(s *store.Store, agents []agent.Agent, listener Listener) *Index {
	return &Index{store: s, listener: listener, tree: newTree(agents), wake: make(chan struct{}, 1), readmitted: s.Readmitted()}
}

// Nudge asks for a look at a session's transcript now. It does not block.
func (ix *Index) Nudge(sessionID string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.nudgeLocked(sessionID)
}

func (ix *Index) nudgeLocked(sessionID string) {
	if ix.understudy != nil {
		ix.understudy.Nudge(sessionID)
	}
	if ix.nudged == nil {
		ix.nudged = map[string]bool{}
	}
	ix.nudged[sessionID] = true
	ix.wakeUp()
}

func (ix *Index) wakeUp() {
	select {
	case ix.wake <- struct{}{}:
	default:
	}
}

// Run indexes until ctx ends.
func (ix *Index) Run(ctx context.Context) {
	defer ix.unpark()
	defer ix.expiry.report()
	defer ix.tree.watches.close()
	if ix.standby != nil {
		var covering sync.WaitGroup
		defer covering.Wait()
		covering.Go(func() { ix.cover(ctx) })
	}
	ix.busySince.Store(new(time.Now()))
	known, err := ix.store.Files(ctx)
	for ; err != nil; known, err = ix.store.Files(ctx) {
		if !ix.pause(ctx, err) {
			return
		}
	}
	ix.busySince.Store(nil) // an understudy would scan no faster
	ix.tree.scan(ctx, known)

	beat := session.NextBeat(closeWatch)
	ready := make(chan struct{})
	close(ready)
	for ticks := 0; ; {
		ix.busySince.Store(new(time.Now()))
		if err := ix.store.Down(); err != nil && !ix.pause(ctx, err) {
			return
		}
		ix.takeNudges(ctx)
		ix.tree.takeEvents()
		if err := ix.round(ctx); err != nil && !ix.pause(ctx, err) {
			return
		}
		if err := ix.expire(ctx); err != nil && !ix.pause(ctx, err) {
			return
		}
		ix.releaseWaiters()
		if err := ix.indexWords(ctx); err != nil && !ix.pause(ctx, err) {
			return
		}
		ix.report()
		ix.busySince.Store(nil)
		var busy <-chan struct{}
		if ix.tree.hasWork() || len(ix.expiry.ids) > 0 {
			busy = ready
		}
		select {
		case <-ctx.Done():
			return
		case <-busy:
		case <-ix.wake:
		case event := <-ix.tree.watches.events:
			ix.tree.touch(event.Name)
		case <-ix.tree.watches.failures: // events were lost; the timers find what they were about
		case <-beat:
			beat = session.NextBeat(closeWatch)
			ix.tree.checkSessions(ix.listener.Connected())
			ix.tree.checkDatabases(ctx)
			if ticks++; ticks%wideWatch == 0 {
				ix.tree.patrol()
			}
		}
	}
}

func (ix *Index) takeNudges(ctx context.Context) {
	ix.mu.Lock()
	ids := ix.nudged
	ix.waiting, ix.arrived, ix.nudged = append(ix.waiting, ix.arrived...), nil, nil
	ix.mu.Unlock()
	if ix.tree.checkSessions(ids); len(ids) > 0 {
		ix.tree.checkDatabases(ctx)
	}
}

func (ix *Index) report() {
	progress := ix.tree.progress()
	progress.Complete = progress.Complete && !ix.expiry.owed()
	if progress != ix.progress {
		ix.progress = progress
		ix.listener.Indexing(progress)
	}
}

// pause waits out a failure of the store, and reports whether to go on.
func (ix *Index) pause(ctx context.Context, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	if errors.Is(err, session.ErrNoDatabase) {
		return ix.sitOut(ctx)
	}
	slog.Error("cannot index; will try again", "error", err)
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryAfter):
		return true
	}
}
