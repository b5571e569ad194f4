package live

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// indexPatience is how long the sessions that were left open wait for their transcripts to
// be read. A record that comes later still corrects the outcome.
const indexPatience = 10 * time.Second

// loadWatchFile records the gap since the last run, and holds the sessions that it left
// open until resume has judged them. It returns those.
func (h *Hub) loadWatchFile() (held []leftOpen) {
	if h.WatchFile == "" {
		return nil
	}
	watched, state, err := watchFile(h.WatchFile).read()
	if err != nil {
		slog.Warn("starting without knowing when we last watched", "error", err)
	}
	if watched <= 0 {
		return nil
	}
	watched = min(watched, h.startedAt)
	if h.Recording {
		h.unwatched = state.Unsaved
	}
	cause := session.GapCrashed
	if state.Stopped {
		cause = session.GapStopped
	}
	h.noteGapLocked(watched, h.startedAt, cause)
	maps.Copy(h.dismissed, state.Dismissed)
	maps.Copy(h.snoozed, state.Snoozed)
	maps.Copy(h.others.dismissed, state.Elsewhere)
	for _, left := range state.Open {
		left.Until = min(cmp.Or(left.Until, watched), watched)
		if e := h.entryLocked(left.ID); e.left == nil {
			e.left, held = &left, append(held, left)
		}
	}
	return held
}

// resume finds out what became of the sessions that the last run left open, once the
// feeds have reported and the transcripts have been read.
func (h *Hub) resume(ctx context.Context, all []leftOpen) {
	limit := time.NewTimer(indexPatience)
	defer limit.Stop()
	alive := map[string]bool{}
	for _, left := range all {
		alive[left.ID] = left.PID != 0 && proc.Identity{PID: left.PID, AliveAt: time.UnixMilli(int64(left.Until))}.Alive()
	}
	select {
	case <-h.ready:
	case <-ctx.Done():
		return
	}
	h.recallLeft(ctx, all)
	select {
	case <-h.indexed:
	case <-limit.C:
	case <-ctx.Done():
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, left := range all {
		e := h.entries[left.ID]
		h.judgeLocked(e, alive[left.ID])
		e.left = nil
		if !e.connected {
			delete(h.dismissed, e.id)
		}
		h.refreshLocked(e, caughtUp)
	}
	h.leftOpen, h.change.header = nil, true
	h.watchChanged.Raise()
	h.publishLocked()
}

// recallLeft gives their pasts to the sessions that no feed has brought back.
func (h *Hub) recallLeft(ctx context.Context, all []leftOpen) {
	for _, left := range all {
		h.mu.Lock()
		e := h.entries[left.ID]
		recalled := e.recalled
		h.mu.Unlock()
		if recalled {
			continue
		}
		bounded, cancel := context.WithTimeout(ctx, startLimit)
		p := h.readPast(bounded, left.ID)
		cancel()
		h.mu.Lock()
		if !e.recalled && e.Attention == (session.Attention{}) {
			e.Attention, e.endedAt = p.record.Attention, p.record.EndedAt
			e.saved = e.presence()
		}
		e.recall(&p)
		h.mu.Unlock()
	}
}

// judgeLocked stores the span that the gap cut short, and ends the turn of a session that
// is gone. alive says that its process is not. It writes no entry.
func (h *Hub) judgeLocked(e *entry, alive bool) {
	left := e.left
	cut := session.PartialSpan{
		SessionID: e.id, Status: left.Status, Reason: left.Reason, Began: min(cmp.Or(left.Since, left.Until), left.Until), Ended: left.Until, Cut: true,
	}
	// A crash can come between an entry and the note of it in the watch file.
	closed := e.newest != nil && e.newest.At > cut.Began && e.newest.At < h.startedAt && e.newest.To != left.Status
	switch {
	case e.status != "" || len(e.observations) > 0: // a source has spoken of it since
		closed = closed || left.continued || e.span.continues(left)
	case e.Floor == 0 || e.endedAt != 0 || e.subordinate():
		return // the store has no record of our watching it, or has one of its end
	default:
		next := foldGone(e.state, e.evidence(), left.Until, h.startedAt)
		unheard := slices.ContainsFunc(left.Feeds, func(feed string) bool { return h.feeds[feed] == nil })
		if (alive || unheard) && (!next.turnEnded || next.Outcome == session.FoundGone) {
			return // its source may be out of order, and the turn may be running
		}
		_, dismissed := h.dismissed[e.id]
		if dismissed && next.Outcome == session.FoundGone {
			next.Outcome = session.Cancelled
		}
		if left.Placeholder {
			next.SeenAt = max(next.SeenAt, next.ResultAt)
		}
		e.Attention = next.Attention
		if next.turnEnded && next.Outcome != session.Cancelled {
			cut.Outcome, cut.ResultAt = next.Outcome, next.ResultAt
		}
	}
	if closed {
		cut.Status, cut.Reason, cut.Began = session.Unknown, "", cut.Ended
	}
	if isMeasured(cut.Status) || cut.Outcome != "" {
		h.notePartialLocked(cut)
	}
}
