package gemini

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// key goes by a message's id, and a header's start.
func key(line string) (id string, at session.Time) {
	object := gjson.Parse(line)
	if start := object.Get("startTime").Str; start != "" {
		return "header " + start, session.ParseTime(start)
	}
	r := readRecord(object)
	if r.kind == "" && r.sessionID != "" {
		return "header", 0
	}
	return r.id, r.at
}

// split returns an older version's document as a header and its messages.
func split(document string) []string {
	var fields []string
	lines := []string{""}
	for name, value := range gjson.Parse(document).ForEach {
		if name.Str != "messages" {
			fields = append(fields, name.Raw+":"+value.Raw)
			continue
		}
		for _, message := range value.ForEach {
			if message.IsObject() {
				lines = append(lines, message.Raw)
			}
		}
	}
	lines[0] = "{" + strings.Join(fields, ",") + "}"
	return lines
}

// record holds the fields of a transcript line that we use. A line is a header,
// a message or a patch; an older version's document is a header with messages.
type record struct {
	sessionID, summary    string
	directories, messages gjson.Result

	id, kind, model             string
	at                          session.Time
	content, typed              gjson.Result
	thoughts, tokens, toolCalls gjson.Result

	set, rewind gjson.Result
}

func readRecord(object gjson.Result) record {
	var r record
	agent.Pick(object,
		"sessionId", &r.sessionID, "summary", &r.summary, "directories", &r.directories, "messages", &r.messages,
		"id", &r.id, "type", &r.kind, "model", &r.model, "timestamp", &r.at, "content", &r.content, "displayContent", &r.typed,
		"thoughts", &r.thoughts, "tokens", &r.tokens, "toolCalls", &r.toolCalls, "$set", &r.set, "$rewindTo", &r.rewind,
	)
	return r
}
