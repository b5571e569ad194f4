package wire

// Gaps is the answer of GET /api/gaps.
type Gaps struct {
	Gaps  []Gap         `json:"gaps" doc:"Newest first; at most 1,000"`
	Spans []PartialSpan `json:"spans" doc:"Newest first; at most 1,000"`
}

// Gap is a stretch in which a machine's daemon was not watching.
type Gap struct {
	Machine string  `json:"machine"`
	Began   float64 `json:"began" doc:"After a crash, the last moment at which it is known to have watched"`
	Ended   float64 `json:"ended"`
	Cause   string  `json:"cause" enum:"stopped,crashed,asleep"`
}

// PartialSpan is the watched part of a span whose start or end nobody saw.
type PartialSpan struct {
	SessionID string `json:"session_id"`
	Machine   string `json:"machine"`
	Client    string `json:"client"`
	Title     string `json:"title"`
	Directory string `json:"directory"`
	Location
	Status string  `json:"status" enum:"working,blocked,done,idle,unknown"`
	Began  float64 `json:"began"`
	Ended  float64 `json:"ended"`
	Cut    bool    `json:"cut" doc:"A gap began at ended. Otherwise its start is unknown, and an entry with no prev_ms ends it"`
	GoneAt float64 `json:"gone_at,omitempty" doc:"When watching resumed, if the session had by then ended in mid-turn"`
}
