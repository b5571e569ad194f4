package live

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"whowaits/internal/session"
)

const (
	saveDelay  = 250 * time.Millisecond // gathers a burst into one write
	retryDelay = 5 * time.Second
	tidyEvery  = time.Minute
	pruneEvery = time.Hour
	// maxUnsaved bounds the entries held for a store that keeps failing.
	maxUnsaved = 50_000
)

// Run stores changes and sheds what is old, until ctx ends. It then ends every
// subscription and stores what is left. Stopping is no event of any session, so
// it writes no entry.
func (h *Hub) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	writer := &watchWriter{hub: h, file: watchFile(h.WatchFile)}
	if h.WatchFile != "" {
		tasks.Go(func() { writer.run(ctx) })
	}
	if h.SharedEdits != nil {
		tasks.Go(func() { h.compareEdits(ctx) })
	}
	if left := h.leftOpen; len(left) > 0 {
		tasks.Go(func() { h.resume(ctx, left) })
	}
	defer func() {
		stoppedAt := session.Now()
		tasks.Wait()
		h.stop(context.WithoutCancel(ctx))
		if h.WatchFile != "" {
			writer.keep(stoppedAt, true, true)
		}
	}()
	tidy, prune := time.NewTicker(tidyEvery), time.NewTimer(session.ClockDoubt)
	defer tidy.Stop()
	defer prune.Stop()
	began := time.Now()
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.unsaved:
			if due == nil {
				due = time.After(saveDelay)
			}
		case <-due:
			due = nil
			if err := h.Flush(ctx); err != nil && ctx.Err() == nil {
				if !errors.Is(err, session.ErrNoDatabase) { // the store tells of that once
					slog.Warn("cannot store live changes; will try again", "error", err)
				}
				due = time.After(retryDelay)
			}
		case <-tidy.C:
			h.tidy()
		case <-prune.C:
			prune.Reset(pruneEvery)
			if err := h.prune(ctx, time.Since(began)); err != nil && ctx.Err() == nil && !errors.Is(err, session.ErrNoDatabase) {
				slog.Warn("cannot prune the timeline", "error", err)
			}
		}
	}
}

func (h *Hub) stop(ctx context.Context) {
	h.mu.Lock()
	h.closed, h.lastTick = true, tick{}
	for sub := range h.subscribers {
		h.dropLocked(sub)
	}
	h.mu.Unlock()
	if err := h.Flush(ctx); err != nil {
		slog.Error("the last live changes are lost", "error", err)
	}
}

// tidy sheds old entries from the ring, the oldest of too many unseen results, and the
// dates that the clock has left behind.
func (h *Hub) tidy() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shedLocked()
	maps.DeleteFunc(h.others.dismissed, func(_ string, at session.Time) bool { return session.Surely().Sub(at) > dismissalAge })
	var exited []*entry
	for _, e := range h.entries {
		if e.row != nil && (e.row.Since != e.span.start(session.Now()) || e.row.WatchedSince != 0) {
			h.showLocked(e) // the clock has jumped
		}
		if !e.connected && e.Unseen() {
			exited = append(exited, e)
		}
	}
	slices.SortFunc(exited, func(a, b *entry) int { return cmp.Compare(b.ResultAt, a.ResultAt) })
	for _, e := range exited[min(len(exited), maxExited):] {
		e.SeenAt = e.ResultAt
		h.refreshLocked(e, looked)
	}
	h.publishLocked()
}

// Flush returns once all that the hub has shown so far is stored.
func (h *Hub) Flush(ctx context.Context) error {
	h.saving.Lock()
	defer h.saving.Unlock()
	// A placeholder is merged only once all that was said of it is in the store.
	h.mu.Lock()
	merges := slices.Clone(h.toMerge)
	h.mu.Unlock()
	if err := errors.Join(h.savePresence(ctx), h.saveTimeline(ctx)); err != nil {
		return err
	}
	if err := h.saveUnwatched(ctx); err != nil {
		return err
	}
	for _, next := range merges {
		if err := h.Store.MergePlaceholder(ctx, next); err != nil {
			return err
		}
		h.mu.Lock()
		h.toMerge = h.toMerge[1:]
		h.bumpLocked()
		h.publishLocked()
		h.mu.Unlock()
	}
	return nil
}

func (h *Hub) savePresence(ctx context.Context) error {
	h.mu.Lock()
	var entries []*entry
	var all []session.Presence
	for e := range h.toSave {
		entries, all = append(entries, e), append(all, e.presence())
	}
	h.mu.Unlock()
	if len(all) == 0 {
		return nil
	}
	if err := h.Store.SavePresence(ctx, all); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, e := range entries {
		e.saved = all[i]
		if e.saved == e.presence() {
			delete(h.toSave, e)
			h.retireLocked(e)
		} else {
			h.unsaved.Raise()
		}
	}
	return nil
}

func (h *Hub) saveTimeline(ctx context.Context) error {
	h.mu.Lock()
	h.toAppend = h.toAppend[max(len(h.toAppend)-maxUnsaved, 0):]
	entries := make([]session.Transition, len(h.toAppend))
	for i, entry := range h.toAppend {
		entries[i] = *entry
	}
	if h.lastTick.at != 0 { // an entry can come before the first tick after a sleep
		h.noticeSleepLocked(tickNow())
	}
	sleeps := slices.DeleteFunc(slices.Clone(h.unwatched.Gaps), func(g session.Gap) bool { return g.Cause != session.GapAsleep })
	h.mu.Unlock()
	if len(entries) == 0 {
		return nil
	}
	// The store leaves the sleeps that it knows out of the spans that these entries end.
	if len(sleeps) > 0 {
		if err := h.Store.AddUnwatched(ctx, session.Unwatched{Gaps: sleeps}); err != nil {
			return err
		}
	}
	if err := h.Store.AppendTimeline(ctx, entries); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.toAppend = slices.Delete(h.toAppend, 0, len(entries))
	return nil
}

// saveUnwatched must follow savePresence, since the store drops a span whose session it lacks.
func (h *Hub) saveUnwatched(ctx context.Context) error {
	h.mu.Lock()
	u := session.Unwatched{Gaps: slices.Clone(h.unwatched.Gaps), Spans: slices.Clone(h.unwatched.Spans)}
	h.mu.Unlock()
	if len(u.Gaps)+len(u.Spans) == 0 {
		return nil
	}
	if err := h.Store.AddUnwatched(ctx, u); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unwatched = session.Unwatched{Gaps: h.unwatched.Gaps[len(u.Gaps):], Spans: h.unwatched.Spans[len(u.Spans):]}
	h.watchChanged.Raise()
	return nil
}
