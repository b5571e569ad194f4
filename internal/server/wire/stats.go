package wire

// Stats is the answer of GET /api/stats.
type Stats struct {
	From      string `json:"from" doc:"The first day"`
	To        string `json:"to" doc:"The last day"`
	Recording bool   `json:"recording" doc:"The timeline is on. No time is added while it is off"`

	Total    Spent          `json:"total"`
	Days     []DayStats     `json:"days" doc:"Every day of the range, oldest first"`
	Projects []ProjectStats `json:"projects" doc:"Most waiting first, then most tokens"`
	Clients  []ClientStats  `json:"clients" doc:"Most tokens first"`
	Models   []ModelStats   `json:"models" doc:"Most tokens first"`
	Commands []CommandStats `json:"commands" doc:"Waits for permission, most time first; at most 100"`
	Tools    []ToolStats    `json:"tools" doc:"Most failures first, then most calls; at most 100"`

	AllClients  []string `json:"all_clients" doc:"The values that client could take in these days"`
	AllProjects []string `json:"all_projects" doc:"The values that project could take in these days"`
}

// Cost is an estimate at API prices.
type Cost struct {
	CostUSD        *float64 `json:"cost_usd,omitempty" doc:"An estimate at API prices, of the tokens that have one; absent if none has"`
	UnpricedTokens int64    `json:"unpriced_tokens,omitempty" doc:"Tokens that cost_usd leaves out, since their model has no known price"`
}

// Family sums a session and its subagents, at any depth.
type Family struct {
	Subagents int    `json:"subagents"`
	Tokens    Tokens `json:"tokens"`
	Cost
}

// Spent is the time and the tokens that went into something. Time is summed over
// sessions, and comes from spans that were watched and have ended, and from open waits.
type Spent struct {
	WorkingMS    int64  `json:"working_ms"`
	WaitingMS    int64  `json:"waiting_ms" doc:"Time blocked on the user, open waits included"`
	Waits        int64  `json:"waits" doc:"A wait is counted on the day that it ends, and today while it is open"`
	UnknownSpans int64  `json:"unknown_spans" doc:"Spans of unknown length or status, which are left out"`
	Tokens       Tokens `json:"tokens"`
	Cost
}

// DayStats is one day of the viewer's calendar.
type DayStats struct {
	Day string `json:"day"`
	Spent
}

// ProjectStats is the sessions of one project.
type ProjectStats struct {
	Directory string `json:"directory" doc:"The project: a repository's main worktree, or else a folder. Empty if unknown"`
	Spent
}

// ClientStats is the sessions of one program.
type ClientStats struct {
	Client string `json:"client"`
	Spent
}

// ModelStats is what one model used.
type ModelStats struct {
	Model  string `json:"model" doc:"Empty if the transcript names none"`
	Tokens Tokens `json:"tokens"`
	Cost
}

// CommandStats is the waits for one permission.
type CommandStats struct {
	Client    string `json:"client"`
	Tool      string `json:"tool" doc:"Empty if nobody saw what was asked"`
	Prefix    string `json:"prefix" doc:"For a shell, how the command starts, such as npm run"`
	WaitingMS int64  `json:"waiting_ms"`
	Waits     int64  `json:"waits"`
}

// ToolStats is the calls of one tool.
type ToolStats struct {
	Client   string  `json:"client"`
	Tool     string  `json:"tool" doc:"Empty for failures whose call is not in the transcript"`
	Calls    int64   `json:"calls"`
	Failures int64   `json:"failures"`
	Rate     float64 `json:"rate" doc:"The share of calls that failed, from 0 to 1"`
}
