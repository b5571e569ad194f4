package live

import (
	"time"

	"whowaits/internal/session"
)

// subjects follows what one wait is about. Asks can queue, and a late transcript can
// name the wrong call for a moment, so the wait goes to the ask that showed longest.
type subjects struct {
	shown, longest session.Subject
	shownAt        session.Time
	longestFor     time.Duration
}

// Subject returns what a blocked row shows its wait to be about.
func (r *Row) Subject() session.Subject {
	about := session.Subject{Reason: r.Reason}
	if r.Ask != nil {
		about.Summary = r.Ask.Summary
		if a := r.Ask.Action; a != nil {
			about.Tool, about.Command = a.Tool, session.Excerpt(a.Command, session.SummaryLength)
		}
	}
	return about
}

// note takes what a blocked row shows. One whose answer is on its way shows no ask.
func (s *subjects) note(row *Row, now session.Time) {
	next := row.Subject()
	if next == s.shown || next.Summary == "" && s.shown.Summary != "" {
		return
	}
	if lasted := now.Sub(s.shownAt); s.shown.Summary != "" && lasted >= s.longestFor {
		s.longest, s.longestFor = s.shown, lasted
	}
	s.shown, s.shownAt = next, now
}

// dominant returns what the wait was about, if it ends now.
func (s *subjects) dominant(now session.Time) session.Subject {
	if s.longestFor > max(now.Sub(s.shownAt), 0) {
		return s.longest
	}
	return s.shown
}
