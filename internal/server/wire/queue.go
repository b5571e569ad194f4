package wire

// Queue is the prompts that are stored for a session.
type Queue struct {
	Items []QueueItem `json:"items" doc:"Oldest first"`
}

// QueueItem is a prompt that has not been sent.
type QueueItem struct {
	ID        string  `json:"id"`
	Text      string  `json:"text"`
	QueuedAt  float64 `json:"queued_at"`
	NotBefore float64 `json:"not_before,omitempty" doc:"The time that it waits for"`
	Device    string  `json:"device" doc:"Its name at the time"`
	Held      bool    `json:"held,omitempty" doc:"It goes only when a user sends it"`
	Problem   string  `json:"problem,omitempty" doc:"Why it is held, as a sentence"`
}

// PendingStop tells of a stop that does not act at once.
type PendingStop struct {
	Note string `json:"note" doc:"When the turn will end"`
}
