package codex_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex"
)

func TestNobodyIsAskedWhereAModelReviews(t *testing.T) {
	home, x := agenttest.NewHome(t), newRollout(t)
	context := func(reviewer, policy string) string {
		return x.Record("turn_context", object{"approvals_reviewer": reviewer, "approval_policy": policy})
	}
	auto := object{"approvals_reviewer": "auto_review", "approval_policy": "on-request"}
	for name, test := range map[string]struct {
		rollout string
		asked   bool
	}{
		"no record":              {"", true},
		"the user":               {context("auto_review", "on-request") + context("user", "on-request"), true},
		"a model, long ago":      {context("auto_review", "on-request") + x.typed(strings.Repeat("a", 2<<20)), false},
		"changed in mid-turn":    {context("user", "on-request") + x.event("thread_settings_applied", object{"thread_settings": auto}), false},
		"a policy that skips it": {context("auto_review", "untrusted"), true},
		"a tool's result":        {context("user", "on-request") + x.item("McpToolCall", object{"result": auto}), true},
	} {
		home.Write(x.File(), test.rollout)
		e := codex.New(home.Env()).Hooks.Translate(gjson.Parse(agenttest.Line(object{
			"hook_event_name": "PermissionRequest", "session_id": x.ID, "transcript_path": home.Path(x.File()),
			"tool_name": "apply_patch", "tool_input": object{"command": "*** Begin Patch\n*** Add File: b.txt\n+hello\n*** End Patch"},
		})), &agent.Caller{})
		agenttest.Equal(t, name, []any{e.Kind == agent.Asked, e.Offer != nil, e.Request.Summary}, []any{test.asked, test.asked, "apply_patch: b.txt"})
	}
}
