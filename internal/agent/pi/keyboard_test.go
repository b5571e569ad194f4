package pi

import (
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
)

// The screens are of Pi 1.11.0.
func TestRealScreensAreRead(t *testing.T) {
	agenttest.ReadsScreens(t, keyboard, map[string]string{
		"idle": "empty", "narrow": "empty", "own-command": "empty", "failed": "empty",
		"working": "working empty", "narrow-working": "working empty",
		"working-draft": "working draft: typed meanwhile", "draft": "draft: half a thought",
		"pasted": "draft: -first $HOME `x`\n\n  third", "long": "draft: -first $HOME `x`\n\n  third[paste #1 +31 lines]",
		"scrolled": "draft: l7\nl8\nl9\nl10\nl11\nl12\nl13\nl14\n",
		"confirm":  "dialog", "input": "dialog", "editor": "dialog", "model": "dialog", "settings": "dialog",
		"shell": "mode", "slash": "mode",
	})
}

func FuzzKeyboard(f *testing.F) { agenttest.FuzzKeyboard(f, keyboard) }

func TestCommandsAreNotSentAsPrompts(t *testing.T) {
	for text, want := range map[string]string{"/new": "", " \n/quit": "", "!ls": "", "!!ls": "", "stop!": "stop!", "see @a.go": "see @a.go "} {
		got, err := keyboard.Literal(text)
		agenttest.Equal(t, text, got, want)
		agenttest.Equal(t, text+" is refused", err != nil, want == "")
	}
}

func TestEachValueIsAnArgumentOfItsOwn(t *testing.T) {
	agenttest.Equal(t, "with nothing", len(launch.Args(agent.Opening{})), 0)
	agenttest.Equal(t, "with both", launch.Args(agent.Opening{ID: "s", Model: "m"}), []string{"--session-id", "s", "--model", "m"})
}
