package claude_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestAnEmptyFileThatIsFilledIsNotNew(t *testing.T) {
	c := newSession()
	for backup, want := range map[any]string{"6f6b50a148b7f330@v1": "", nil: session.NoteNew} {
		b := parse(t, "c.jsonl",
			agenttest.Line(object{"type": "file-history-delta", "messageId": "another call", "backup": object{"backupFileName": "00fd562c04358755@v1"}}),
			agenttest.Line(object{"type": "file-history-delta", "messageId": "call", "backup": object{"backupFileName": backup}}),
			userWith(c, []object{{"type": "tool_result", "tool_use_id": "a", "content": "File created successfully at: /a"}}, object{
				"parentUuid": "call", "toolUseResult": object{"type": "create", "filePath": "/a", "content": "x\n", "structuredPatch": []object{}},
			}))
		agenttest.Equal(t, "edits", b.Messages[0].Action.Edits, []session.FileEdit{{Path: "/a", Note: want, Hunks: []session.Hunk{{New: 1, Lines: "+x\n"}}}})
	}
}
