package cli

import (
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func TestPagesNameTheMachineOnlyAmongSeveral(t *testing.T) {
	for _, second := range []string{"laptop", "server"} {
		var out strings.Builder
		a := &app{World: World{Stdout: &out}}
		one, two := wire.Session{ID: "a", Machine: "laptop"}, wire.Session{ID: "b", Machine: second}
		a.printHistory(wire.SessionPage{Sessions: []wire.Session{one, two}})
		a.printHits(wire.SearchPage{Results: []wire.Hit{{SessionID: "a", Session: one}, {SessionID: "b", Session: two}}})
		a.printTimeline(timelinePage{TimelinePage: wire.TimelinePage{Entries: []wire.Entry{{Machine: "laptop"}, {Machine: second}}}})
		if got, want := strings.Count(out.String(), "laptop"), map[string]int{"server": 3}[second]; got != want {
			t.Errorf("the machine is named %d times, want %d, in:\n%s", got, want, &out)
		}
	}
}
