package copilot

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// The screens are of Copilot CLI 1.0.102.
func TestRealScreensAreRead(t *testing.T) {
	want := map[string]string{
		"idle": "empty", "narrow": "empty", "vim-insert": "empty", "stashed": "empty", "plan-mode": "empty",
		"working": "working empty", "narrow-working": "working empty", "background": "working empty",
		"working-draft": "working draft: typed meanwhile", "draft": "draft: half a thought",
		"pasted": "draft: -first $HOME `x`\nsecond line\n\n  fourth [held]", "pasted-long": "draft: [Paste #1 - 40 lines]",
		"narrow-draft": "draft: a thought that is too long for\none line of this pane",
		"shell":        "mode", "shell-pasted": "working mode", "slash": "mode", "search": "mode", "vim-normal": "mode",
		"sidebar": "unrecognised", "sidebar-focus": "unrecognised", "tab": "unrecognised",
	}
	for name := range strings.FieldsSeq(dialogScreens) {
		want[name] = "dialog"
	}
	agenttest.ReadsScreens(t, newKeyboard(), want)
}

const dialogScreens = "permission permission2 narrow-permission subagent-permission tall edit create path path-shell mcp plan trust" +
	" question question-moved question-text"

func TestNoPartOfADialogPassesForTheInput(t *testing.T) {
	for name := range strings.FieldsSeq(dialogScreens) {
		lines := agenttest.Captured(t, name).Lines
		for i := range lines {
			for _, part := range [][]string{lines[:i], lines[i:]} {
				if state := readInput(session.Screen{Lines: part}).State; state == agent.Empty || state == agent.Draft {
					t.Errorf("%s, cut at line %d, is taken for the input", name, i)
				}
			}
		}
	}
}

func TestAStashIsNotOverwritten(t *testing.T) {
	agenttest.Equal(t, "with none", len(readInput(agenttest.Captured(t, "draft")).SetAside), 1)
	agenttest.Equal(t, "with one", len(readInput(agenttest.Captured(t, "working-draft")).SetAside), 0)
}

func TestOnlyAQuestionIsClosedBeforeAStop(t *testing.T) {
	for name, want := range map[string]session.Key{"question": session.Escape, "question-text": session.Escape, "permission": "", "plan": ""} {
		agenttest.Equal(t, name, readInput(agenttest.Captured(t, name)).Close, want)
	}
}

func TestCommandsAreNotSentAsPrompts(t *testing.T) {
	for text, want := range map[string]string{
		"/clear": "", " \n/exit now": "", "!ls": "", "& open a pull request": "", "exit": "", "Quit": "", ":q": "", ":wq!": "", "$": "", "?": "",
		strings.Repeat("a", longestReply+1): "", "exit early": "exit early", "$5 is fine": "$5 is fine", "see @a.go": "see @a.go ",
	} {
		got, err := literal(text)
		agenttest.Equal(t, session.Cut(text, 20), got, want)
		agenttest.Equal(t, session.Cut(text, 20)+" is refused", err != nil, want == "")
	}
}

func FuzzKeyboard(f *testing.F) { agenttest.FuzzKeyboard(f, newKeyboard()) }
