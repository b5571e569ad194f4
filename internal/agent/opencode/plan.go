package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// In version 1's experimental plan mode, the plan agent asks whether to switch to the build agent.
// Version 2 leaves that switch to the user, and asks nothing.

var planQuestion = lazyregexp.New(`^Plan at (.+\.md) is complete\. Would you like to switch to the build agent`)

// planPath returns the plan that a question is about, relative to the worktree, or "".
func planPath(asked gjson.Result) string {
	found := planQuestion.FindStringSubmatch(asked.Get("questions.0.question").Str)
	if found == nil || asked.Get("questions.0.custom").Type != gjson.False { // the model's own questions cannot say that
		return ""
	}
	return found[1]
}

// planReply answers that question. OpenCode takes any answer but "No" for an approval, so all else is a refusal.
func planReply(id string, approved bool) reply {
	if approved {
		return questionReply(id, [][]string{{"Yes"}})
	}
	return questionReply(id, nil)
}

// approves reports whether an answer to the question, shown as a question, is its "Yes".
func approves(a session.Answer) bool {
	return a.Allow && len(a.Picks) == 1 && slices.Equal(a.Picks[0], []string{"Yes"})
}

// showPlan makes e the approval of a plan, if it asks for that and the plan can be read. A plugin
// that does not give the worktree cannot pass feedback on either.
func showPlan(e *agent.Event, payload gjson.Result) {
	asked, worktree := payload.Get("properties"), payload.Get("worktree").Str
	path := planPath(asked)
	if path == "" || worktree == "" {
		return
	}
	content, err := agent.ReadFile(filepath.Join(worktree, path), session.MaxAskDetail)
	text := session.Clean(string(content))
	if err != nil || strings.TrimSpace(text) == "" {
		return
	}
	id := asked.Get("id").Str
	action := &session.Action{Kind: session.ActionPlan, Summary: session.Excerpt(text, session.SummaryLength), Plan: text}
	e.Request = agent.Request{Key: id, Reason: session.Permission, Summary: "Plan: " + action.Summary, Action: action.Brief()}
	e.Offer = &agent.Offer{
		Action: action, Detail: text,
		Choices: []session.Choice{
			{ID: "build", Label: "Approve, and switch to the build agent", Allows: true},
			{ID: "revise", Label: "Stay with the plan agent"},
		},
		Reply: func(a session.Answer) any {
			r := planReply(id, a.Allow)
			if !a.Allow {
				r.Feedback = a.Message
			}
			return r
		},
	}
}
