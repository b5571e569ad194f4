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
	parent                gjson.Result // null at the start of a chain
	message, attachment   gjson.Result
	toolResult, origin    gjson.Result
}

func readRecord(line string) record {
	var r record
	var fork, quota, params gjson.Result
	agent.Pick(gjson.Parse(line),
		"parentUuid", &r.parent, "type", &r.kind, "subtype", &r.subtype, "uuid", &r.uuid, "timestamp", &r.at,
		"message", &r.message, "toolUseResult", &r.toolResult, "attachment", &r.attachment,
		"sessionId", &r.sessionID, "requestSessionId", &r.copiedFrom, "forkedFrom", &fork,
		"cwd", &r.cwd, "gitBranch", &r.branch, "version", &r.version,
		"isSidechain", &r.sidechain, "isMeta", &r.meta, "isCompactSummary", &r.compactSummary, "promptSource", &r.promptSource,
		"content", &r.text, "customTitle", &r.text, "aiTitle", &r.text,
		"isApiErrorMessage", &r.apiError, "error", &r.errorKind, "apiErrorStatus", &r.errorStatus,
		"origin", &r.origin, "quotaLimits", &quota, "apiErrorParams", &params,
	)
	if quota.Exists() || params.Exists() {
		r.resetAt = 1000 * session.Time(max(agent.Count(quota.Get("resetsAt")), agent.Count(params.Get("rate_limit_info.resetsAt"))))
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
