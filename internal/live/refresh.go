package live

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"whowaits/internal/session"
)

// cause is why a session is looked at again.
type cause int

const (
	observed cause = iota // a source reported, or a wait ran out
	rebuilt               // a feed read afresh
	caughtUp              // more of the transcript was stored
	looked                // the user saw the result
)

// refreshLocked folds e's evidence, and passes the result to the timeline, the
// store and the subscribers.
func (h *Hub) refreshLocked(e *entry, why cause) {
	if h.closed {
		return
	}
	wasConnected := e.connected
	if (e.connected || len(e.observations) > 0) && e.topLevel() {
		h.foldLocked(e, why, session.Now())
	} else if e.Outcome.MidTurn() {
		e.correctLoss(e.evidence(), session.Now())
	}
	e.forgetAnswered()
	h.showLocked(e)
	if e.connected != wasConnected {
		h.bumpLocked()
	}
	h.locateLocked(e)
	h.uncompared.Raise()
	h.noteUnsavedLocked(e)
	h.retireLocked(e)
}

func (h *Hub) noteUnsavedLocked(e *entry) {
	if (e.status != "" || e.ResultAt != 0) && !e.subordinate() && e.presence() != e.saved {
		h.toSave[e] = true
		h.unsaved.Raise()
	}
}

// showLocked puts e's row in the view.
func (h *Hub) showLocked(e *entry) {
	row := e.view(h.Machine)
	if row != nil {
		h.addSteeringLocked(e, row)
		h.addLastTurnLocked(e, row)
		h.addSnoozeLocked(row)
	}
	if row != nil && row.Status == session.Blocked && e.span.status == session.Blocked {
		e.span.about.note(row, session.Now())
	}
	if !reflect.DeepEqual(row, e.row) {
		if row == nil {
			h.change.Removed = append(h.change.Removed, e.id)
		} else {
			h.change.Rows = append(h.change.Rows, row)
			h.describeLocked(e, row)
		}
		was, _ := e.row.heldIn()
		e.row = row
		h.stamp.Add(1)
		if is, _ := row.heldIn(); is != was && h.Moved != nil {
			h.Moved(was)
			h.Moved(is)
		}
	}
}

func (h *Hub) foldLocked(e *entry, why cause, now session.Time) {
	ev := e.evidence()
	if !e.connected {
		e.connect(ev, now, why != observed && e.rebuiltAt != 0)
	}
	was, wasPID := e.span, e.reported.PID
	e.noteDetails(ev.observations)
	e.dismissed = h.reviewDismissalLocked(e, ev)
	ev.dismissed, ev.hasProcess = e.dismissed, e.reported.PID != 0
	next := fold(e.state, ev, now, why != rebuilt)
	// A transcript may tell, late, of what happened before a rebuild.
	unwatched := why == rebuilt || why == caughtUp && next.dated != 0 && next.dated <= e.rebuiltAt
	if next.turnEnded && e.reportsItself() && next.status == session.Done {
		unwatched = false // a report dates its own result
	}
	if why == looked {
		next.dated = 0
	}
	if hosted, ok := e.hosted(); ok {
		next.Watermark = max(next.Watermark, hosted.Watermark)
	} else if next.turnEnded && !unwatched && next.source != session.SourceHost {
		next.Watermark = max(now, cmp.Or(next.Watermark, e.record.StartedAt)+1)
	}
	e.state = next
	h.scheduleLocked(e, now)
	if next.holdUntil != 0 {
		return
	}

	e.asks.follow(&e.state, now)
	if unwatched {
		if len(h.awaited) > 0 && (e.newest == nil || e.newest.At < h.startedAt) {
			e.span = span{} // it rests on the feeds that happened to report first
		}
		e.span.rebuild(&e.state, e.newest, now)
	} else {
		if e.turnEnded && e.status == session.Gone && !e.outcome().MidTurn() && (e.Unseen() || e.rested) {
			// A headless run exits as it finishes. The record should show both.
			over := e.state
			over.status, e.turnEnded = session.Idle, false
			if e.Unseen() {
				over.status, over.dated = session.Done, e.ResultAt
			}
			h.moveLocked(e, &over, now)
		}
		h.moveLocked(e, &e.state, now)
	}
	e.connected = e.status != session.Gone
	if !e.connected {
		h.lastEnd = max(now.Add(-h.skew), h.lastEnd+1)
		e.endedAt, e.rebuiltAt, e.span, e.dismissed = h.lastEnd, 0, span{}, false
		delete(h.dismissed, e.id)
	}
	if e.span.status != was.status || e.span.since != was.since || e.reported.PID != wasPID {
		h.watchChanged.Raise()
	}
}

func (h *Hub) moveLocked(e *entry, to *state, now session.Time) {
	var floor session.Time
	if e.newest != nil {
		floor = e.newest.At
	}
	if e.left != nil && e.span.continues(e.left) {
		e.left.continued = true
	}
	watched := e.span.watchedSince(now)
	entry := e.span.move(to, now, floor)
	if entry == nil {
		return
	}
	h.recordLocked(e, entry)
	if watched != 0 && watched <= entry.At {
		h.notePartialLocked(session.PartialSpan{SessionID: e.id, Status: entry.From, Reason: entry.PrevAbout.Reason, Began: watched, Ended: entry.At})
	}
}

// connect prepares e for the first fold of a new stretch of being connected.
// found says that it was running before we looked, not launched as we watched.
func (e *entry) connect(ev *evidence, now session.Time, found bool) {
	e.connectedAt, e.pane, e.reported.Workspace, e.source = now, "", "", ""
	if e.Outcome.MidTurn() {
		if !ev.replaces(cmp.Or(e.reported.PID, e.record.PID)) {
			e.Closed = e.Floor // it is back, and its source may tell of the very turn that seemed lost
		}
		e.SeenAt = max(e.SeenAt, e.ResultAt)
		e.ResultAt, e.Outcome = e.Floor, ""
	}
	stillOurs := found && e.endedAt == 0 && e.Floor != 0
	e.endedAt = 0
	if stillOurs {
		return // we watched it until we stopped, so what it has finished since is news
	}
	if !found {
		e.SeenAt = max(e.SeenAt, e.ResultAt)
	}
	// Turns that ended before now are history, except the one that is running.
	e.InTurn, e.Floor = false, now
	if ev.firsthand() && ev.observations[0].HeldSince != 0 {
		e.Floor = max(min(ev.observations[0].HeldSince, now)-1, e.Closed) // its first turn may be over already
	} else if v := ev.verdict(&e.Attention, now); v.Running() && v.At != 0 {
		e.Floor = max(min(v.At, now)-1, e.Closed)
	} else if !found && slices.ContainsFunc(ev.observations, func(o session.Observation) bool { return o.ShowsLate && o.HeldSince != 0 }) {
		e.Floor = max(min(heldSince(ev.observations), now)-1, e.Closed)
	}
}

// scheduleLocked arranges the fold that ends e's wait for a record.
func (h *Hub) scheduleLocked(e *entry, now session.Time) {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
	if e.holdUntil == 0 {
		return
	}
	// The wall clock may be set back meanwhile, so the timer itself ends the wait.
	var timer *time.Timer
	timer = time.AfterFunc(min(e.holdUntil.Sub(now), idleGrace), func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if e.timer == timer {
			e.holdUntil = 1
			h.refreshLocked(e, observed)
			h.publishLocked()
		}
	})
	e.timer = timer
}

// retireLocked drops e if nothing shows it, holds it or has yet to store it.
func (h *Hub) retireLocked(e *entry) {
	if e.row == nil && !e.connected && len(e.observations) == 0 && !e.awaited && e.left == nil && !h.toSave[e] && h.entries[e.id] == e {
		delete(h.entries, e.id)
	}
}
