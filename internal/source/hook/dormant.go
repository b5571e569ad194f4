package hook

import (
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// WithoutDormant has f leave out the processes that hooks.Dormant names. No hook
// says that a process has become so, and what it last said would stand for good.
func (f *Feed) WithoutDormant(hooks *agent.Hooks) *Feed {
	if read := f.Read; hooks.Dormant != nil {
		f.Read = func() ([]session.Observation, error) {
			all, err := read()
			return slices.DeleteFunc(all, func(o session.Observation) bool { return hooks.Dormant(o.PID) }), err
		}
	}
	return f
}
