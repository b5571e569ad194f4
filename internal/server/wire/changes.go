package wire

import "whowaits/internal/session"

// Changes is what a session changed, in one scope.
type Changes struct {
	Scope session.Scope `json:"scope" enum:"turn,session,uncommitted,branch"`
	session.Changes
	Shared []Sharer `json:"shared_with,omitempty" doc:"Other live sessions in the same folder, or on the same files. Not with path"`
}
