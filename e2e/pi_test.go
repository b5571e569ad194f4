//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/server/wire"
)

const piModel = "claude-sonnet-4-5"

// Pi asks for no permission unless an extension does.
var pi = agent{
	name: "pi", ready: piModel, permission: "It may change files.",
	configure: func(in installed) {
		in.env = append(in.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0")
		in.write(".pi/agent/models.json", fmt.Sprintf(`{"providers":{"mock":{"baseUrl":"%s/v1","api":"openai-completions",
			"apiKey":"mock","models":[{"id":%q,"reasoning":true}]}}}`, in.model.url, piModel))
		in.write(".pi/agent/settings.json", fmt.Sprintf(`{"defaultProvider":"mock","defaultModel":%q}`, piModel))
	},
}

const (
	piExtension = ".pi/agent/extensions/whowaits.js"
	// piGate is a user's extension, which asks before each call and has a command with a dialog.
	piGate = `export default function (pi) {
		pi.on("tool_call", async ({ input }, ctx) => {
			if (!(await ctx.ui.confirm("Run " + input.command + "?", "It may change files."))) return { block: true, reason: "Refused" };
		});
		pi.registerCommand("release", { handler: async (_, ctx) => void (await ctx.ui.input("Name the release")) });
	}`
)

func visitPi(t *testing.T, launch func(installed) *terminal) *paneVisit {
	t.Helper()
	return &paneVisit{*leave(t, pi, func(in installed) *terminal {
		in.write(".pi/agent/extensions/gate.js", piGate)
		return launch(in)
	})}
}

// tellPi sends a reply, which must be taken at once.
func (v *paneVisit) tellPi(text string) {
	v.t.Helper()
	check(v.t, v.post("reply", wire.ReplyRequest{Text: text}))
}

func (v *paneVisit) meetPiGate(prompt string) {
	v.t.Helper()
	v.tellPi(prompt)
	equal(v.t, "the ask", "Run touch notes.txt?", v.d.awaitStatus(v.id, "blocked permission").Ask.Summary)
	v.term.awaitText(v.permission)
}

func TestPiLifeCycle(t *testing.T) {
	t.Parallel()
	v := visitPi(t, launchWithHooks)
	v.id = v.d.await("a session with a pane that takes replies through the extension", func(l wire.Live) bool {
		return l.Client == "pi" && l.Source == "agent" && l.Status == "idle" && l.Terminal != nil && l.Directory == v.project
	}).ID
	v.term.submit("Take your time [held]")
	v.d.awaitStatus(v.id, "working")
	v.model.release()
	equal(t, "the last words", heldReply, v.d.awaitStatus(v.id, "done completed").LastWords)

	// Only the extension can reply past a draft.
	v.term.do("send-keys", "-l", "half a thought")
	v.term.awaitText("half a thought")
	v.meetPiGate("/new notes [tool]")
	equal(t, "a reply at the dialog", http.StatusConflict, statusOf(v.post("reply", wire.ReplyRequest{Text: "Yes"})))
	v.pressAt(v.permission, "enter")
	v.d.awaitStatus(v.id, "done completed")
	check(t, os.Remove(filepath.Join(v.project, "notes.txt")))

	v.meetPiGate("Start another [tool]")
	v.stopTurn()
	_, err := os.Stat(filepath.Join(v.project, "notes.txt"))
	equal(t, "the stopped call made no file", true, os.IsNotExist(err))
	v.term.awaitText("half a thought")

	v.tellPi("Think for a long time [hang]")
	v.d.awaitStatus(v.id, "working")
	want := []string{"Take your time [held]", "/new notes [tool]", "Start another [tool]", "Think for a long time [hang]"}
	eventually(t, func() string { return difference("the prompts", want, v.d.prompts(v.id)) })
	v.term.kill()
	v.d.awaitStatus(v.id, "done vanished")
	v.d.markSeen(v.id)
	v.d.awaitOnlyHistory(v.id)
}
