package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// event reads what Codex told its user interface. Older versions have a type of event
// for much of what newer ones give as a completed item.
func (p *parser) event(r *record) {
	e := r.payload
	kind, known := e.Get("type").Str, quietEvents
	if kind == "item_completed" {
		e = e.Get("item")
		kind, known = e.Get("type").Str, quietItems
	}
	switch kind {
	case "task_started", "turn_started":
		p.startTurn(r)
	case "task_complete", "turn_complete":
		p.complete(r)
	case "turn_aborted":
		p.notice(r, "Interrupted by the user")
		p.endTurn(r, session.Cancelled, 0)
	case "error":
		p.fail(r, e)
	case "token_count":
		p.cumulativeUsage(r)
		p.noteLimits(r)
	case "thread_settings_applied":
		p.noteTier(r)

	case "user_message", "UserMessage":
		p.userEvent(r, kind, e)
	case "agent_message", "AgentMessage":
		p.replyEvent(r, kind, e)
	case "Plan":
		p.say(r, kind, session.Reply, e.Get("text").Str)

	case "exec_command_end", "CommandExecution":
		p.ended(r, commands, e)
	case "patch_apply_end", "FileChange":
		p.ended(r, patches, e)
	case "mcp_tool_call_end", "McpToolCall":
		p.ended(r, serverTools, e)
	case "web_search_end", "WebSearch":
		p.otherEnded(r, webTool, e)
	case "view_image_tool_call", "ImageView":
		p.otherEnded(r, "view_image", e)
	case "dynamic_tool_call_response", "DynamicToolCall":
		p.otherEnded(r, strings.TrimPrefix(e.Get("namespace").Str+"__"+e.Get("tool").Str, "__"), e)
	case "image_generation_end", "ImageGeneration", "CollabAgentToolCall", "Extension":
		if e.Get("kind").Str == "web.search" {
			p.otherEnded(r, webTool, e)
		} else {
			p.ended(r, otherTools, e)
		}

	case "thread_name_updated":
		if p.Replaying == "" || e.Get("thread_id").Str == p.id {
			r.batch.Details.Merge(session.Details{Title: e.Get("thread_name").Str})
		}
	case "entered_review_mode", "EnteredReviewMode":
		p.notice(r, strings.TrimSpace("/review "+e.Get("user_facing_hint").Str))
		p.Review = reviewBegun
	case "exited_review_mode", "ExitedReviewMode":
		p.Review = reviewOver
	case "sub_agent_activity", "SubAgentActivity":
		if id := e.Get("agent_thread_id").Str; e.Get("kind").Str == "started" && id != "" {
			link := &session.Link{SessionID: session.Excerpt(id, session.TitleLength)}
			p.add(r, session.Message{Kind: session.Notice, Text: "Started the subagent " + e.Get("agent_path").Str, Link: link})
		}
	case "thread_goal_updated":
		if goal := e.Get("goal.objective").Str; goal != "" && session.KeyOf(goal) != p.Goal {
			p.Goal = session.KeyOf(goal)
			p.notice(r, "Goal: "+goal)
		}
	case "thread_rolled_back":
		p.notice(r, rewound)
	case "undo_completed":
		p.notice(r, e.Get("message").Str)
	case "HookPrompt":
		p.notice(r, agent.Text(e.Get("fragments")))
	default:
		known.expect(kind, r.batch)
	}
}

func (p *parser) startTurn(r *record) {
	id := r.payload.Get("turn_id").Str
	p.leaveReplay(r, id)
	p.closeQuestions(r, unanswered)
	p.Chain = cmp.Or(session.KeyOf(id), p.Chain)
	p.InTurn, p.Itemized, p.Echo, p.Failure, p.Unconfirmed = true, false, 0, "", nil
	if p.Review != reviewBegun { // the review's own turn starts inside it
		p.Review = noReview
	}
	p.add(r, session.Message{Kind: session.TurnStart})
}

func (p *parser) complete(r *record) {
	if failure := r.payload.Get("error"); failure.IsObject() && p.Failure == "" {
		p.fail(r, failure)
	}
	if p.Failure == "" {
		p.endTurn(r, session.Completed, 0)
	} else {
		p.endTurn(r, p.Failure, agent.ResetAfter(p.ResetAt, r.at))
	}
}

// fail adds an API error, which decides how the turn ends unless the model goes on.
func (p *parser) fail(r *record, failure gjson.Result) {
	text, class := failure.Get("message").Str, failure.Get("codex_error_info")
	if agent.ValidObject(text) { // the provider's whole answer
		text = cmp.Or(gjson.Get(text, "error.message").Str, text)
	}
	if class.Str == "thread_rollback_failed" || class.Get("active_turn_not_steerable").Exists() {
		p.notice(r, text) // Codex refused its user something, and the turn is unharmed
		return
	}
	p.add(r, session.Message{Kind: session.APIError, Text: text})
	p.Failure, p.ResetAt = session.Failed, 0
	if isRateLimit(class) {
		p.Failure, p.ResetAt = session.RateLimited, cmp.Or(agent.ResetAfter(p.FullUntil, r.at), agent.ResetTime(text, r.at))
	}
}

// isRateLimit reads an error's class: a name, or an object that holds the status.
func isRateLimit(info gjson.Result) bool {
	return strings.HasPrefix(info.Str, "usage_limit") || strings.HasPrefix(info.Str, "rate_limit") ||
		info.Get("*.http_status_code").Int() == 429
}

func (p *parser) endTurn(r *record, outcome session.Outcome, resetAt session.Time) {
	p.closeQuestions(r, unanswered)
	p.InTurn, p.Failure, p.Review = false, "", noReview
	p.add(r, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
}
