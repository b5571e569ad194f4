package live

import "whowaits/internal/session"

// subagents is what the transcripts of a session's subagents show.
type subagents struct {
	running map[string]session.Turn // by id
	ended   session.Time            // when the last one to end did
	outcome session.Outcome         // and how
	commits int                     // how often one has been noted
}

func (s *subagents) note(r *session.Record) {
	s.commits++
	if r.Turn.Running {
		if s.running == nil {
			s.running = map[string]session.Turn{}
		}
		s.running[r.ID] = r.Turn
		return
	}
	delete(s.running, r.ID)
	if r.Turn.Ended >= s.ended {
		s.ended, s.outcome = r.Turn.Ended, r.Turn.Outcome
	}
}

// runningSince reports whether one that began after a moment is still at work.
// An older one was left behind by a process that died.
func (s *subagents) runningSince(at session.Time) bool {
	for _, turn := range s.running {
		if turn.Started.Add(startSlack) >= at {
			return true
		}
	}
	return false
}

// abortedSince reports whether all that began after a moment are over, the last
// in a way that no hook reports.
func (s *subagents) abortedSince(at session.Time) bool {
	return s.ended > at && s.outcome != session.Completed && !s.runningSince(at)
}
