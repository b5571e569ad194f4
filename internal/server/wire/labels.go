package wire

// SessionEdit is the body of PATCH /api/agents/{id}. A field that is left out stays as it is.
type SessionEdit struct {
	Title    *string `json:"title,omitempty" doc:"Cut to 256 characters. Empty goes back to the agent's own title"`
	Pinned   *bool   `json:"pinned,omitempty"`
	Group    *string `json:"group,omitempty" doc:"The id of a group of the session's folder, or empty for none"`
	Archived *bool   `json:"archived,omitempty" doc:"Archiving closes a session that we host"`
}

// GroupList is the answer of GET /api/groups.
type GroupList struct {
	Groups []Group `json:"groups" doc:"By folder, and then in their order"`
}

// Group is a named set of the sessions of one folder.
type Group struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	Name      string `json:"name"`
	Color     string `json:"color"`
	Sessions  int    `json:"sessions" doc:"Its members that are neither archived nor subagents"`
}

// NewGroup is the body of POST /api/groups.
type NewGroup struct {
	Directory string `json:"directory" maxLength:"4096" doc:"Exactly as its sessions have it"`
	Name      string `json:"name" doc:"1 to 64 characters, unique in the folder whatever their case"`
	Color     string `json:"color,omitempty" default:"blue" doc:"red, orange, yellow, green, blue, purple or #rrggbb"`
}

// GroupEdit is the body of PATCH /api/groups/{id}. A field that is left out stays as it is.
type GroupEdit struct {
	Name  *string `json:"name,omitempty"`
	Color *string `json:"color,omitempty"`
}
