package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"whowaits/internal/session"
)

const patch = "*** Begin Patch\n*** Update File: f\n@@\n a\n-b\n+c\n*** End Patch"

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

func TestEditsAreRead(t *testing.T) {
	const change, diff = `"old_string":"a\nb","new_string":"a\nc"`, "--- f\n+++ f\n@@\n a\n-b\n+c\n"
	for _, c := range []struct{ tool, input, want, command string }{
		{"Edit", `{"file_path":"f",` + change + `}`, diff, ""},
		{"MultiEdit", `{"file_path":"f","edits":[{` + change + `}]}`, diff, ""},
		{"edit", `{"filePath":"f","oldString":"a\nb","newString":"a\nc"}`, diff, ""},
		{"mcp__fs__edit_file", `{"path":"f","edits":[{"oldText":"a\nb","newText":"a\nc"}]}`, diff, ""},
		{"write_file", `{"file_path":"f","content":"a\n\n"}`, "--- f\n+++ f\n@@ the whole file @@\n+a\n+\n", ""},
		{"apply_patch", patch, diff, ""},
		{"apply_patch", `{"patchText":` + quoted(patch) + `}`, diff, ""},
		{"shell", `{"command":["apply_patch",` + quoted(patch) + `]}`, diff, ""},
		{"shell", `{"cmd":` + quoted("apply_patch <<'EOF'\n"+patch+"\nEOF") + `}`, diff, ""},
		{"shell", `{"cmd":` + quoted("apply_patch <<'EOF'\n"+patch+"\nEOF\nrm x") + `}`, diff, "apply_patch <<'EOF'\n" + patch + "\nEOF\nrm x"},
		{
			"apply_patch", "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n@@ def f\n-x",
			"--- a\n+++ a\n@@ new @@\n@@\n+1\n--- b\n+++ b\n@@ deleted @@\n--- c\n+++ c\n@@ moved to d @@\n@@ def f\n-x\n", "",
		},
		// These only look like edits.
		{"upload", `{"path":"f","content":"a"}`, "", ""},
		{"MultiEdit", `{"file_path":"f","edits":[null,1]}`, "", ""},
		{"shell", `{"cmd":` + quoted("cat <<EOF\n"+patch+"\nEOF") + `}`, "", "cat <<EOF\n" + patch + "\nEOF"},
		{"shell", `{"command":["bash","-lc","a b"]}`, "", "bash -lc 'a b'"},
	} {
		a := Tools{"shell": session.ActionCommand}.Call("", c.tool, c.input).Action
		if got := unified(a.Edits); got != c.want || a.Command != c.command || (a.Kind == session.ActionEdit) != (c.want != "") {
			t.Errorf("%s %s: a %s with the command %q and the diff\n%q, want\n%q", c.tool, c.input, a.Kind, a.Command, got, c.want)
		}
	}
}

func TestOnlyAnAgentsOwnDiffHasLineNumbers(t *testing.T) {
	const diff = "--- f\n+++ f\n@@ -4,2 +5,2 @@\n a\n--- b\n+c\n"
	if got := unified(Applied("f", diff+"\\ No newline at end of file\n").Edits); got != diff {
		t.Errorf("got %q, want %q", got, diff)
	}
	if got := Compare("1\n2\n3\n", "1\n2\nx\n", 1); len(got) != 1 || got[0] != (session.Hunk{Lines: " 2\n-3\n+x\n"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzAction(f *testing.F) {
	for _, input := range []string{patch, "@@ -1 +1 @@\n-a\n\n+b", `{"cmd":` + quoted("apply_patch "+patch) + `}`, `{"path":"f","old_str":"","new_str":"\r"}`} {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		a := Tools{}.Call("", "apply_patch", input).Action
		Detail(a, input)
		for _, e := range append(a.Edits, session.FileEdit{Hunks: Hunks(input)}) {
			for _, h := range e.Hunks {
				for line := range strings.Lines(h.Lines) {
					if !strings.ContainsAny(line[:1], "+- ") || !strings.HasSuffix(line, "\n") {
						t.Errorf("the line %q is not marked, or has no end", line)
					}
				}
			}
		}
	})
}
