package qwen

import (
	"net/http"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// Qwen Code makes so many attempts at a request that may succeed later. If it is
// being throttled, it makes so many rounds of them, minutes apart.
const (
	attempts = 7
	rounds   = 11
)

// exhausted matches the errors of a quota that has run out, which are not retried.
var exhausted = lazyregexp.New(`(?is)quota.*(exhausted|exceeded).*(will reset|reset at)|free allocated quota exceeded`)

// telemetry reads how a request or a call ended. Its usage is left out: that repeats the
// responses' own, those of subagents too.
func (p *parser) telemetry(r *record, b *session.Batch) {
	event := r.payload.Get("uiEvent")
	// The conversation's own requests are SESSION########N.
	if id := event.Get("prompt_id").Str; id != "" && !strings.Contains(id, "########") || event.Get("subagent_name").Str != "" {
		return
	}
	switch event.Get(`event\.name`).Str {
	case "qwen-code.api_response":
		p.Logged, p.Failures = true, 0
	case "qwen-code.api_error":
		p.Logged = true
		if event.Get("error_type").Str != "APIUserAbortError" {
			p.failure(r, b, event.Get("error_message").Str, event.Get("status_code").Int())
			return
		}
		p.Failures++ // what it had said so far may follow
		p.closeFailed(r, b)
		p.endTurn(r, b, session.Cancelled, 0)
	case "qwen-code.tool_call":
		if event.Get("status").Str == "error" {
			p.Calls.noteFailure(event.Get("function_name").Str, event.Get("error").Str, r.at)
		}
	}
}

// failure ends the turn at an error that is not retried, or else at the last
// attempt. Each attempt is logged alike, so they have to be counted.
func (p *parser) failure(r *record, b *session.Batch, text string, status int64) {
	p.Failures++
	if !p.InTurn {
		return
	}
	refused := status >= http.StatusBadRequest && status < http.StatusInternalServerError &&
		status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
	spent := exhausted.MatchString(text)
	throttled := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	last := refused || spent || p.Failures >= attempts*rounds || p.Failures >= attempts && !throttled
	if p.Failures == 1 || last {
		p.say(r, b, session.APIError, text)
	}
	switch {
	case !last:
	case spent || status == http.StatusTooManyRequests:
		p.endTurn(r, b, session.RateLimited, agent.ResetTime(text, r.at))
	default:
		p.endTurn(r, b, session.Failed, 0)
	}
}
