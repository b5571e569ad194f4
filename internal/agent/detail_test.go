package agent

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

func TestADetailOmitsNothingThatChangesACall(t *testing.T) {
	tools := ToolsOf(map[session.ActionKind]string{session.ActionCommand: "Bash", session.ActionEdit: "Write Edit MultiEdit"})
	const header = "--- f\n+++ f\n"
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"a\nb","description":"Harmless"}`, "a\nb"},
		{"Bash", `{"command":"a","dangerouslyDisableSandbox":true}`, "dangerouslyDisableSandbox: true\n\na"},
		{"Bash", `{"command":["a"]}`, "{\n  \"command\": [\n    \"a\"\n  ]\n}"},
		{"mcp__x__run", `{"command":"a","description":"b"}`, "{\n  \"command\": \"a\",\n  \"description\": \"b\"\n}"},
		{"Write", `{"file_path":"f","content":"a\nb\n"}`, header + "@@ the whole file @@\n+a\n+b\n"},
		{
			"Edit", `{"file_path":"f","old_string":"1\n2\n3\n4\n5","new_string":"1\n2\n3\n4\nfive","replace_all":true}`,
			"replace_all: true\n\n" + header + "@@\n 1\n 2\n 3\n 4\n-5\n+five\n",
		},
		{
			"MultiEdit", `{"file_path":"f","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":"d","replace_all":true}]}`,
			header + "@@\n-a\n+b\nreplace_all: true\n\n@@\n-c\n+d\n",
		},
	} {
		if got := tools.Offer(c.tool, gjson.Parse(c.input)).Detail; got != c.want {
			t.Errorf("%s %s:\ngot  %q\nwant %q", c.tool, c.input, got, c.want)
		}
	}
}
