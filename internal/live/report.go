package live

import (
	"slices"

	"whowaits/internal/session"
)

// reportsItself reports whether e is a session that only `whowaits report` tells of.
func (e *entry) reportsItself() bool { return session.IsReported(e.id) }

// concludeLocked takes the last words of the holders that have exited, and returns the other observations.
func (h *Hub) concludeLocked(all []session.Observation, now session.Time) []session.Observation {
	exited := func(o session.Observation) bool { return o.Exited }
	if !slices.ContainsFunc(all, exited) {
		return all
	}
	for _, o := range all {
		if o.Exited {
			e := h.entries[o.SessionID]
			e.awaited, e.departed = false, o
			e.noteDetails([]session.Observation{o})
			e.reported.Terminal = session.Terminal{}
			if !e.connected {
				h.endUnwatchedLocked(e, &o, now)
			}
			h.refreshLocked(e, caughtUp)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), exited)
}

// endUnwatchedLocked closes the turn of a session whose process ended with o as its last word, unless
// we know of that already. A result gets its entry, since o dates it.
func (h *Hub) endUnwatchedLocked(e *entry, o *session.Observation, now session.Time) {
	corrects := e.Outcome.MidTurn() && o.Ended > e.Floor
	if o.At <= e.Closed && !corrects {
		return
	}
	prev := e.state
	prev.Floor = max(prev.Floor, o.Started-1)
	if o.Running() {
		if e.left != nil && e.InTurn {
			return // resume judges it, and knows how much of its span we watched
		}
		prev.begin(o.Started, now)
	}
	e.state = foldGone(prev, &evidence{departed: *o}, o.At, now)
	h.lastEnd = max(now.Add(-h.skew), h.lastEnd+1)
	e.source, e.endedAt = o.Source, h.lastEnd
	h.bumpLocked()
	switch outcome := e.outcome(); outcome {
	case "", session.Cancelled:
	case session.FoundGone:
		h.notePartialLocked(session.PartialSpan{
			SessionID: e.id, Status: o.Status, Reason: o.Reason, Began: o.Heard, Ended: o.Heard, Cut: true, Outcome: outcome, ResultAt: e.ResultAt,
		})
	default:
		e.Watermark = max(e.Watermark+1, o.Ended)
		at := o.Ended
		if e.newest != nil {
			at = max(at, e.newest.At)
		}
		h.recordLocked(e, &session.Transition{At: at, To: session.Done, Outcome: outcome, Detail: o.LastWords})
		h.recordLocked(e, &session.Transition{At: at, From: session.Done, To: session.Gone})
	}
}
