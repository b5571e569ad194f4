package doctor

// Report is the answer of GET /api/sources, and of "whowaits doctor --json".
// Times are fractional epoch seconds, and lists are never null.
type Report struct {
	Watching bool     `json:"watching" doc:"False if no daemon made the report, so that only files were looked at"`
	Now      float64  `json:"now" doc:"The clock of whoever made the report"`
	Sources  []Source `json:"sources"`
}

// Source is one agent in one folder, Herdr or the MCP wrappers.
type Source struct {
	Name        string  `json:"name" doc:"Unique in the report. Of an agent in a further folder it is AGENT=FOLDER"`
	Label       string  `json:"label"`
	Found       bool    `json:"found" doc:"There is some sign of it on this machine"`
	Program     string  `json:"program,omitempty" doc:"Where an agent's program is on PATH"`
	Home        string  `json:"home" doc:"Its own folder, which need not exist"`
	Checks      []Check `json:"checks"`
	Skipped     []Skip  `json:"skipped"`
	MoreSkipped int     `json:"more_skipped" doc:"How many were left out of skipped"`
}

// Check is how one way of hearing from a Source is doing.
type Check struct {
	Name    string  `json:"name"`
	State   State   `json:"state" enum:"ok,absent,attention,broken,unchecked"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
	SpokeAt float64 `json:"spoke_at,omitempty" doc:"When it last said something new; absent if it has not since the daemon started"`
}

// Skip is a file, or some lines of one, that could not be read.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

// State is the sum of a Check.
type State string

// The states.
const (
	OK        State = "ok"
	Absent    State = "absent"    // there is nothing to read, which may be as it should
	Attention State = "attention" // it would tell more after the Fix
	Broken    State = "broken"
	Unchecked State = "unchecked" // only a running daemon can tell
)
