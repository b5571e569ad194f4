//go:build unix

package daemon

import (
	"slices"
	"testing"

	"whowaits/internal/server/wire"
)

// newMember returns a machine that will share the database at url, once it is started.
func newMember(t *testing.T, name, url string) *rig {
	t.Helper()
	r := newRig(t)
	r.vars["WHOWAITS_MACHINE"], r.vars["WHOWAITS_DB"] = name, url
	return r
}

func (r *rig) awaitMachine(name string, reachable bool) {
	r.T.Helper()
	r.eventually("the shared view has "+name, func() bool {
		fleet := r.live().Fleet
		return fleet != nil && slices.ContainsFunc(fleet.Machines, func(m wire.Machine) bool { return m.Name == name && m.Reachable == reachable })
	})
}
