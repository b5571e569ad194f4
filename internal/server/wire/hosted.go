package wire

// Started names a session that is now live.
type Started struct {
	ID string `json:"id"`
}

// TurnChange is an event of GET /api/agents/{id}/turns.
type TurnChange struct {
	Turns   []Turn         `json:"turns" doc:"Those that changed, oldest first"`
	Running string         `json:"running,omitempty" doc:"The id of the running turn. Drop any other that has not ended: the stored messages have it"`
	Queue   []QueuedPrompt `json:"queue,omitzero" required:"false" doc:"All that waits. Absent if it has not changed"`
	Ending  *SessionEnding `json:"ending,omitempty" doc:"On the last event"`
}

// Turn is a prompt of a hosted session, and what came of it.
type Turn struct {
	ID       string    `json:"id"`
	Start    float64   `json:"start"`
	End      float64   `json:"end,omitempty"`
	Messages []Message `json:"messages" doc:"Those that changed. An id is a place in this turn, from 1, and a message replaces the one in its place"`
	Appended string    `json:"appended,omitempty" doc:"More text for the turn's last message, once messages are applied"`
}

// QueuedPrompt waits for a turn to end.
type QueuedPrompt struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// SessionEnding says how a hosted session ended.
type SessionEnding struct {
	Died bool   `json:"died" doc:"The agent's process ended by itself"`
	Text string `json:"text"`
}
