package pi

import (
	"cmp"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// entry is one line of a transcript.
type entry struct {
	kind         string // its type or, for a message, its role
	id, parentID string // the first format has neither
	stamp        string
	// at is when it was written, and made when its message was, which may have been queued since.
	at, made session.Time
	// body is its message, or else the whole line.
	body gjson.Result
}

func readEntry(line string) entry {
	e := entry{body: gjson.Parse(line)}
	var message, made gjson.Result
	agent.Pick(e.body, "type", &e.kind, "id", &e.id, "parentId", &e.parentID, "timestamp", &e.stamp, "message", &message)
	if e.kind == "message" {
		e.body = message
		agent.Pick(message, "role", &e.kind, "timestamp", &made)
	}
	e.at = session.ParseTime(e.stamp)
	e.made = cmp.Or(session.Time(max(made.Int(), 0)), e.at)
	return e
}
