package live

import (
	"cmp"
	"slices"

	"whowaits/internal/session"
)

// evidence is all that is known of one session at one moment.
type evidence struct {
	observations []session.Observation // none once the session is gone
	turn         session.Turn          // the latest in its transcript
	departed     session.Observation   // the last word of a source that saw a turn end, and left
	subagents    subagents
	looks        titleLooks
	placeholder  bool // the session is a pane's, under an id that we made up
	hasProcess   bool // some source has named its process
	abandoned    bool // the user has left it for another, as with /clear
	dismissed    bool // the user calls what the sources say stale
}

// strength ranks the sources, strongest first.
var strength = []session.Source{
	session.SourceHost, session.SourceAgent, session.SourceHerdr, session.SourceHook, session.SourceReport,
	session.SourceTranscript, session.SourceProcess, session.SourceMCP,
}

// urgency ranks what two equal sources say, such as two processes that
// resumed one session.
var urgency = []session.Status{session.Blocked, session.Working, session.Idle, session.Unknown}

func compareObservations(a, b session.Observation) int {
	return cmp.Or(
		cmp.Compare(slices.Index(strength, a.Source), slices.Index(strength, b.Source)),
		cmp.Compare(slices.Index(urgency, a.Status), slices.Index(urgency, b.Status)),
		cmp.Compare(a.At, b.At), cmp.Compare(a.Holder, b.Holder))
}

// firsthand reports whether the strongest source sees every change, and so leaves no gap.
func (ev *evidence) firsthand() bool {
	return len(ev.observations) > 0 && (ev.observations[0].Source == session.SourceHost || ev.observations[0].Source == session.SourceReport)
}

// transcript says what the transcript alone shows. It never takes a call that
// lacks a result for a wait, unless that call is a question.
func (ev *evidence) transcript() session.Observation {
	t := &ev.turn
	says := session.Observation{Source: session.SourceTranscript, Status: session.Idle, Started: t.Started}
	held := heldSince(ev.observations)
	switch {
	case !t.Running && t.Ended == 0, t.Running && len(ev.observations) == 1 && ev.observations[0].EndsUnrecorded:
		says.Status = session.Unknown
	case !t.Running && t.Outcome == session.Completed && ev.subagents.runningSince(held):
		says.Status, says.At, says.Heard = session.Working, t.Started, t.Ended
	case !t.Running:
		says.At = max(t.Ended, held)
		if t.Outcome == session.Completed {
			says.At = max(says.At, ev.subagents.ended)
		}
	case max(t.Started, t.Resumed).Add(startSlack) < held:
		says.At = held // the process that ran this turn died in it
	default:
		says.Status, says.At, says.Heard = session.Working, max(t.Started, t.Resumed), t.Started
		if i := slices.IndexFunc(t.Open, func(c session.OpenCall) bool { return c.Purpose == session.Asking }); i >= 0 {
			says.Status, says.Reason, says.At = session.Blocked, session.Question, t.Open[i].At
		}
	}
	return ev.withUnrecordedWait(says)
}

// unanswered reports whether the transcript ends in a prompt from after a moment.
func (ev *evidence) unanswered(after session.Time) bool {
	return ev.turn.Running && !ev.turn.Answered && ev.turn.Started > after
}

// hookSawEnd reports whether v is an agent's own status, and its hooks have told of a turn's end after a moment.
func (ev *evidence) hookSawEnd(v *session.Observation, after session.Time) bool {
	return v.Source == session.SourceAgent && slices.ContainsFunc(ev.observations, func(o session.Observation) bool {
		return o.Source == session.SourceHook && o.PID == v.PID && o.Ended > after
	})
}

// replaces reports whether the session is known to be held by other processes than this one.
func (ev *evidence) replaces(pid int) bool {
	return pid != 0 && slices.ContainsFunc(ev.observations, func(o session.Observation) bool { return o.PID != 0 }) &&
		!slices.ContainsFunc(ev.observations, func(o session.Observation) bool { return o.PID == pid })
}

// heldSince returns since when a session has been held, or zero if nobody knows.
func heldSince(observations []session.Observation) (since session.Time) {
	for _, o := range observations {
		if o.HeldSince != 0 {
			since = min(cmp.Or(since, o.HeldSince), o.HeldSince)
		}
	}
	return since
}

// ending is a source's record of a turn that is over.
type ending struct {
	started, at session.Time
	outcome     session.Outcome
	unsure      bool // see session.Observation
}

// gravity ranks outcomes. Where sources differ, the one that saw a failure
// saw more.
var gravity = []session.Outcome{session.Completed, session.Cancelled, session.Failed, session.RateLimited}

func (ev *evidence) endings(now session.Time) []ending {
	var all []ending
	t := &ev.turn
	if ev.firsthand() {
		t = &session.Turn{} // a late record would count an end twice
	}
	told := session.Observation{Started: t.Started, Ended: t.Ended, Outcome: t.Outcome}
	for _, o := range append(slices.Clip(ev.observations), told, ev.departed) {
		// Going quiet is no ending: it also follows a command such as /compact.
		if o.Ended != 0 && o.Outcome != "" && !isAhead(o.Ended, now) {
			all = append(all, ending{o.Started, o.Ended, o.Outcome, o.Unsure})
		}
	}
	return all
}

// endingOf returns the best record of the end of the turn that a describes.
func (ev *evidence) endingOf(a *session.Attention, now session.Time) (best ending, found bool) {
	for _, e := range ev.endings(now) {
		if e.at <= a.Floor || e.at < a.Began && e.started <= a.Floor {
			continue
		}
		graver := slices.Index(gravity, e.outcome) > slices.Index(gravity, best.outcome)
		if !found || best.unsure && !e.unsure || best.unsure == e.unsure && graver {
			best, found = e, true
		}
	}
	return best, found
}

// missedTurn returns the start of a turn that began and ended after the one that
// a describes, too quickly to be seen running. It returns zero if there is none.
func (ev *evidence) missedTurn(a *session.Attention, now session.Time) (started session.Time) {
	for _, e := range ev.endings(now) {
		if e.started > max(a.Floor, a.Closed) {
			started = max(started, e.started)
		}
	}
	return started
}
