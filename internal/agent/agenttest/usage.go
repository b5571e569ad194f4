package agenttest

import (
	"fmt"

	"whowaits/internal/session"
)

// Usages puts each Usage on a line with all that its price depends on, such as
// "large {1 2 3 4} of 8, 4 for an hour, aside".
func Usages(messages []session.Message) (lines []string) {
	for _, m := range messages {
		if m.Kind != session.Usage {
			continue
		}
		line := fmt.Sprintf("%s %v of %d", m.Model, *m.Tokens, m.RequestSize)
		if m.CacheWrite1h != 0 {
			line += fmt.Sprintf(", %d for an hour", m.CacheWrite1h)
		}
		if m.Aside {
			line += ", aside"
		}
		lines = append(lines, line)
	}
	return lines
}
