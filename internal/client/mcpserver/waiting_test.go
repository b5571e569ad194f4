package mcpserver

import (
	"testing"

	"whowaits/internal/server/wire"
)

func TestACountSaysWhomItCannotInclude(t *testing.T) {
	for want, fleet := range map[string]*wire.Fleet{
		"": {Machines: []wire.Machine{{Name: "laptop", Reachable: true}}},
		"More may be waiting: build, gpu are unreachable.\n": {Machines: []wire.Machine{{Name: "build"}, {Name: "gpu"}}},
	} {
		if got := caveat(fleet); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
