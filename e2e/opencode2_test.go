//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

const opencodeService = ".local/state/opencode/service.json"

var opencode2 = agent{
	name: "opencode", program: "@opencode/cli/bin/opencode.exe", permission: opencode.permission,
	ready: "claude-sonnet-4-5 mock", // it shows its prompt earlier, and ignores Enter until then
	configure: func(in installed) {
		configureOpenCode(in)
		// Its service has a fixed port otherwise, which may be that of the user's own.
		in.write(".config/opencode/service.json", fmt.Sprintf(`{"port":%d}`, in.freePort()))
		in.t.Cleanup(func() { killOpenCodeService(in) })
	},
}

// killOpenCodeService is kill -9 of the service that the world's OpenCode has started, if it has.
func killOpenCodeService(in installed) {
	content, _ := os.ReadFile(filepath.Join(in.home, opencodeService))
	pid := gjson.GetBytes(content, "pid").Int()
	killAll(in.t, func(p *process.Process) bool { return int64(p.Pid) == pid && in.houses(p) })
}

func (v *absence) steerOpenCode2() {
	v.t.Helper()
	v.steerOpenCode("Always allow shell `touch *` in this project (saved in OpenCode's database)")
	equal(v.t, "the saved rules", []string{"shell touch *"}, v.queryOpenCode(`SELECT action || ' ' || resource FROM permission`))
}

func TestOpenCode2IsFollowedAndAnsweredThroughItsService(t *testing.T) {
	t.Parallel()
	v := leave(t, opencode2, launchAsItIs)
	v.beginTurn("agent")
	v.model.release()
	v.follow("end of turn", "done completed")
	v.d.await("the reply", func(l wire.Live) bool { return l.LastWords == heldReply })

	// From here on our plugin is in the service too.
	v.setUp()
	eventually(t, func() string {
		plugins := gjson.Parse(v.mustRun(v.bin, "api", "get", "/api/plugin?location[directory]="+v.project))
		return difference("the state of our plugin", "active", plugins.Get(`data.#(id=="whowaits").state.status`).Str)
	})
	v.allowAndDeny()

	ask := v.provoke("I will press Escape [tool]")
	if rows := v.d.live(); len(rows) != 1 || len(rows[0].MoreAsks) > 0 {
		t.Errorf("want one row with one ask, got %s", dump(rows))
	}
	v.term.awaitText(v.permission)
	v.term.press("Escape")
	v.follow("denial", "idle cancelled")
	v.expectStale(ask)

	// The session's own dates now say that it is busy. Its tab says that it is open.
	v.d.stop(syscall.SIGTERM)
	v.d = v.serve()
	v.d.await("the session at rest", func(l wire.Live) bool { return l.ID == v.id && l.Status == "idle" && l.CanReply })
	v.cli("reply", v.id, "Pick a database [ask]")
	ask = v.nextAsk()
	equal(t, "the question", "Which database should we use?", ask.Questions[0].Text)
	check(t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow", Answers: map[string]wire.Picks{"0": {"A shoebox"}}}))
	v.follow("answer", "done completed")
	v.awaitResult("A shoebox")

	prompts := []string{"Take your time [held]", "Start a notes file [tool]", "Start another [tool]", "I will press Escape [tool]", "Pick a database [ask]"}
	v.d.awaitTotals(v.id, harness.Counts{Prompts: 5, Calls: 4, Errors: 2, Tokens: v.model.spent(prompts...)})
	equal(t, "stored prompts", prompts, v.d.prompts(v.id))

	// The service outlives the terminal, but the session is no longer open, and can be resumed.
	v.d.markSeen(v.id)
	v.term.kill()
	v.d.awaitOnlyHistory(v.id)
	v.term = v.openTerminal("PATH="+filepath.Dir(v.bin)+":/usr/bin:/bin", binary, "resume", v.id, "--data", v.data)
	v.term.awaitText("The tool call is finished.")
	v.term.submit("Back again")
	v.follow("resumed turn", "done completed")
	v.steerOpenCode2()
	ask = v.provoke("Start a last one [slow]")
	equal(t, "the sessions", 1, len(v.d.live()))

	password := []byte(gjson.Get(v.read(opencodeService), "password").Str)
	v.term.kill() // or it would start another service
	killOpenCodeService(v.installed)
	eventually(t, func() string {
		entries := v.d.entries(v.id)
		return difference("the last entry", []string{"blocked", "gone"}, []string{entries[len(entries)-1].From, entries[len(entries)-1].To})
	})
	v.expectStale(ask)

	shown := v.cli("doctor") + dump(get[any](v.d, "/api/sources"))
	check(t, filepath.WalkDir(v.data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // the daemon has just removed it
		}
		if content, _ := os.ReadFile(path); bytes.Contains(content, password) {
			t.Errorf("%s holds the service's password", path)
		}
		return nil
	}))
	equal(t, "whether the password is shown", false, bytes.Contains([]byte(shown), password))
}

func TestOpenCode2OnItsOwnIsAnsweredThroughItsPlugin(t *testing.T) {
	t.Parallel()
	v := leave(t, opencode2, func(in installed) *terminal {
		in.setUp()
		return outsideTmux(in, "--standalone")
	})
	v.allowAndDeny()

	v.term.submit("Pick a database [ask]")
	row := v.d.awaitStatus(v.id, "blocked question")
	equal(t, "the question, which only the terminal can answer", []any{"Which database should we use?", false}, []any{row.Ask.Summary, row.Ask.Answerable})
	v.term.awaitText("Postgres")
	v.term.press("Escape")
	v.follow("dismissal", "idle cancelled")

	v.steerOpenCode2()
	v.d.markSeen(v.id)
	v.term.kill()
	v.d.awaitOnlyHistory(v.id)
}
