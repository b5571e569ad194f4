package ingest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	// lookEvery is how often a database that is away is tried, and a stalled pass is looked at.
	lookEvery = 100 * time.Millisecond
	// stallTime leaves an understudy time to find a turn's end while the live view waits for it.
	stallTime = 300 * time.Millisecond
	// encore is how long an understudy stays after a stall, since one seldom comes alone.
	encore = 2 * time.Second
)

// Standby keeps live status fed while a shared database is away or slow. A second index,
// the understudy, then reads the transcripts of running sessions into a throwaway store.
// None of that reaches the history, which catches up from its own offsets.
type Standby struct {
	Folder    string // for the throwaway store; it is removed after each use
	Machine   session.Machine
	Retention store.Retention
	// Read takes sessions as the understudy has read them. It must not block.
	Read func([]session.Record)
}

// StandBy arranges for outages. Call it before Run.
func (ix *Index) StandBy(s Standby) {
	ix.standby = &s
	_ = os.RemoveAll(s.Folder) // left by a crash; the next outage reports a failure
}

// sitOut waits until the store takes writes again, and reports whether to go on. A commit
// that got no answer is decided by then, so the cursors that are read next are true.
func (ix *Index) sitOut(ctx context.Context) bool {
	ix.progress.Complete = false
	ix.listener.Indexing(ix.progress)
	for {
		ix.dismissWaiters()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(lookEvery):
		}
		// A full disk is waited out in rounds, which still keep originals.
		if ix.store.Settle(ctx) == nil || ix.free != nil && ix.store.Room() != nil {
			return true
		}
	}
}

func (ix *Index) dismissWaiters() {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, w := range append(ix.waiting, ix.arrived...) {
		close(w.done)
	}
	ix.waiting, ix.arrived = nil, nil
}

// cover has an understudy run while a pass is stalled and some session is connected, until ctx ends.
func (ix *Index) cover(ctx context.Context) {
	var stop func()
	var lastStall time.Time
	for pause := lookEvery; ; {
		select {
		case <-ctx.Done():
			if stop != nil {
				stop()
			}
			return
		case <-time.After(pause):
		}
		// No pass can count as stalled before this pause is over.
		pause = stallTime
		if since := ix.busySince.Load(); since != nil {
			pause -= time.Since(*since)
		}
		if pause > 0 {
			if stop != nil && time.Since(lastStall) > encore {
				stop()
				stop = nil
			}
			continue
		}
		lastStall, pause = time.Now(), lookEvery
		if stop == nil && len(ix.listener.Connected()) > 0 {
			var err error
			if stop, err = ix.startUnderstudy(ctx); err != nil {
				slog.Warn("cannot follow transcripts while waiting for the database", "error", err)
				stop = func() {}
			}
		}
	}
}

func (ix *Index) startUnderstudy(ctx context.Context) (stop func(), err error) {
	folder := ix.standby.Folder
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return nil, err
	}
	scratch, err := store.Open(ctx, filepath.Join(folder, "scratch.db"), ix.standby.Machine)
	if err != nil {
		return nil, err
	}
	if _, err := scratch.Keep(ctx, ix.standby.Retention); err != nil {
		return nil, errors.Join(err, scratch.Close())
	}
	scratch.OnCommit(func(c store.Commit) {
		records, _ := c.Records()
		ix.standby.Read(records)
	})
	agents := make([]agent.Agent, len(ix.tree.clients))
	for i, c := range ix.tree.clients {
		agents[i] = c.Agent
	}
	understudy := New(Options{Store: scratch, Originals: scratch.Originals(), Agents: agents, Listener: unreported{ix.listener}})
	understudy.tree.queue.lowest = urgent
	for id := range ix.listener.Connected() {
		understudy.Nudge(id)
	}
	ix.setUnderstudy(understudy)

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { understudy.Run(ctx) })
	return func() {
		ix.setUnderstudy(nil)
		cancel()
		running.Wait()
		if err := errors.Join(scratch.Close(), os.RemoveAll(folder)); err != nil {
			slog.Warn("cannot remove a temporary index", "error", err)
		}
	}, nil
}

func (ix *Index) setUnderstudy(understudy *Index) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.understudy = understudy
}

// unreported is a listener that is not told of progress.
type unreported struct{ Listener }

func (unreported) Indexing(session.Progress) {}
