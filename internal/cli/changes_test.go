//go:build unix

package cli

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
)

func TestChangesListsFilesAndPrintsADiffAsText(t *testing.T) {
	u, c := newUser(t), &agenttest.Claude{ID: "editor", Clock: agenttest.LongAgo()}
	edit := func(id string, details agenttest.Object) string {
		return c.Response(id, "tool_use", 1, agenttest.Object{"type": "tool_use", "id": id, "name": "Edit", "input": agenttest.Object{}}) +
			c.Record("user", agenttest.Object{"toolUseResult": details, "message": agenttest.Object{
				"content": []agenttest.Object{{"type": "tool_result", "tool_use_id": id, "content": "ok"}},
			}})
	}
	u.write(c.File(), c.User("go")+
		edit("a", agenttest.Object{"type": "create", "filePath": "/src/shop/é  \x1b[2J.txt", "content": "x\n", "structuredPatch": []any{}})+
		edit("b", agenttest.Object{
			"filePath": "/src/shop/src/a.go", "originalFile": "{\n\told", "oldString": "old", "newString": "\x1b]0;x\a\u202e",
			"structuredPatch": []agenttest.Object{{"oldStart": 1, "newStart": 1, "lines": []string{" {", "-  old", `\ No newline`, "+  \x1b]0;x\a\u202e", `\ No newline`}}},
		})+c.Reply("ok")+c.Turn("thanks"))
	u.startIndexed()
	agenttest.Equal(t, "the list", u.run(nil, "changes editor", 0), "modified  +1 -1  src/a.go\nadded     +1 -0  é  \\x1b[2J.txt\n2 files, +2 -1 in /src/shop\n")
	const unended = "\n\\ No newline at end of file\n"
	agenttest.Equal(t, "a diff", u.run(nil, "changes editor src/a.go", 0),
		"modified  +1 -1  src/a.go\n@@ -1,2 +1,2 @@\n {\n-\told"+unended+"+\t"+`\x1b]0;x\a\u202e`+unended)
	agenttest.Equal(t, "JSON", gjson.Get(u.run(nil, "changes editor --json", 0), "[scope,added,files.0.path]").Raw, `["session",2,"src/a.go"]`)
	agenttest.Equal(t, "the last turn", strings.HasPrefix(u.run(nil, "changes editor --scope turn", 0), "No changes"), true)
	u.run(nil, "changes editor other.go", 1)
	u.run(nil, "changes editor --scope all", 2)
}
