package wire

import "whowaits/internal/session"

// MessagePage is the answer of GET /api/agents/{id}/messages.
type MessagePage struct {
	Messages []Message `json:"messages"`
	Next     *string   `json:"next"`
	Edition  string    `json:"edition" doc:"When it differs, the messages that you hold may have been replaced"`
}

// Message is one step of a conversation.
type Message struct {
	ID        int             `json:"id" doc:"Rises through the session, with gaps. If a message gets a new id, its former one still leads to it"`
	Role      string          `json:"role" enum:"user,assistant,tool,system"`
	Kind      string          `json:"kind" enum:"prompt,brief,reply,thinking,call,result,notice,error"`
	Text      string          `json:"text" doc:"For a call, its command, file or question"`
	At        float64         `json:"at,omitempty"`
	Tool      string          `json:"tool,omitempty" doc:"On a call"`
	CallID    string          `json:"call_id,omitempty" doc:"Joins a result to its call"`
	Input     string          `json:"input,omitempty" doc:"A call's whole input, usually JSON"`
	Action    *session.Action `json:"action,omitempty" doc:"What a call means. On a result, the edits as they were made, if the agent says"`
	Link      *session.Link   `json:"link,omitempty" doc:"Where a notice leads"`
	Delegates bool            `json:"delegates,omitempty" doc:"On a call that starts a subagent, or waits for one"`
	IsError   bool            `json:"is_error,omitempty"`
	Inherited bool            `json:"inherited,omitempty"`
}

// Forks is the answer of GET /api/agents/{id}/forks.
type Forks struct {
	Sessions []Session `json:"sessions" doc:"The latest 500 whose forked_from is this session, newest first"`
}
