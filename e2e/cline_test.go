//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

const (
	clineModel = "claude-sonnet-4-5"
	clineHub   = ".cline/data/locks/hub/production.json"
)

// Cline asks for permission only if it is started with --auto-approve false.
var cline = agent{
	name: "cline", ready: "Auto-approve all", permission: "Approve tool call?",
	configure: func(in installed) {
		// Its hub has a fixed port otherwise, which may be that of the user's own.
		in.env = append(in.env, fmt.Sprint("CLINE_HUB_PORT=", in.freePort()), "CLINE_NO_AUTO_UPDATE=1", "CLINE_DISABLE_CLINE_PASS_NOTICE=1")
		in.write(".cline/data/settings/global-settings.json", `{"telemetryOptOut":true,"autoUpdateEnabled":false}`)
		in.write(".cline/data/settings/providers.json", fmt.Sprintf(`{"version":1,"lastUsedProvider":"openai-compatible","modes":{},
			"providers":{"openai-compatible":{"updatedAt":"2026-01-01T00:00:00.000Z","tokenSource":"manual",
			"settings":{"provider":"openai-compatible","apiKey":"mock","model":%q,"baseUrl":"%s/v1"}}}}`, clineModel, in.model.url))
		in.t.Cleanup(func() { killClineHub(in) })
	},
}

// killClineHub is kill -9 of the hub that the world's Cline has started, if it has.
func killClineHub(in installed) {
	content, _ := os.ReadFile(filepath.Join(in.home, clineHub))
	pid := gjson.GetBytes(content, "pid").Int()
	killAll(in.t, func(p *process.Process) bool { return int64(p.Pid) == pid && in.houses(p) })
}

// launchInClineHub starts Cline as any launch but the first does, and has it ask for permission.
func launchInClineHub(in installed) *terminal {
	in.mustRun(in.bin, "hub", "start")
	return in.launch("--auto-approve", "false")
}

func TestClineIsFollowedAndAnsweredThroughItsHub(t *testing.T) {
	t.Parallel()
	v := leave(t, cline, launchInClineHub)
	prompts := []string{"Take your time [held]", "Start a notes file [tool]", "Pick a database [ask]"}
	v.beginTurn("agent")
	v.model.release()
	row := v.d.awaitStatus(v.id, "done completed")
	equal(t, "whether its pane is known", true, slices.Contains(row.Can, "screen"))

	v.cli("reply", v.id, prompts[1])
	ask := v.nextAsk()
	equal(t, "the command", "touch notes.txt", ask.Detail)
	v.term.awaitText(v.permission)
	check(t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow"}))
	v.expectNotes(true)
	v.expectStale(ask)
	// The totals come before the stop, since Cline does not always record an error for the call that it ends.
	v.d.awaitTotals(v.id, harness.Counts{Prompts: 2, Calls: 1, Tokens: v.model.spent(prompts[:2]...)})

	// The answered dialog is still on the screen, and the reply does not go through it.
	v.cli("reply", v.id, prompts[2])
	row = v.d.awaitStatus(v.id, "blocked question")
	equal(t, "the question, which only the terminal can answer", []any{"Which database should we use?", false}, []any{row.Ask.Summary, row.Ask.Answerable})
	v.cli("stop", v.id)
	v.d.await("the end of the turn", func(l wire.Live) bool { return l.ID == v.id && l.Status == "idle" })
	equal(t, "stored prompts", prompts, v.d.prompts(v.id))

	// The hub outlives the terminal, and still calls the session idle.
	v.term.kill()
	v.d.awaitOnlyHistory(v.id)
	hub := gjson.Parse(v.read(clineHub))
	equal(t, "whether the hub runs", true, slices.ContainsFunc(v.residents(), func(p string) bool { return strings.HasPrefix(p, hub.Get("pid").Raw+" ") }))

	shown := v.cli("doctor") + dump(get[any](v.d, "/api/sources"))
	check(t, filepath.WalkDir(v.data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // the daemon may have just removed it
			shown += string(content)
		}
		return nil
	}))
	equal(t, "whether the hub's token is shown or stored", false, strings.Contains(shown, hub.Get("authToken").Str))
}
