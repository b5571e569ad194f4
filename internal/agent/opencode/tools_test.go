package opencode

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestResultsSayWhereAnEditWasMade(t *testing.T) {
	type hunks = []session.Hunk
	const patch = `{"patchText":"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** Delete File: c\n*** End Patch"}`
	created := []session.FileEdit{{Path: "a", Note: session.NoteNew, Hunks: hunks{{New: 1, Lines: "+x\n"}}}}
	for _, tc := range []struct {
		name, tool, state, said string
		want                    []session.FileEdit
	}{
		{
			"version 1 trims indentation", "edit",
			`{"input":{"filePath":"a","oldString":"\t\tx","newString":"\t\ty"},"metadata":{"filediff":{"patch":"@@ -2,2 +2,2 @@\n {\n-\tx\n+\ty\n"}}}`, "",
			[]session.FileEdit{{Path: "a", Hunks: hunks{{Old: 2, New: 2, Lines: " \t{\n-\t\tx\n+\t\ty\n"}}}},
		},
		{
			"a patch", "apply_patch", `{"input":` + patch + `,"metadata":{"files":[{"patch":"@@ -7 +7 @@\n-x\n+y\n"},{"patch":"@@ -1 +0,0 @@\n-z\n"}]}}`, "",
			[]session.FileEdit{
				{Path: "a", Note: "moved to b", Hunks: hunks{{Old: 7, New: 7, Lines: "-x\n+y\n"}}},
				{Path: "c", Note: session.NoteDeleted, Hunks: hunks{{Old: 1, Lines: "-z\n"}}},
			},
		},
		{"a new file in version 1", "write", `{"input":{"filePath":"a","content":"x\n"},"metadata":{"exists":false}}`, "", created},
		{"a new file in version 2", "write", `{"input":{"path":"a","content":"x\n"}}`, "Created file successfully: a", created},
		{"a file that was there", "write", `{"input":{"path":"a","content":"x\n"}}`, "Wrote file successfully: a", nil},
	} {
		var got []session.FileEdit
		if a := applied(tc.tool, gjson.Parse(tc.state), tc.said); a != nil {
			got = a.Edits
		}
		agenttest.Equal(t, tc.name, got, tc.want)
	}
}
