package client

import (
	"strings"

	"whowaits/internal/server/wire"
)

// OutOfSight says whose agents a live view cannot know of, as in "gpu is unreachable".
// It returns "" if there are none. fleet may be nil.
func OutOfSight(fleet *wire.Fleet) string {
	if fleet == nil {
		return ""
	}
	if fleet.Outage != "" {
		return "other machines cannot be seen without the database"
	}
	var away []string
	for _, m := range fleet.Machines {
		if !m.Reachable {
			away = append(away, m.Name)
		}
	}
	switch len(away) {
	case 0:
		return ""
	case 1:
		return away[0] + " is unreachable"
	default:
		return strings.Join(away, ", ") + " are unreachable"
	}
}

// MidTurn words the end of a session whose turn was still running.
func MidTurn(unwatched bool) string {
	if unwatched {
		return "ended in mid-turn, gone when watching resumed"
	}
	return "ended in mid-turn"
}
