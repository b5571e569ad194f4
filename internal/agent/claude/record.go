package claude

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
	cwd, branch, version  string
	text                  string // a title, or a system record's content
	promptSource          string
	errorKind             string
	errorStatus           int64
	meta, sidechain       bool
	compactSummary        bool
	apiError              bool
	resetAt               session.Time
	message, attachment   gjson.Result
	toolResult            gjson.Result
}

// readRecord takes the line apart in one pass; looking fields up one by one
// would scan megabytes of tool output again for each.
func readRecord(line string) record {
	var r record
	var fork gjson.Result
	for key, value := range gjson.Parse(line).ForEach {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "subtype":
			r.subtype = value.Str
		case "uuid":
			r.uuid = value.Str
		case "timestamp":
			r.at = session.ParseTime(value.Str)
		case "sessionId":
			r.sessionID = value.Str
		case "requestSessionId":
			r.copiedFrom = value.Str
		case "forkedFrom":
			fork = value
		case "cwd":
			r.cwd = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "version":
			r.version = value.Str
		case "content", "customTitle", "aiTitle":
			r.text = value.Str
		case "promptSource":
			r.promptSource = value.Str
		case "error":
			r.errorKind = value.Str
		case "apiErrorStatus":
			r.errorStatus = value.Int()
		case "quotaLimits":
			r.resetAt = max(r.resetAt, 1000*session.Time(agent.Count(value.Get("resetsAt"))))
		case "apiErrorParams":
			r.resetAt = max(r.resetAt, 1000*session.Time(agent.Count(value.Get("rate_limit_info.resetsAt"))))
		case "isMeta":
			r.meta = value.Bool()
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isCompactSummary":
			r.compactSummary = value.Bool()
		case "isApiErrorMessage":
			r.apiError = value.Bool()
		case "message":
			r.message = value
		case "toolUseResult":
			r.toolResult = value
		case "attachment":
			r.attachment = value
		}
	}
	// A fork made over ACP renews every uuid, and says what each one was.
	if from := fork.Get("sessionId").Str; from != "" && r.copiedFrom == "" {
		r.copiedFrom = from
	}
	if was := fork.Get("messageUuid").Str; was != "" {
		r.uuid = was
	}
	return r
}
