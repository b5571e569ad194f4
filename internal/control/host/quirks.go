package host

import (
	"time"

	"whowaits/internal/session"
)

// defaultEnviron has the variables that an agent gets unless the daemon has its own.
var defaultEnviron = map[string][]string{
	// codex-acp ignores the approval settings of Codex, and in the mode that it would
	// start in, a model grants permissions in the user's stead. This mode is the narrowest.
	"codex": {"INITIAL_AGENT_MODE=read-only"},
}

// restoreDelay returns how long to wait before an agent may load a session. Gemini
// starts a new file for a load, named by the minute. In the minute in which the session
// began that is the session's own file, and the conversation is lost for good.
func restoreDelay(agent string, began, now session.Time) time.Duration {
	const margin = 3 * time.Second // the file may be a little younger than began
	if agent != "gemini" {
		return 0
	}
	safe := time.UnixMilli(int64(min(began, now))).Add(margin).Truncate(time.Minute).Add(time.Minute)
	return max(session.TimeOf(safe).Sub(now), 0)
}
