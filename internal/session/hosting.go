package session

// Hosting is what we know of a session because we started, loaded or branched it.
type Hosting struct {
	SessionID string
	Agent     string // the name of the command that hosts it
	Directory string
	// SourceType and SourceID are the creator's own labels. Empty ones change nothing.
	SourceType, SourceID string
	CreatedAt            Time
	// ForkedFrom and Name are set on a branch, which is listed from the start.
	ForkedFrom, Name string
}

// Folder is a workspace as it is configured.
type Folder struct {
	Dir     string `json:"path"`
	Trusted bool   `json:"trusted"`
}
