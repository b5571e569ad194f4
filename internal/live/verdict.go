package live

import (
	"cmp"
	"slices"

	"whowaits/internal/session"
)

// verdict returns the observation that the status rests on: that of the strongest
// source who knows, with its gaps closed by the others. a is what is known of
// the turns so far.
func (ev *evidence) verdict(a *session.Attention, now session.Time) session.Observation {
	if len(ev.observations) == 0 {
		return session.Observation{Status: session.Gone}
	}
	if ev.observations[0].Source == session.SourceHost {
		return ev.observations[0] // it leaves no gap
	}
	var known []session.Observation
	for _, w := range append(slices.Clip(ev.observations), ev.transcript()) {
		if w.Source == session.SourceHook {
			w = ev.closeGaps(w)
		}
		if a.Closed <= now { // else the clock was set back, and dates cannot be compared
			w = unrevived(w, a)
		}
		if w.Status != session.Unknown {
			known = append(known, w)
		}
	}
	if len(known) == 0 {
		return ev.observations[0]
	}
	slices.SortStableFunc(known, compareObservations)
	v := known[0]
	for _, w := range known[1:] {
		switch {
		case v.Status == session.Blocked && w.Status == session.Blocked && v.Ask == nil:
			// Herdr sees that a dialog is open, and not what it is for.
			if v.Source == session.SourceHerdr && v.Reason == session.Dialog {
				v.Reason = w.Reason
			}
			if v.Reason == w.Reason {
				v.Ask = w.Ask
			}
		case v.Source == session.SourceHerdr && v.Status == session.Idle && w.Running() && w.Background:
			v = w // the screen shows a prompt while subagents work behind it
		}
	}
	return v
}

// closeGaps corrects a hook by what the transcript saw later. No hook reports
// every denial, interruption or API error.
func (ev *evidence) closeGaps(w session.Observation) session.Observation {
	t := &ev.turn
	background := w.Background && !ev.subagents.abortedSince(w.Started)
	stillOpen := func(c session.OpenCall) bool { return w.Ask == nil || c.Summary == w.Ask.Summary }
	switch {
	case !w.Running():
	case !t.Running && t.Ended >= w.Heard && (!background || t.Outcome != session.Completed):
		return idle(w, t.Ended)
	case !t.Running && t.Ended >= w.Started && w.Background && !background:
		return idle(w, max(t.Ended, ev.subagents.ended))
	case w.Status == session.Blocked && !background && t.Resumed > w.At && !slices.ContainsFunc(t.Open, stillOpen):
		w.Status, w.Reason, w.Ask, w.At = session.Working, "", nil, t.Resumed
	}
	return w
}

// unrevived keeps a source that is late, or missed the end of a turn, from reviving it.
func unrevived(w session.Observation, a *session.Attention) session.Observation {
	switch {
	case !w.Running():
	case w.Heard == 0:
		if !a.InTurn && w.At != 0 && w.At < a.Closed {
			return idle(w, a.Closed)
		}
	case w.Source == session.SourceAgent && a.InTurn:
	case w.Heard <= a.Closed:
		return idle(w, a.Closed)
	case w.At <= a.Closed:
		w.At = w.Heard // it has been heard from since, so this is new work
	}
	return w
}

func idle(w session.Observation, at session.Time) session.Observation {
	w.Status, w.Reason, w.Ask, w.At, w.Background = session.Idle, "", nil, at, false
	return w
}

// inFlux reports whether the verdict v may be about to change, with nothing
// having happened that the user would call a change.
func (ev *evidence) inFlux(prev *state, v *session.Observation) bool {
	if prev.status == "" || prev.status == session.Gone || v.Status == session.Gone {
		return false
	}
	// An agent also calls itself busy for a moment when it runs a command such as /clear.
	unprompted := v.Source == session.SourceAgent && v.Status == session.Working && !prev.InTurn && ev.turn.Started <= prev.Closed &&
		slices.ContainsFunc(ev.observations, func(w session.Observation) bool {
			return w.Source == session.SourceHook && w.Status == session.Idle
		})
	// The sources of a process that ends fall silent one by one, and what the
	// weaker ones last said may be out of date.
	return unprompted || !ev.hears(prev.source)
}

// doubts reports whether a turn that began after floor may not be over as end says.
// An agent goes on by itself to read what a subagent has just reported.
func (ev *evidence) doubts(end ending, floor session.Time) bool {
	if end.outcome != session.Completed || ev.hears(session.SourceHost) {
		return end.unsure
	}
	return end.unsure || ev.subagents.ended > floor || ev.subagents.runningSince(floor) ||
		slices.ContainsFunc(ev.observations, func(w session.Observation) bool { return w.Unsure })
}

// hears reports whether a source at least this strong is still there. The
// transcript always is.
func (ev *evidence) hears(source session.Source) bool {
	rank := slices.Index(strength, cmp.Or(source, session.SourceTranscript))
	return rank >= slices.Index(strength, session.SourceTranscript) ||
		len(ev.observations) > 0 && slices.Index(strength, ev.observations[0].Source) <= rank
}
