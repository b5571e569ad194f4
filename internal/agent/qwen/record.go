package qwen

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// record holds the fields of a transcript line that we use.
type record struct {
	kind, subtype, uuid   string
	at                    session.Time
	sessionID, copiedFrom string
	provenance, model     string
	details               session.Details
	parts, usage          gjson.Result
	result, payload       gjson.Result
}

func readRecord(line string) record {
	var r record
	var fork, message gjson.Result
	agent.Pick(gjson.Parse(line),
		"type", &r.kind, "subtype", &r.subtype, "uuid", &r.uuid, "timestamp", &r.at,
		"sessionId", &r.sessionID, "forkedFrom", &fork, "provenance", &r.provenance, "model", &r.model,
		"cwd", &r.details.Directory, "gitBranch", &r.details.Branch, "version", &r.details.ClientVersion,
		"message", &message, "usageMetadata", &r.usage, "toolCallResult", &r.result, "systemPayload", &r.payload,
	)
	r.copiedFrom, r.parts = fork.Get("sessionId").Str, message.Get("parts")
	return r
}
