package claude

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestInputIsReadFromRealScreens(t *testing.T) {
	agenttest.ReadsScreens(t, keyboard, map[string]string{
		"empty": "empty", "narrow-empty": "empty", "working": "working empty", "vim-working": "empty",
		"draft": "draft: my draft\n  line 2", "narrow-draft": "draft: a draft that is wider than\n  this pane",
		"pasted":     "draft: [Pasted text #1 +3 lines]",
		"permission": "dialog", "narrow-dialog": "dialog", "narrow-ask": "dialog", "search": "dialog",
		"shell-mode": "mode", "vim-shell-mode": "mode", "agents": "mode", "exited": "unrecognised",
	})
	read := func(name string, replace ...string) string {
		return agenttest.Describe(readInput(agenttest.Captured(t, name, replace...)))
	}
	agenttest.Equal(t, "a scrolled draft", read("scrolled", " word", "")[:26], "draft: line 190\n  line 191")
	agenttest.Equal(t, "a suggestion", read("draft", "my draft\n  line 2", "\x1b[7mr\x1b[0;2mun the tests\x1b[0m"), "empty")
	agenttest.Equal(t, "a subagent's input", read("draft", "my draft\n  line 2", "\x1b[7mM\x1b[0;2message @scout…\x1b[0m"), "mode")
	agenttest.Equal(t, "a shell below a killed agent", read("empty", "for agents", "for agents\n$"), "unrecognised")
	agenttest.Equal(t, "inserting", readInput(agenttest.Captured(t, "vim-working")).Inserting, true)
}

func TestADraftDoesNotReplaceAStashedOne(t *testing.T) {
	for name, want := range map[string]bool{"draft": true, "second-draft": false, "narrow-two-drafts": false} {
		agenttest.Equal(t, name, readInput(agenttest.Captured(t, name)).SetAside != nil, want)
	}
}

func TestAReplyIsNoCommand(t *testing.T) {
	for text, want := range map[string]string{
		"!ls": " !ls ", "/tmp/a is bad": "/tmp/a is bad ", "see @a": "see @a ", "exit early": "exit early ",
		"/clear": "", "/model opus": "", "/a:b\nmore": "", "exit": "", ":wq": "",
	} {
		if got, err := literal(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func FuzzReadInput(f *testing.F) { agenttest.FuzzKeyboard(f, keyboard) }
