package live

import (
	"cmp"
	"time"

	"whowaits/internal/session"
)

// span is the stretch of one status that a session is in.
type span struct {
	status session.Status // empty if no span is open
	since  session.Time   // zero if unknown
	found  session.Time   // when a rebuild found it
	about  subjects       // of a wait
	jumped time.Duration  // session.Jumped, when since was set
}

func openSpan(status session.Status, since session.Time) span {
	return span{status: status, since: since, jumped: session.Jumped()}
}

// start returns when s began. It is zero if that is unknown, or if the clock has
// been set since, so that no duration can be taken from it.
func (s *span) start(now session.Time) session.Time {
	return s.trusted(s.since, now)
}

// watchedSince returns since when work or a wait has lasted at least, if its start is unknown. Otherwise it is zero.
func (s *span) watchedSince(now session.Time) session.Time {
	if s.since != 0 || !isMeasured(s.status) {
		return 0
	}
	return s.trusted(s.found, now)
}

func (s *span) trusted(at, now session.Time) session.Time {
	if isAhead(at, now) || (session.Jumped()-s.jumped).Abs() > session.JumpSlack {
		return 0
	}
	return at
}

// continues reports whether s is the span that was open when a gap began.
func (s *span) continues(left *leftOpen) bool {
	return s.status == left.Status && s.since != 0 && s.since <= left.Until
}

// move follows a change that we saw happen. It returns the timeline entry for
// it, less the session's details, or nil if there is none to write.
func (s *span) move(to *state, now, floor session.Time) *session.Transition {
	switch {
	case to.status == s.status:
		s.noteNewAsk(to)
		return nil
	case s.status == "" && (to.status == session.Unknown || to.status == session.Gone):
		return nil // nothing was known, and nothing is
	}
	// floor keeps a session's entries in order across a resume.
	if isAhead(floor, now) {
		floor = 0
	}
	since := s.start(now)
	at := max(cmp.Or(to.dated, now), since, floor)
	entry := &session.Transition{At: at, From: s.status, To: to.status, Reason: to.reason}
	if s.status == session.Blocked {
		entry.PrevAbout = s.about.dominant(at)
	}
	if since != 0 {
		entry.PrevMS = new(int64(at - since))
	}
	if to.turnEnded || to.status == session.Done {
		entry.Outcome = to.outcome()
	}
	*s = openSpan(to.status, at)
	if to.status == session.Gone {
		*s = span{}
	}
	return entry
}

// rebuild points s at a status that was reached while nobody watched. It writes
// no entry. newest is the session's newest entry, or nil.
func (s *span) rebuild(to *state, newest *session.Transition, now session.Time) {
	switch {
	case to.status == s.status:
	case to.status == session.Gone:
		*s = span{}
	case (s.status == "" || s.status == session.Unknown) && newest != nil && newest.To == to.status:
		*s = openSpan(to.status, newest.At)
	case to.status == session.Unknown && s.status == "":
	default:
		*s = openSpan(to.status, to.dated)
	}
	s.since, s.found = cmp.Or(s.since, to.dated), cmp.Or(s.found, now)
	s.noteNewAsk(to)
}

// noteNewAsk restarts a wait that the source dates later: it is a new ask, or a
// new result. A later date never shortens work, which agents restamp in mid-turn.
func (s *span) noteNewAsk(to *state) {
	if (s.status == session.Blocked || s.status == session.Done) && to.dated > s.since {
		*s = openSpan(s.status, to.dated)
	}
}
