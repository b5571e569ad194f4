package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

const (
	// The watch file's time moves each busyEvery while an agent works or waits, which is how
	// much of a span a crash can lose. Otherwise the disk is left alone for restEvery.
	busyEvery = 4 * session.Tick
	restEvery = 30 * time.Second
)

// watchWriter writes a hub's watch file, and notices sleeps.
type watchWriter struct {
	hub     *Hub
	file    watchFile
	written []byte       // the state in the file; nil if it must be written
	busy    bool         // it has a session that works or waits
	watched session.Time // the time in the file
	failing bool
}

// tick is a moment at which we were running. The zero value is none.
type tick struct {
	at     session.Time
	jumped time.Duration // session.Jumped, at that moment
}

func tickNow() tick { return tick{session.Now(), session.Jumped()} }

// run keeps the file until ctx ends.
func (k *watchWriter) run(ctx context.Context) {
	h := k.hub
	for changed := true; ; {
		h.mu.Lock()
		now := tickNow()
		h.noticeSleepLocked(now)
		h.mu.Unlock()
		k.keep(now.at, changed, false)
		wake, period := h.watchChanged, busyEvery
		if changed {
			wake, period = nil, session.Tick // a burst makes few writes
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
			changed = true
		case <-session.NextTick(period):
			changed = false
		}
	}
}

// noticeSleepLocked records a gap if much time has passed since the last tick. A clock that was set is no such time.
func (h *Hub) noticeSleepLocked(now tick) {
	last := h.lastTick
	set := (now.jumped - last.jumped).Round(time.Second) // less is the noise of reading several clocks
	if passed := now.at.Sub(last.at) - set; last.at != 0 && passed >= session.ShortestSleep {
		h.noteGapLocked(now.at.Add(-passed), now.at, session.GapAsleep)
	}
	h.lastTick = now
}

func (k *watchWriter) keep(now session.Time, changed, stopped bool) {
	var err error
	if changed || k.written == nil {
		err = k.rewrite(now, stopped)
	}
	if err == nil && now != k.watched && (k.busy || now.Sub(k.watched).Abs() >= restEvery) {
		k.watched, err = now, k.file.write(now, nil)
	}
	if err != nil {
		k.written = nil
		if !k.failing {
			slog.Warn("cannot note how far we have watched; will try again", "error", err)
		}
	}
	k.failing = err != nil
}

func (k *watchWriter) rewrite(now session.Time, stopped bool) error {
	state := k.hub.watchState()
	state.Stopped = stopped
	data, err := json.Marshal(state)
	if err != nil || bytes.Equal(data, k.written) {
		return err
	}
	k.written, k.watched = data, now
	k.busy = slices.ContainsFunc(state.Open, func(o leftOpen) bool { return isMeasured(o.Status) })
	return k.file.write(now, data)
}

// isMeasured reports whether the length of a status matters to the user.
func isMeasured(status session.Status) bool {
	return status == session.Working || status == session.Blocked
}

func (h *Hub) watchState() watchState {
	h.mu.Lock()
	now := session.Now()
	state := watchState{
		Unsaved:   session.Unwatched{Gaps: slices.Clone(h.unwatched.Gaps), Spans: slices.Clone(h.unwatched.Spans)},
		Dismissed: maps.Clone(h.dismissed), Elsewhere: maps.Clone(h.others.dismissed), Snoozed: maps.Clone(h.snoozed),
	}
	for _, e := range h.entries {
		if e.connected {
			state.Open = append(state.Open, e.asLeftOpen(now))
		} else if e.left != nil { // we may stop again before we know what became of it
			state.Open = append(state.Open, *e.left)
		}
	}
	h.mu.Unlock()
	slices.SortFunc(state.Open, func(a, b leftOpen) int { return cmp.Compare(a.ID, b.ID) })
	return state
}

func (e *entry) asLeftOpen(now session.Time) leftOpen {
	o := leftOpen{
		ID: e.id, Status: e.status, Reason: e.reason, Since: cmp.Or(e.span.start(now), e.span.watchedSince(now)),
		PID: e.reported.PID, Placeholder: e.placeholder,
	}
	if o.PID == 0 {
		for key := range e.observations {
			o.Feeds = append(o.Feeds, key.feed)
		}
		slices.Sort(o.Feeds)
	}
	return o
}

func (h *Hub) noteGapLocked(began, ended session.Time, cause session.GapCause) {
	if h.Recording && began < ended {
		h.unwatched.Gaps = append(h.unwatched.Gaps, session.Gap{Machine: h.Machine, Began: began, Ended: ended, Cause: cause})
		h.unsaved.Raise()
		h.watchChanged.Raise()
	}
}

func (h *Hub) notePartialLocked(p session.PartialSpan) {
	if h.Recording {
		h.unwatched.Spans = append(h.unwatched.Spans, p)
		h.unsaved.Raise()
		h.watchChanged.Raise()
	}
}
