package setup

import (
	"os"

	"whowaits/internal/agent"
)

// AwayObstacle says why finished turns would not wait in away mode, with the remedy, or returns "".
func AwayObstacle(agents agent.Set, data string) string {
	for _, a := range agents {
		if _, err := os.Stat(a.Home); err != nil || a.Hooks == nil || !a.Hooks.AwaitsReplies {
			continue
		}
		if found := Inspect(a, data); found.State != Installed {
			return a.Label + "'s turns may not wait, since its hooks are " + stateWords[found.State] + ": " + found.Fix
		}
	}
	return ""
}

var stateWords = map[State]string{
	NotInstalled: "not installed", Outdated: "outdated", SwitchedOff: "switched off", Untrusted: "not trusted", Unreadable: "in a file that cannot be read",
}
