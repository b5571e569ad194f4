package session

// QueuedPrompt is what a user wants a session to be told, and it has not been yet.
type QueuedPrompt struct {
	ID        string `json:"ID"`
	SessionID string `json:"SessionID"`
	Text      string `json:"Text"`
	// Blocks is a JSON array of ACP content blocks, if the prompt is more than its Text.
	Blocks   string `json:"-"`
	QueuedAt Time   `json:"QueuedAt"`
	// NotBefore, unless zero, is the time that it waits for. It is held if the session goes on without it.
	NotBefore  Time   `json:"NotBefore,omitempty"`
	DeviceID   string `json:"DeviceID"`
	DeviceName string `json:"DeviceName"`
	// Problem, unless empty, says why it is held: it goes only if a user sends it.
	Problem string `json:"Problem"`
	// ResumeBy is the time until which a daemon that starts may let it go on waiting. A copy of
	// the database has none, since the prompt may have been sent after the copy was made.
	ResumeBy Time `json:"-"`
	// Elsewhere says that another machine stored it.
	Elsewhere bool `json:"-"`
}

// Receipt is what became of a request that had an id. It has no words of the session.
type Receipt struct {
	Key    string       `json:"Key"`
	At     Time         `json:"At"`
	State  RequestState `json:"State"`
	Queued string       `json:"Queued"` // the id of the QueuedPrompt that it stored
}

// RequestState is how far a request has got. Nothing was done for one that has none.
type RequestState string

// The states of a request.
const (
	RequestBegun RequestState = "begun" // it may have taken effect
	RequestDone  RequestState = "done"
)
