package live

import (
	"cmp"
	"time"

	"whowaits/internal/session"
)

const (
	// An agent may say that it is idle, or exit, just before its transcript says
	// how the turn ended. The status waits this long for that record.
	idleGrace = 800 * time.Millisecond
	exitGrace = 300 * time.Millisecond
	// startSlack is how inexact a process's start time may be.
	startSlack = 1500 * time.Millisecond
)

// state is what fold makes of a session.
type state struct {
	session.Attention
	status session.Status // empty before the first fold
	reason session.Reason
	source session.Source
	ask    *session.Ask // what a source says is being asked
	// dated is the source's own date for status; zero if it gave none.
	dated session.Time
	// holdUntil, unless zero, is when the wait for a turn's end runs out. The
	// caller must fold again then.
	holdUntil session.Time
	// turnEnded is set by the one fold that closes a turn.
	turnEnded bool
	// rested says that the turn's source has called it over, and that only its record is awaited.
	rested bool
}

// fold returns the state that follows prev, given the evidence at now. It is
// the only place where a status is decided, and it is pure. With patient
// unset, it never waits for a record.
func fold(prev state, ev *evidence, now session.Time, patient bool) state {
	next := prev
	next.holdUntil, next.turnEnded = 0, false
	v := ev.verdict(&prev.Attention, now)
	v.At = min(v.At, now)
	next.rested = prev.rested && v.Status == session.Gone
	if prev.InTurn || v.Running() {
		next.rewind(now)
	}

	// wait keeps the status as it was for a while, and reports whether that time is still running.
	wait := func(grace time.Duration) bool {
		prev.holdUntil, prev.turnEnded = cmp.Or(prev.holdUntil, now.Add(grace)), false
		return patient && now < prev.holdUntil
	}
	if ev.inFlux(&prev, &v) && wait(idleGrace) {
		return prev
	}

	switch {
	case v.Running() && !prev.InTurn:
		next.begin(v.At, now)
	case v.Status == session.Idle || v.Status == session.Gone:
		if started := ev.missedTurn(&next.Attention, now); !prev.InTurn && started != 0 {
			// An idle source that dates from before the turn may be about to report it,
			// and to say that it goes on.
			if v.Status == session.Idle && v.At < started && prev.status != "" && wait(idleGrace) {
				return prev
			}
			next.begin(min(started, now), now)
		}
		end, found := ev.endingOf(&next.Attention, now)
		if next.InTurn && (!found || ev.doubts(end, next.Floor)) && ev.expectsMore(&v) && wait(graceAfter(v.Status)) {
			prev.rested = next.rested || v.Status == session.Idle && !ev.mayBeDying(&v)
			return prev
		}
		if next.InTurn && !found {
			end, found = ev.unrecordedEnd(&next, &v, now, patient)
		}
		end.at = min(end.at, now)
		next.finish(cmp.Or(max(v.At, end.at), now))
		if found {
			next.record(end)
		}
		next.doubtLoss(ev)
		next.followPane(&v, now)
	}

	next.status, next.reason, next.source, next.dated = v.Status, v.Reason, cmp.Or(v.Source, prev.source), v.At
	next.ask = v.Ask
	if v.Status == session.Idle && next.Unseen() {
		next.status, next.dated = session.Done, next.doneSince(ev, &v)
	}
	return next
}

// doneSince dates a result that the verdict v has found idle.
func (s *state) doneSince(ev *evidence, v *session.Observation) session.Time {
	if s.Outcome != "" && ev.hookSawEnd(v, s.Floor) {
		return s.ResultAt // the agent goes idle only as the hook ends, which in away mode may be hours later
	}
	return max(v.At, s.resultDate())
}

func graceAfter(status session.Status) time.Duration {
	if status == session.Gone {
		return exitGrace
	}
	return idleGrace
}

// expectsMore reports whether it is worth waiting to learn how a turn ended that v calls over.
// A placeholder has no transcript to wait for, and a record can follow an unseen result.
func (ev *evidence) expectsMore(v *session.Observation) bool {
	return !ev.placeholder && (!v.Unseen || ev.mayBeDying(v))
}

// mayBeDying reports whether v is Herdr's, which may call an agent idle or done as its process dies.
func (ev *evidence) mayBeDying(v *session.Observation) bool {
	return v.Source == session.SourceHerdr && ev.hasProcess
}

// unrecordedEnd returns how a turn has ended that the verdict v calls over, and no record does.
// watched says that v was reached as we looked on.
func (ev *evidence) unrecordedEnd(s *state, v *session.Observation, now session.Time, watched bool) (end ending, found bool) {
	switch {
	case v.Source == session.SourceAgent && ev.unanswered(s.Floor):
		// Cancelling before the first token leaves only the prompt behind.
		return ending{at: cmp.Or(v.At, now), outcome: session.Cancelled}, true
	case v.Status != session.Gone || !watched:
		return ending{}, false
	case ev.abandoned || ev.dismissed || s.rested && ev.unanswered(s.Floor):
		return ending{at: now, outcome: session.Cancelled}, true
	case s.rested:
		return ending{}, false
	default:
		return ending{at: now, outcome: session.Vanished}, true
	}
}

// doubtLoss keeps a loss out of the live view if it rests on a screen alone, which does
// not tell a kill from an interrupt and a quick exit.
func (s *state) doubtLoss(ev *evidence) {
	if s.Outcome == session.Vanished && s.source == session.SourceHerdr && !ev.hasProcess && !ev.turn.Running {
		s.SeenAt = max(s.SeenAt, s.ResultAt)
	}
}

// foldGone is fold for a session that was connected when a gap began, and is gone at its end.
func foldGone(prev state, ev *evidence, began, ended session.Time) state {
	// A prompt alone proves no turn: cancelling before the first token leaves just that.
	if t := &ev.turn; !prev.InTurn && t.Running && t.Answered && t.Started > began {
		prev.begin(t.Started, ended)
	}
	next := fold(prev, ev, ended, false)
	if next.turnEnded && next.ResultAt <= next.Floor {
		next.record(ending{at: ended, outcome: session.FoundGone})
	}
	return next
}

// correctLoss takes a late record of a turn that seemed to have died with its session.
func (s *state) correctLoss(ev *evidence, now session.Time) {
	end, found := ev.endingOf(&s.Attention, now)
	if !found {
		return
	}
	if s.Unseen() {
		s.ResultAt = max(min(end.at, s.ResultAt), s.SeenAt+1)
	}
	s.Outcome = end.outcome
}

// resultDate returns when the result came, or zero if no record says: ResultAt
// may then be only when we first saw it.
func (s *state) resultDate() session.Time {
	if s.Outcome == "" {
		return 0
	}
	return s.ResultAt
}

// begin opens a turn that started at the given time, which may be unknown.
func (s *state) begin(at, now session.Time) {
	s.InTurn, s.Began, s.Floor = true, at, max(s.Floor, s.Closed)
	// Whoever starts a turn has seen the last one, unless this is that same turn,
	// reported late.
	if cmp.Or(at, now) >= s.ResultAt {
		s.SeenAt = max(s.SeenAt, s.ResultAt)
	}
}

// finish closes the running turn, if there is one.
func (s *state) finish(at session.Time) {
	if s.InTurn {
		s.InTurn, s.turnEnded, s.Closed = false, true, max(at, s.Began)
	}
}

// record notes how the latest turn ended. A later word on the same turn may
// correct the outcome, but never makes the result unseen again.
func (s *state) record(end ending) {
	if s.ResultAt <= s.Floor {
		s.ResultAt = max(s.Closed, end.at, s.SeenAt+1)
		s.Closed = s.ResultAt
	}
	s.Outcome = end.outcome
}

// followPane takes Herdr's word on whether a result is unseen, where no record
// says that there is one. Herdr calls a turn that ends in the active tab idle even
// with nobody attached, so that alone does not clear a recorded result.
func (s *state) followPane(v *session.Observation, now session.Time) {
	switch {
	case v.Unseen && s.ResultAt <= s.Floor:
		s.ResultAt, s.Outcome = max(cmp.Or(v.At, now), s.Floor+1, s.SeenAt+1), ""
		s.Closed = max(s.Closed, s.ResultAt)
	case s.Outcome == "" && !v.Unseen && (v.Source == session.SourceHerdr || v.Status == session.Gone):
		s.SeenAt, s.Floor = max(s.SeenAt, s.ResultAt), max(s.Floor, s.ResultAt)
	}
}

// outcome returns how the latest turn ended, if it has and a record says so.
func (s *state) outcome() session.Outcome {
	if s.InTurn || s.ResultAt <= s.Floor && !s.Unseen() {
		return ""
	}
	return s.Outcome
}
