//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/server/wire"
)

// copilotModel is one that Copilot CLI knows. Its tools and prompt depend on the name.
const copilotModel = "claude-sonnet-4.5"

var copilot = agent{
	name: "copilot", ready: "/ commands", permission: "Do you want to run this command?",
	configure: func(in installed) {
		in.env = append(in.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_BASE_URL="+in.model.url+"/v1", "COPILOT_MODEL="+copilotModel)
		in.write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders":[%q]}`, in.project))
	},
}

// A copilotVisit is a session of Copilot CLI in tmux, with no setup.
type copilotVisit struct{ *absence }

func visitCopilot(t *testing.T, launch func(installed) *terminal) copilotVisit {
	t.Helper()
	v := copilotVisit{leave(t, copilot, launch)}
	v.id = awaitIdle(v.d, "").ID
	return v
}

// reply types text into the pane, once the last turn has ended there too.
func (v copilotVisit) reply(text string) {
	v.t.Helper()
	check(v.t, (&typist{visit: v.visit}).replyWhenIdle(text))
}

func (v copilotVisit) stopTurn() {
	v.t.Helper()
	check(v.t, v.d.Send(v.t.Context(), "POST", "/api/agents/"+v.id+"/stop", nil, nil))
}

// Each prompt is typed by us, and each answer is a key in its pane.
func TestCopilotLifeCycle(t *testing.T) {
	t.Parallel()
	v := visitCopilot(t, launchAsItIs)
	prompts := []string{"Start two files [twotools]", "Think it over [hang]", "Start a last one [tool]"}

	v.reply(prompts[0])
	for range 2 {
		ask := v.nextAsk()
		v.term.awaitText(v.permission)
		equal(t, "a reply at the dialog", "dialog_open", codeOf((&typist{visit: v.visit}).reply("1")))
		check(t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow"}))
		v.expectStale(ask)
	}
	v.d.awaitStatus(v.id, "done completed")
	check(t, os.Remove(filepath.Join(v.project, "one.txt")))
	check(t, os.Remove(filepath.Join(v.project, "two.txt")))

	v.reply(prompts[1])
	v.d.awaitStatus(v.id, "working")
	v.term.awaitText(heldReply)
	v.stopTurn()
	v.d.awaitStatus(v.id, "idle cancelled")

	v.reply(prompts[2])
	mentions(t, v.nextAsk().Summary, "touch notes.txt")
	eventually(t, func() string { return difference("the prompts", prompts, v.d.prompts(v.id)) })
	v.term.kill()
	v.d.awaitStatus(v.id, "done vanished")
	v.d.markSeen(v.id)
	v.d.awaitOnlyHistory(v.id)
}
