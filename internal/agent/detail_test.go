package agent

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

func TestADetailOmitsNothingThatChangesACall(t *testing.T) {
	tools := ToolsOf(map[session.ActionKind]string{session.ActionCommand: "Bash", session.ActionEdit: "Write Edit MultiEdit", session.ActionRead: "Read"})
	const header = "--- f\n+++ f\n"
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"a\nb","description":"Harmless"}`, "a\nb"},
		{"Bash", `{"command":"a","dangerouslyDisableSandbox":true}`, "Runs outside the sandbox\n\na"},
		{"Bash", `{"command":"a","is_background":false,"timeout":120000,"workdir":"/etc"}`, "Time limit: 120 s\nFolder: /etc\n\na"},
		{"Bash", `{"command":"a","use_sandbox":false,"env":{"A":1},"newNote":"b\n\nc"}`, "Use sandbox: no\nEnv: {\"A\":1}\nNew note: b\n    \n    c\n\na"},
		{"Edit", `{"file_path":"f","old_string":"a","new_string":"b","replace_all":false}`, header + "@@\n-a\n+b\n"},
		{"Read", `{"file_path":"/etc/hosts","limit":5}`, "File: /etc/hosts\nLimit: 5"},
		{"Bash", `{"command":["a"]}`, "{\n  \"command\": [\n    \"a\"\n  ]\n}"},
		{"mcp__x__run", `{"command":"a","description":"b"}`, "{\n  \"command\": \"a\",\n  \"description\": \"b\"\n}"},
		{"Write", `{"file_path":"f","content":"a\nb\n"}`, header + "@@ the whole file @@\n+a\n+b\n"},
		{
			"Edit", `{"file_path":"f","old_string":"1\n2\n3\n4\n5","new_string":"1\n2\n3\n4\nfive","replace_all":true}`,
			"Replaces every occurrence\n\n" + header + "@@\n 1\n 2\n 3\n 4\n-5\n+five\n",
		},
		{
			"MultiEdit", `{"file_path":"f","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":"d","replace_all":true}]}`,
			header + "@@\n-a\n+b\nReplaces every occurrence\n\n@@\n-c\n+d\n",
		},
	} {
		if got := tools.Offer(c.tool, gjson.Parse(c.input)).Detail; got != c.want {
			t.Errorf("%s %s:\ngot  %q\nwant %q", c.tool, c.input, got, c.want)
		}
	}
}
