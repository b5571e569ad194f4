package agent_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestTheEditsMadeAreThoseOfTheFilesOwnText(t *testing.T) {
	call := agent.Tools{}.Call("1", "write_file", `{"file_path":"/r/src/a","content":"asked"}`)
	edit := func(note string, h session.Hunk) []session.FileEdit {
		return []session.FileEdit{{Path: "/r/src/a", Note: note, Hunks: []session.Hunk{h}}}
	}
	for display, want := range map[string][]session.FileEdit{
		// Qwen Code's diff ignores white space.
		`"fileDiff":"@@ -1,2 +1,2 @@\n  a\n-b\n+c\n","originalContent":"a\nb\n","newContent":" a\nc\n"`: edit("", session.Hunk{Old: 1, New: 1, Lines: "-a\n+ a\n-b\n+c\n"}),
		`"fileDiff":"Index: a\n","originalContent":"a\n","newContent":" a\n"`:                           edit("", session.Hunk{Old: 1, New: 1, Lines: "-a\n+ a\n"}),
		`"fileDiff":"Index: a\n","originalContent":"a\n","newContent":"a\n"`:                            nil,
		`"fileDiff":"@@ -0,0 +1 @@\n+a\n","originalContent":null,"newContent":"a\n"`:                    edit(session.NoteNew, session.Hunk{New: 1, Lines: "+a\n"}),
		`"fileDiff":"@@ -0,0 +1 @@\n+a\n","originalContent":"","newContent":"a\n","isNewFile":false`:    edit("", session.Hunk{New: 1, Lines: "+a\n"}),
		`"fileDiff":"@@ -1 +1 @@\n-a\n","truncatedForSession":true`:                                     edit(session.NoteWhole, session.Hunk{New: 1, Lines: "+asked\n", NewUnended: true}),
	} {
		result := session.Message{Action: agent.Displayed(gjson.Parse(`{"fileName":"a",` + display + `}`))}
		agenttest.Equal(t, display, session.EditsMade(&call, &result), want)
	}
}

func TestACommandThatMentionsAPatchHasMadeNoEdit(t *testing.T) {
	call := agent.Tools{"sh": session.ActionCommand}.Call("1", "sh", `{"command":"cat > notes <<E\napply_patch\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nE"}`)
	agenttest.Equal(t, "its edits", session.EditsMade(&call, &session.Message{}), nil)
}
