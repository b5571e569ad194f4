package export

import (
	"cmp"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// input returns a call's input as it reads best: a command, a plan, a diff, or indented JSON.
func (s *step) input() (text string, isDiff bool) {
	if s.Action == nil || s.Input == "" && len(s.Action.Edits) == 0 && s.applied() == nil {
		return body(cmp.Or(s.Input, s.Text)), false
	}
	a := *s.Action
	if made := s.applied(); made != nil {
		a.Edits = made
	}
	return body(a.WordDetail(agent.Detail(&a, s.Input), s.root)), len(a.Edits) > 0
}

// applied returns the edits as the call's result says that they were made.
func (s *step) applied() []session.FileEdit {
	if s.result == nil || s.result.Action == nil {
		return nil
	}
	return s.result.Action.Edits
}
