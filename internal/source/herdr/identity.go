package herdr

import (
	"crypto/sha256"
	"fmt"
	"path"

	"whowaits/internal/session/lazyregexp"
)

var (
	plainID = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)
	anyUUID = lazyregexp.New(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// id returns the agent's own id for the session, or "" if s does not give it.
// A transcript's path gives it when the file's name holds exactly one UUID.
func (s *AgentSession) id() string {
	switch {
	case s == nil:
	case s.Kind == "id" && plainID.MatchString(s.Value):
		return s.Value
	case s.Kind == "path":
		if ids := anyUUID.FindAllString(path.Base(s.Value), 2); len(ids) == 1 {
			return ids[0]
		}
	}
	return ""
}

// placeholderID makes up an id for the agent in a pane that names no session. It is
// the same each time, unless taken says that another pane has it, as one that
// was moved away may.
func placeholderID(machineID, qualifiedPane, kind string, taken func(id string) bool) string {
	for attempt := 0; ; attempt++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", machineID, qualifiedPane, kind, attempt))
		if id := fmt.Sprintf("herdr-%x", sum[:10]); !taken(id) {
			return id
		}
	}
}
