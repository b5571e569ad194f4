package wire

// TimelinePage is the answer of GET /api/timeline.
type TimelinePage struct {
	Entries []Entry `json:"entries" doc:"Newest first"`
	Next    *string `json:"next"`
}

// Entry is one change of status.
type Entry struct {
	ID        int64   `json:"id"`
	TS        float64 `json:"ts"`
	SessionID string  `json:"session_id"`
	Machine   string  `json:"machine"`
	Client    string  `json:"client"`
	Title     string  `json:"title" doc:"The session's present title; may be empty"`
	Directory string  `json:"directory"`
	Location
	Pane    string `json:"pane,omitempty" doc:"The qualified Herdr pane, if it ran in one"`
	From    string `json:"from,omitempty" enum:"working,blocked,done,idle,unknown" doc:"Absent on a first sighting"`
	To      string `json:"to" enum:"working,blocked,done,idle,unknown,gone"`
	PrevMS  *int64 `json:"prev_ms,omitempty" doc:"Time spent in 'from'; absent if unknown"`
	Reason  string `json:"reason,omitempty" enum:"permission,question,dialog"`
	Outcome string `json:"outcome,omitempty" enum:"completed,cancelled,error,rate_limited,vanished"`
	Detail  string `json:"detail,omitempty" doc:"What a blocked session asked, or the last words of a result, if known"`
}

// Location is where a session works, as it is stored now.
type Location struct {
	Project string `json:"project,omitempty" doc:"The session's project"`
	Branch  string `json:"branch,omitempty" doc:"The session's latest branch"`
}
