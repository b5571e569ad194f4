// Package ingest finds agents' transcripts, copies what is new in them to their
// originals, and stores what the originals give.
//
// One goroutine decides what is read, in rounds of waves. A wave's files are
// compressed and parsed on every core while the wave before it is stored. An original
// is on the disk before the store says that it was read. Files that changed while we
// run go before the backlog found at the start, and that goes before the sessions which
// are only read again, so neither holds up a live session. Transcripts, and the
// databases that hold some, are only ever opened for reading.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/project"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Listener is the live view. Its methods must not block.
type Listener interface {
	Indexing(session.Progress)
	// Connected returns the sessions whose files must be watched most closely.
	Connected() map[string]bool
	// Ready is closed once Connected is complete.
	Ready() <-chan struct{}
	// Wanting yields when TakeWanted has sessions whose files should be looked at now.
	Wanting() <-chan struct{}
	TakeWanted() map[string]bool
	// Glimpsed takes sessions that were read while the store was slow or away.
	Glimpsed([]session.Record)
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
	// Free returns how many bytes the disk of the originals has free.
	Free func() int64
	// Projects, if set, gives sessions their places as they are first stored.
	Projects *project.Finder
}

// Index keeps originals and a store in step with the transcripts of some agents.
type Index struct {
	store     *store.Store
	originals originals.Folder
	listener  Listener
	free      func() int64
	projects  *project.Finder
	tree      *tree
	arena     arena
	parked    *source       // a compressed file, open where the last round stopped
	writers   chan struct{} // holds a token for each original that is being written
	worded    chan error    // unless nil, yields once a batch of words is indexed
	progress  session.Progress
	waiting   []waiter // whose files have been looked at
	expiry    expiry
	recopy    []string // the sessions whose originals were found damaged in this round

	// scanned says that the transcripts have been found, and compared that the store's list of them was at hand.
	scanned, compared, unsurveyed, unswept bool
	// originalsOnly says that the store takes nothing, being away or short of room, and starved that not even originals fit.
	originalsOnly, away, starved bool
	setbacks                     int64 // the store's, as last seen

	tick  <-chan time.Time
	ticks int // since the last patrol

	// See backlog.go.
	known        map[string]bool
	readingAhead atomic.Bool
	hadBacklog   bool // since the index was last complete

	journals map[*file]*journal // of the rewritten transcripts that changed lately

	// See glimpse.go.
	glimpses         map[*file]*glimpse
	inRound          []*file // the changed files that this round has taken
	looked, glimpsed time.Time

	wake  sys.Signal
	mu    sync.Mutex
	inbox inbox
}

// New returns an index that has not started.
func New(o Options) *Index {
	ix := &Index{
		store: o.Store, originals: o.Originals, listener: o.Listener, free: o.Free, projects: o.Projects, tree: newTree(o.Agents),
		writers: make(chan struct{}, maxWriters), wake: sys.NewSignal(), journals: map[*file]*journal{},
		unsurveyed: true, inbox: inbox{readmitted: o.Store.Readmitted()}, glimpses: map[*file]*glimpse{},
	}
	if o.Store.Retention().Period > 0 { // until it is known what is connected, nothing may expire
		ix.expiry.after = o.Listener.Ready()
	}
	return ix
}

// Run indexes until ctx ends.
func (ix *Index) Run(ctx context.Context) {
	defer ix.unpark()
	defer func() { _ = ix.awaitWords(ctx) }() // the next start finds what is left
	defer ix.expiry.report()
	defer ix.tree.watches.close()
	ix.tick = session.NextTick(closeWatch)
	ready := make(chan struct{})
	close(ready)
	for {
		if err := ix.pass(ctx); err != nil && !ix.pause(ctx, err) {
			return
		}
		var busy <-chan struct{}
		if ix.hasWork() {
			busy = ready
		}
		select {
		case <-ctx.Done():
			return
		case <-busy:
		case <-ix.wake:
		case <-ix.listener.Wanting():
		case event := <-ix.tree.watches.events:
			ix.tree.touch(event.Name)
		case <-ix.tree.watches.failures: // events were lost
			ix.tree.listAll()
		case <-ix.tick:
			ix.lookAtRunning(ctx)
		}
		if ix.ticks >= wideWatch {
			ix.ticks = 0
			ix.tree.patrol()
		}
	}
}

// lookAtRunning is due at each tick. It finds the changes of running sessions that raise no event.
func (ix *Index) lookAtRunning(ctx context.Context) {
	ix.tick, ix.ticks = session.NextTick(closeWatch), ix.ticks+1
	ix.tree.checkSessions(ix.listener.Connected())
	ix.tree.checkDatabases(ctx)
}

// pass does a round, and what is due between rounds.
func (ix *Index) pass(ctx context.Context) error {
	ix.lookAround(ctx)
	ix.looked = time.Now()
	if err := ix.reach(ctx); err != nil {
		return err
	}
	err := ix.round(ctx)
	ix.starve(err)
	if ix.starved {
		err = nil
	}
	if err == nil && !ix.originalsOnly {
		err = errors.Join(ix.expire(ctx), ix.prune(ctx))
	}
	if err != nil {
		return err
	}
	ix.reportUnfinished()
	ix.releaseWaiters()
	if !ix.originalsOnly {
		err = ix.indexWords(ctx)
	}
	ix.report()
	return err
}

// reach finds out whether the store is back, and finds the transcripts at the start. After a
// write that got no answer, the cursors are true only once another has gone through.
func (ix *Index) reach(ctx context.Context) error {
	if ix.away || ix.store.Down() != nil {
		ix.away = ix.await(ctx, func() error { return ix.store.Settle(ctx) }) != nil && ix.store.Room() == nil
	}
	if n := ix.store.Setbacks(); n != ix.setbacks { // compare all again, as at the start
		ix.setbacks, ix.compared, ix.unsurveyed = n, false, true
	}
	if ix.compared || ix.away && ix.scanned {
		return nil
	}
	var known []store.File
	if !ix.away {
		var err error
		if known, err = ix.store.Files(ctx); err != nil {
			return err
		}
	}
	ix.tree.scan(ctx, known)
	ix.scanned, ix.compared = true, !ix.away
	ix.tree.checkSessions(ix.listener.Connected())
	return nil
}

// hasWork reports whether the next pass should follow at once.
func (ix *Index) hasWork() bool {
	if ix.originalsOnly || ix.starved {
		return !ix.starved && ix.tree.queue.len() > 0
	}
	return ix.tree.hasWork() || len(ix.expiry.ids) > 0
}

// lookAround looks at the files that events name, and at those of the sessions that are wanted.
func (ix *Index) lookAround(ctx context.Context) {
	if !ix.scanned {
		return
	}
	ids := map[string]bool{}
	maps.Copy(ids, ix.listener.TakeWanted())
	ix.mu.Lock()
	for _, w := range ix.inbox.waiters {
		ids[w.sessionID] = true
	}
	ix.waiting, ix.inbox.waiters = append(ix.waiting, ix.inbox.waiters...), nil
	ix.mu.Unlock()
	ix.tree.checkSessions(ids)
	if len(ids) > 0 {
		ix.tree.checkDatabases(ctx)
	}
	for _, path := range ix.tree.watches.drain() {
		ix.tree.touch(path)
	}
}

// reportUnfinished is report for a moment at which the words may be yet to index.
func (ix *Index) reportUnfinished() {
	if !ix.tree.progress().Complete {
		ix.report()
	}
}

func (ix *Index) report() {
	progress := ix.tree.progress()
	progress.Complete = progress.Complete && !ix.expiry.owed() && !ix.unsurveyed && !ix.away
	progress.DiskFull = ix.originalsOnly && !ix.away || ix.starved
	if progress != ix.progress {
		// Go's collector is driven by allocation, so it would keep a backlog's memory for minutes.
		if progress.Complete && !ix.progress.Complete && ix.hadBacklog {
			ix.arena, ix.known, ix.hadBacklog = arena{}, nil, false
			time.AfterFunc(5*time.Second, debug.FreeOSMemory)
		}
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
		ix.away = true
		return sys.Sleep(ctx, slowAfter)
	}
	slog.Error("cannot index; will try again", "error", err)
	return sys.Sleep(ctx, retryAfter)
}
