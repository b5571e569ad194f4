package wire

import "whowaits/internal/session"

// Changes is what a session changed, in one scope.
type Changes struct {
	Scope session.Scope `json:"scope" enum:"turn,session,uncommitted,branch"`
	session.Changes
}
