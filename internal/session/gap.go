package session

import "time"

// ShortestSleep is the least length of a GapAsleep. A shorter pause may be a busy machine's.
const ShortestSleep = 15 * time.Second

// GapCause is why a daemon was not watching.
type GapCause string

// The causes.
const (
	GapStopped GapCause = "stopped"
	GapCrashed GapCause = "crashed" // it was killed, or the machine lost power
	GapAsleep  GapCause = "asleep"  // the machine slept, or the daemon was suspended
)

// Gap is a stretch in which a machine's daemon was not watching.
type Gap struct {
	Machine Machine  `json:"Machine"`
	Began   Time     `json:"Began"`
	Ended   Time     `json:"Ended"`
	Cause   GapCause `json:"Cause"`
}

// PartialSpan is the watched part of a span that reaches into a gap, and so lasted at least this long.
type PartialSpan struct {
	SessionID string `json:"SessionID"`
	Status    Status `json:"Status"`
	Reason    Reason `json:"Reason"`
	Began     Time   `json:"Began"`
	Ended     Time   `json:"Ended"`
	// Cut says that its end was not seen. Otherwise its start was not, and an entry ends it.
	Cut bool `json:"Cut"`
	// Outcome and ResultAt tell of the turn of a session that was gone after the gap.
	Outcome  Outcome `json:"Outcome"`
	ResultAt Time    `json:"ResultAt"`
}

// Unwatched is what is known of the time that the timeline leaves out.
type Unwatched struct {
	Gaps  []Gap         `json:"Gaps"`
	Spans []PartialSpan `json:"Spans"`
}
