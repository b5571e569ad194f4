package wire

import "whowaits/internal/session"

// LiveView is the answer of GET /api/live, and the "snapshot" event of /api/events.
type LiveView struct {
	V              int      `json:"v"`
	CatalogVersion Version  `json:"catalog_version"`
	Index          Progress `json:"index"`
	Sessions       []Live   `json:"sessions" doc:"Longest wait first"`
	Now            float64  `json:"now" doc:"The daemon's clock"`
	Demo           bool     `json:"demo,omitempty" doc:"The agents are simulated"`
	Fleet          *Fleet   `json:"fleet,omitempty" doc:"Absent unless the database is shared"`
}

// LiveChange is the "change" event of /api/events.
type LiveChange struct {
	CatalogVersion Version  `json:"catalog_version"`
	Index          Progress `json:"index"`
	Sessions       []Live   `json:"sessions" doc:"Rows that are new or differ, each whole"`
	Removed        []string `json:"removed" doc:"Ids that left the live view"`
	Fleet          *Fleet   `json:"fleet,omitempty" doc:"Present if it has changed"`
}

// Fleet is the machines that share a database.
type Fleet struct {
	Machines []Machine `json:"machines" doc:"By name"`
	Outage   string    `json:"outage,omitempty" doc:"Why this daemon cannot reach the database, if it cannot"`
}

// Machine is one computer with a daemon.
type Machine struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Local     bool    `json:"local,omitempty" doc:"It is the one that answers"`
	Reachable bool    `json:"reachable"`
	LastSeen  float64 `json:"last_seen,omitempty" doc:"When an unreachable one last reported, by the database's clock"`
	Problem   string  `json:"problem,omitempty" doc:"What is wrong with its set-up, and what to do: two daemons have its id, or its clock is off"`
}

// Version names one state of the catalog. Compare it for equality only.
type Version struct {
	Generation string `json:"generation"`
	Revision   int64  `json:"revision"`
}

// Progress counts the transcript files that were found, and those stored.
type Progress struct {
	Done         int  `json:"done"`
	Total        int  `json:"total"`
	Complete     bool `json:"complete" doc:"Every source was scanned since this start, and all that was found is stored"`
	ReindexDone  int  `json:"reindex_done,omitempty"`
	ReindexTotal int  `json:"reindex_total,omitempty" doc:"While sessions are being read again from their originals, how many those are"`
	DiskFull     bool `json:"disk_full,omitempty" doc:"The index waits for room on the disk"`
}

// Live is a session that is running, or whose result nobody has looked at.
type Live struct {
	ID        string    `json:"id"`
	Client    string    `json:"client"`
	Machine   string    `json:"machine"`
	MachineID string    `json:"machine_id"`
	Title     string    `json:"title" doc:"Empty until the session has a name or a prompt"`
	Directory string    `json:"directory"`
	Project   string    `json:"project" doc:"The main worktree of the repository that it runs in, or else its folder"`
	Worktree  string    `json:"worktree,omitempty" doc:"The top of the worktree that it runs in; absent outside a repository"`
	Branch    string    `json:"branch,omitempty"`
	Status    string    `json:"status" enum:"working,blocked,done,idle,unknown"`
	Source    string    `json:"source" doc:"The source that the status rests on"`
	Connected bool      `json:"connected" doc:"False for an unseen result whose process has exited"`
	Reason    string    `json:"reason,omitempty" enum:"permission,question,dialog"`
	Since     float64   `json:"since,omitempty" doc:"When the status began; absent if unknown"`
	Outcome   string    `json:"outcome,omitempty" enum:"completed,cancelled,error,rate_limited,vanished" doc:"How the last turn ended; vanished if the session ended in mid-turn"`
	LastWords string    `json:"last_words,omitempty" doc:"The closing sentences of the reply that ended the last turn, or the start of its error"`
	ResetAt   float64   `json:"reset_at,omitempty" doc:"When the rate limit ends, if the agent said"`
	UpdatedAt float64   `json:"updated_at,omitempty" doc:"The watermark: it rises once per finished turn"`
	Calls     *int      `json:"calls,omitempty"`
	Errors    *int      `json:"errors,omitempty"`
	LastTool  string    `json:"last_tool,omitempty"`
	Doing     string    `json:"doing,omitempty" doc:"The tool call that is running, such as 'Edit: client.go' or 'Run npm test'"`
	Stored    int       `json:"stored,omitempty" doc:"Changes whenever more of the conversation has been stored"`
	Terminal  *Terminal `json:"terminal,omitempty"`
	Ask       *Ask      `json:"ask,omitempty" doc:"The oldest open ask"`
	MoreAsks  []Ask     `json:"more_asks,omitempty" doc:"The other open asks, as of parallel calls or subagents"`
	CanReply  bool      `json:"can_reply,omitempty" doc:"It takes text through /reply, unless it is blocked"`

	Can       []session.Ability          `json:"can" nullable:"false" enum:"answer,reply,stop,close,screen,focus" doc:"What can be done to it now. While it is blocked, a reply can only be queued"`
	WhyNot    map[session.Ability]string `json:"why_not,omitempty" doc:"For answer, reply and stop, where one is wanted and not in can: the reason and the remedy. Commands stand in backticks"`
	Queue     []string                   `json:"queue,omitempty" doc:"The ids of its queued prompts"`
	QueueHeld int                        `json:"queue_held,omitempty" doc:"How many of them go only when the user sends them"`
	Hint      string                     `json:"hint,omitempty" doc:"Why a working session may be running away, as what was seen"`

	SharedFiles []string `json:"shared_files,omitempty" doc:"Up to 3 files that another running session in its worktree has edited too"`

	ContextPercent *int `json:"context_percent,omitempty" doc:"How full its context window is; absent unless the agent has said"`

	LastTurn *session.TurnSummary `json:"last_turn,omitempty" doc:"What a finished turn changed and tested. It comes a moment after the status"`

	WatchedSince float64 `json:"watched_since,omitempty" doc:"If since is absent: the status was found at this time, and has held at least that long"`
	SnoozedUntil float64 `json:"snoozed_until,omitempty" doc:"The user has set it aside until this time, or until it has a new status or ask"`
	CanDismiss   bool    `json:"can_dismiss,omitempty" doc:"The status may be stale, so /dismiss takes the row"`

	Cost
}

// SnoozeRequest sets a row aside.
type SnoozeRequest struct {
	Until float64 `json:"until" minimum:"0" maximum:"1e11" doc:"When it returns, at most 31 days away; 0 wakes it now"`
}

// Terminal says where a session is running.
type Terminal struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
	Socket string `json:"socket,omitempty" doc:"That of the pane's tmux server, on the session's machine"`
}
