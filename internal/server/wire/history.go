package wire

// SessionPage is the answer of GET /api/agents.
type SessionPage struct {
	Running  []Session     `json:"running" doc:"Every matching connected session; on the first page only"`
	Pinned   []Session     `json:"pinned" doc:"The latest 20 pinned ones of the rest, which also stand in their order there; on the first page only, and not with pinned=true"`
	Sessions []Session     `json:"sessions" doc:"One page of the rest, by last_seen and id, descending"`
	Next     *string       `json:"next"`
	Total    int           `json:"total" doc:"Matching sessions that are not connected, whatever the cursor"`
	Clients  []ClientTotal `json:"clients" doc:"Totals over everything, whatever the filters"`
	Edits    int64         `json:"edits" doc:"Differs, within one generation, once any session has been renamed, labelled or removed"`
}

// Session is one conversation with one agent.
type Session struct {
	ID            string    `json:"id"`
	PID           *int      `json:"pid"`
	Client        *string   `json:"client"`
	ClientVersion *string   `json:"client_version"`
	Directory     *string   `json:"directory"`
	Project       *string   `json:"project" doc:"The main worktree of the repository that it ran in, or else its folder"`
	Edit          *EditLink `json:"edit,omitempty" doc:"With changed=: its latest edit of that file"`
	Worktree      string    `json:"worktree,omitempty" doc:"The top of the worktree that it ran in; absent outside a repository"`
	Workspace     *string   `json:"workspace"`
	StartedAt     float64   `json:"started_at"`
	LastSeen      float64   `json:"last_seen" doc:"The later of the last conversation record and the watermark"`
	EndedAt       *float64  `json:"ended_at" doc:"When we saw its last process end"`
	Connected     bool      `json:"connected"`
	Calls         int       `json:"calls"`
	Errors        int       `json:"errors"`
	LastTool      *string   `json:"last_tool"`
	Title         string    `json:"title" doc:"Its name, else the start of its first prompt, else empty"`
	Branch        *string   `json:"branch"`
	Model         *string   `json:"model"`
	Machine       string    `json:"machine"`
	MachineID     string    `json:"machine_id"`
	ParentID      *string   `json:"parent_id" doc:"Set on a subagent"`
	Orphan        bool      `json:"orphan,omitempty" doc:"Its parent was never read. Unless it is a helper, it is then listed at the top"`
	ForkedFrom    *string   `json:"forked_from"`
	Prompts       int       `json:"prompts"`
	Tokens        Tokens    `json:"tokens"`
	SourceMissing bool      `json:"source_missing" doc:"The agent's transcript is gone; our copy remains"`
	HasInherited  bool      `json:"has_inherited" doc:"It opens with messages copied from forked_from, which its counts leave out"`
	ClockSkew     bool      `json:"clock_skew" doc:"Some records were dated in the future, and carry the time we read them"`
	Renamed       bool      `json:"renamed" doc:"The title is the user's"`
	Pinned        bool      `json:"pinned"`
	Archived      bool      `json:"archived"`
	Group         *string   `json:"group" doc:"The id of its group"`

	Cost
	WithSubagents *Family `json:"with_subagents,omitempty" doc:"Only where this one session was asked for, and it has subagents"`
}

// Tokens counts model usage. Input excludes cached tokens.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// ClientTotal sums the sessions of one program. Subagents add to every figure
// but Sessions and Connected.
type ClientTotal struct {
	Client    string  `json:"client"`
	Sessions  int     `json:"sessions"`
	Connected int     `json:"connected"`
	Calls     int     `json:"calls"`
	Errors    int     `json:"errors"`
	Prompts   int     `json:"prompts"`
	Tokens    Tokens  `json:"tokens"`
	LastSeen  float64 `json:"last_seen"`

	Archived          int `json:"archived,omitempty" doc:"How many of its sessions are archived"`
	ArchivedConnected int `json:"archived_connected,omitempty" doc:"How many of its connected sessions are"`
}

// CallPage is the answer of GET /api/agents/{id}/calls.
type CallPage struct {
	Session Session `json:"session"`
	Calls   []Call  `json:"calls" doc:"Highest id first"`
	Next    *string `json:"next"`
}

// Call is one use of a tool.
type Call struct {
	ID          int      `json:"id" doc:"The id of its message"`
	SessionID   string   `json:"session_id"`
	Tool        string   `json:"tool"`
	StartedAt   *float64 `json:"started_at"`
	DurationMS  *float64 `json:"duration_ms" doc:"From call to result, any wait for permission included"`
	OK          bool     `json:"ok" doc:"False if it failed, or was denied or interrupted"`
	Finished    bool     `json:"finished" doc:"False while there is no result"`
	Error       *string  `json:"error" doc:"Redacted, then cut to 300 characters"`
	Arguments   *string  `json:"arguments" doc:"Redacted, then cut to 600 characters"`
	ResultChars *int     `json:"result_chars"`
}

// EditLink names the message that edited a file.
type EditLink struct {
	SessionID string `json:"session_id" doc:"The session itself, or its subagent that made the edit"`
	MessageID int    `json:"message_id"`
	Path      string `json:"path"`
}
