// Package ingest finds agents' transcripts, copies what is new in them to their
// originals, and stores what the originals give.
//
// One goroutine does the work, in short rounds that each end in a commit. An original
// is on the disk before the store says that it was read. Files that changed while we
// run go before the backlog found at the start, and that goes before the sessions which
// are only read again, so neither holds up a live session. Transcripts, and the
// databases that hold some, are only ever opened for reading.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// Listener hears how far the index has got. Its methods must not block.
type Listener interface {
	Indexing(session.Progress)
	// Connected returns the sessions whose files must be watched most closely.
	Connected() map[string]bool
}

const (
	closeWatch = session.Tick    // between looks at connected sessions' files
	wideWatch  = 4               // such looks between those at the rest
	retryAfter = 5 * time.Second // after the store fails
)

// Options is what an Index works with.
type Options struct {
	Store     *store.Store
	Originals originals.Folder
	Agents    []agent.Agent
	Listener  Listener
	// Free returns how many bytes the disk of the originals has free. It may be nil.
	Free func() int64
}

// Index keeps originals and a store in step with the transcripts of some agents.
type Index struct {
	store     *store.Store
	originals originals.Folder
	listener  Listener
	free      func() int64
	tree      *tree
	arena     arena
	parked    *source       // a compressed file, open where the last round stopped
	writers   chan struct{} // holds a token for each original that is being written
	worded    chan error    // unless nil, yields once a batch of words is indexed
	progress  session.Progress
	waiting   []waiter // whose files have been looked at
	expiry    expiry
	standby   *Standby
	recopy    []string // the sessions whose originals were found damaged in this round

	unsurveyed, unswept bool
	// cramped says that the disk has room for originals alone, and starved that it has none.
	cramped, starved bool
	// busySince is when the present pass began, or nil between passes.
	busySince atomic.Pointer[time.Time]

	wake       chan struct{}
	mu         sync.Mutex
	nudged     map[string]bool
	arrived    []waiter
	inbox      inbox
	understudy *Index // see Standby
}

// New returns an index that has not started.
func New(o Options) *Index {
	return &Index{
		store: o.Store, originals: o.Originals, listener: o.Listener, free: o.Free, tree: newTree(o.Agents),
		writers: make(chan struct{}, maxWriters), wake: make(chan struct{}, 1),
		unsurveyed: true, inbox: inbox{readmitted: o.Store.Readmitted()},
	}
}

func (ix *Index) connected() map[string]bool { return ix.listener.Connected() }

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
	defer func() { _ = ix.awaitWords() }() // the next start finds what is left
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

	beat := session.NextTick(closeWatch)
	ready := make(chan struct{})
	close(ready)
	for ticks := 0; ; {
		ix.busySince.Store(new(time.Now()))
		if err := ix.store.Down(); err != nil && !ix.pause(ctx, err) {
			return
		}
		ix.takeNudges(ctx)
		ix.tree.takeEvents()
		if err := ix.pass(ctx); err != nil && !ix.pause(ctx, err) {
			return
		}
		ix.busySince.Store(nil)
		var busy <-chan struct{}
		if ix.hasWork() {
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
			beat = session.NextTick(closeWatch)
			ix.tree.checkSessions(ix.listener.Connected())
			ix.tree.checkDatabases(ctx)
			ticks++
			if ticks%wideWatch == 0 {
				ix.tree.patrol()
			}
		}
	}
}

// pass does a round, and what is due between rounds.
func (ix *Index) pass(ctx context.Context) error {
	err := ix.round(ctx)
	ix.starve(err)
	if ix.starved {
		err = nil
	}
	if err == nil && !ix.cramped {
		err = errors.Join(ix.expire(ctx), ix.prune(ctx))
	}
	if err != nil {
		return err
	}
	if progress := ix.tree.progress(); !progress.Complete {
		ix.report()
	}
	ix.releaseWaiters()
	if !ix.cramped {
		err = ix.indexWords(ctx)
	}
	ix.report()
	return err
}

// hasWork reports whether the next pass should follow at once.
func (ix *Index) hasWork() bool {
	if ix.cramped || ix.starved {
		return !ix.starved && ix.tree.queue.len() > 0
	}
	return ix.tree.hasWork() || len(ix.expiry.ids) > 0
}

func (ix *Index) takeNudges(ctx context.Context) {
	ix.mu.Lock()
	ids := ix.nudged
	ix.waiting, ix.arrived, ix.nudged = append(ix.waiting, ix.arrived...), nil, nil
	ix.mu.Unlock()
	ix.tree.checkSessions(ids)
	if len(ids) > 0 {
		ix.tree.checkDatabases(ctx)
	}
}

func (ix *Index) report() {
	progress := ix.tree.progress()
	progress.Complete = progress.Complete && !ix.expiry.owed() && !ix.unsurveyed
	progress.DiskFull = ix.cramped || ix.starved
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
