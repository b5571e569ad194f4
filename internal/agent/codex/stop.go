package codex

import (
	"context"
	"fmt"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// The daemon lists a turn a moment after it has called its thread active.
const (
	stopTries = 20
	stopPause = 50 * time.Millisecond
)

// Stop implements session.Stopper. It ends the turns of the session and of its subagents, and
// with them their asks. As in the terminal, a command that runs is left to finish.
func (f *socketFeed) Stop(ctx context.Context, observation session.Observation) error {
	w, id := f.watch.Load(), observation.SessionID
	return w.do(ctx, func(ctx context.Context) error {
		if err := w.catchUp(ctx, id); err != nil {
			return err
		}
		root := w.threads[id]
		if root == nil {
			return errUnloaded
		}
		root.pending.plan = nil
		// The session goes first, so that it starts no more subagents.
		if err := w.interrupt(ctx, id); err != nil {
			return err
		}
		for child, t := range w.threads {
			if t == root || t.hidden || w.threads.root(t) != root {
				continue
			}
			if err := w.interrupt(ctx, child); err != nil {
				return err
			}
		}
		return nil
	})
}

// interrupt ends the turn of one thread, if that has one.
func (w *watch) interrupt(ctx context.Context, id string) error {
	for try := 1; w.threads[id] != nil && w.threads[id].doing >= working; try++ {
		turns, err := w.call(ctx, "thread/turns/list", object{"threadId": id, "limit": 1, "itemsView": "notLoaded"})
		if err == nil {
			_, err = w.call(ctx, "turn/interrupt", object{"threadId": id, "turnId": turns.Get("data.0.id").Str})
		}
		if err == nil || unlessRefused(err) != nil {
			return err
		}
		if try == stopTries {
			return fmt.Errorf("the turn goes on: %w", err)
		}
		sys.Sleep(ctx, stopPause)
		if err := w.catchUp(ctx, id); err != nil {
			return err
		}
	}
	return nil
}
