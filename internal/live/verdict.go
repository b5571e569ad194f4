package live

import (
	"cmp"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// verdict returns the observation that the status rests on: that of the strongest
// source who knows, with its gaps closed by the others. a is what is known of
// the turns so far.
func (ev *evidence) verdict(a *session.Attention, now session.Time) session.Observation {
	if len(ev.observations) == 0 {
		return session.Observation{Status: session.Gone}
	}
	if ev.dismissed {
		return session.Observation{Status: session.Unknown}
	}
	if ev.firsthand() {
		return ev.observations[0]
	}
	var known []session.Observation
	for _, o := range append(slices.Clip(ev.observations), ev.transcript()) {
		if o.Source == session.SourceHook {
			o = ev.pastApproval(ev.closeGaps(o))
		} else if o.Source == session.SourceAgent && o.Status == session.Working {
			o = ev.pastSwitch(ev.pastStopHook(o, a), a)
		}
		if a.Closed <= now { // else the clock was set back, and dates cannot be compared
			o = unrevived(o, a)
		}
		if o.Status != session.Unknown {
			known = append(known, o)
		}
	}
	if len(known) == 0 {
		return ev.observations[0]
	}
	slices.SortStableFunc(known, compareObservations)
	v := known[0]
	for _, o := range known[1:] {
		switch {
		case v.Status == session.Blocked && o.Status == session.Blocked && v.Ask == nil:
			// Herdr sees that a dialog is open, and not what it is for.
			if v.Source == session.SourceHerdr && v.Reason == session.Dialog {
				v.Reason = o.Reason
			}
			if v.Reason == o.Reason {
				v.Ask = o.Ask
			}
		case v.Source == session.SourceHerdr && v.Status == session.Idle && o.Running() && o.Background:
			v = o // the screen shows a prompt while subagents work behind it
		}
	}
	return ev.withQuestion(v)
}

// withQuestion corrects v by a question that the agent shows while it works on, or that v misses. Only its transcript tells of that.
func (ev *evidence) withQuestion(v session.Observation) session.Observation {
	if v.Status != session.Working {
		return v
	}
	for _, c := range ev.turn.Open {
		asks := c.Purpose == session.AskingAside || c.Purpose == session.Asking && v.MissesQuestions
		if asks && c.At.Add(startSlack) >= max(v.Started, heldSince(ev.observations)) {
			v.Status, v.Reason, v.At = session.Blocked, session.Question, max(c.At, v.At)
			v.Ask = &session.Ask{ID: c.ID, Kind: session.Question, Summary: c.Summary, Options: c.Options, Action: c.Action}
			return v
		}
	}
	v.At = max(v.At, ev.turn.AsideEnded)
	if v.MissesQuestions {
		v.At = max(v.At, ev.turn.Resumed)
	}
	return v
}

// closeGaps corrects a hook by what the transcript saw later. No hook reports
// every denial, interruption or API error.
func (ev *evidence) closeGaps(o session.Observation) session.Observation {
	t := &ev.turn
	background := o.Background && !ev.subagents.abortedSince(o.Started)
	stillOpen := func(c session.OpenCall) bool {
		// A hook may call the tool by another name, and names all the asks of parallel calls.
		return o.Ask == nil || c.Summary == o.Ask.Summary ||
			c.Action != nil && c.Action.Summary != "" && strings.Contains(o.Ask.Summary+" — ", ": "+c.Action.Summary+" — ")
	}
	switch {
	case !o.Running():
	case !t.Running && t.Ended >= o.Heard && (!background || t.Outcome != session.Completed):
		return idle(o, t.Ended)
	case !t.Running && t.Ended >= o.Started && o.Background && !background:
		return idle(o, max(t.Ended, ev.subagents.ended))
	case o.Status == session.Blocked && !background && t.Resumed > o.At && !slices.ContainsFunc(t.Open, stillOpen):
		o.Status, o.Reason, o.Ask, o.At = session.Working, "", nil, t.Resumed
	}
	return o
}

// pastStopHook corrects an agent's own status by its hooks. While one waits for a reply
// the agent calls itself busy, and after the reply it still gives the date of the turn before.
func (ev *evidence) pastStopHook(o session.Observation, a *session.Attention) session.Observation {
	for _, hook := range ev.observations {
		switch {
		case hook.Source != session.SourceHook || hook.PID != o.PID:
		case hook.TakesReplies && hook.Status == session.Idle:
			return idle(o, hook.At)
		case hook.Running() && o.At < a.Closed && hook.Started >= a.Closed:
			o.At = hook.Started
		}
	}
	return o
}

// unrevived keeps a source that is late, or missed the end of a turn, from reviving it.
func unrevived(o session.Observation, a *session.Attention) session.Observation {
	switch {
	case !o.Running():
	case o.Heard == 0:
		if !a.InTurn && o.At != 0 && o.At < a.Closed {
			return idle(o, a.Closed)
		}
	case o.Source == session.SourceAgent && a.InTurn:
	case o.Heard <= a.Closed:
		return idle(o, a.Closed)
	case o.At <= a.Closed:
		o.At = o.Heard // it has been heard from since, so this is new work
	}
	return o
}

// pastSwitch corrects an agent that calls a session busy only because it is leaving it, as its hooks have already told.
func (ev *evidence) pastSwitch(o session.Observation, a *session.Attention) session.Observation {
	if ev.abandoned && !a.InTurn && ev.turn.Started <= a.Closed {
		return idle(o, a.Closed)
	}
	return o
}

func idle(o session.Observation, at session.Time) session.Observation {
	o.Status, o.Reason, o.Ask, o.At, o.Background = session.Idle, "", nil, at, false
	return o
}

// inFlux reports whether the verdict v may be about to change, with nothing
// having happened that the user would call a change.
func (ev *evidence) inFlux(prev *state, v *session.Observation) bool {
	if prev.status == "" || prev.status == session.Gone || v.Status == session.Gone || ev.dismissed {
		return false
	}
	// An agent also calls itself busy for a moment when it runs a command such as /clear.
	unprompted := v.Source == session.SourceAgent && v.Status == session.Working && !prev.InTurn && ev.turn.Started <= prev.Closed &&
		slices.ContainsFunc(ev.observations, func(o session.Observation) bool {
			return o.Source == session.SourceHook && o.Status == session.Idle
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
		slices.ContainsFunc(ev.observations, func(o session.Observation) bool { return o.Unsure })
}

// hears reports whether a source at least this strong is still there. The
// transcript always is.
func (ev *evidence) hears(source session.Source) bool {
	rank := slices.Index(strength, cmp.Or(source, session.SourceTranscript))
	return rank >= slices.Index(strength, session.SourceTranscript) ||
		len(ev.observations) > 0 && slices.Index(strength, ev.observations[0].Source) <= rank
}
