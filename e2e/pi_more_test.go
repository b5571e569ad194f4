//go:build e2e && more

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

func launchPiOutsideTmux(in installed) *terminal {
	in.t.Helper()
	in.setUp()
	return outsideTmux(in)
}

// followPi waits until the one connected session is another than it was, and takes replies.
func (v *paneVisit) followPi() {
	v.t.Helper()
	eventually(v.t, func() string {
		rows := slices.DeleteFunc(v.d.live(), func(l wire.Live) bool { return !l.Connected })
		if len(rows) != 1 || rows[0].ID == v.id || !slices.Contains(rows[0].Can, "reply") {
			return "the connected sessions are " + dump(rows)
		}
		v.id = rows[0].ID
		return ""
	})
}

func (v *paneVisit) askPi(prompt string) {
	v.t.Helper()
	v.tellPi(prompt)
	v.d.await("the answer to "+prompt, func(l wire.Live) bool {
		return l.ID == v.id && l.Status == "done" && strings.Contains(l.LastWords, prompt)
	})
}

// commandPi runs a slash command, whose name may be on the screen already.
func (v *paneVisit) commandPi(command string) {
	v.t.Helper()
	v.term.do("send-keys", "-l", command+" ")
	v.term.press("Enter")
}

func TestPiIsFollowedFromSessionToSession(t *testing.T) {
	t.Parallel()
	v := visitPi(t, launchPiOutsideTmux)
	v.followPi()
	first := v.id
	v.askPi("Describe the cart")
	v.askPi("And the invoice")

	v.commandPi("/new")
	v.followPi()
	v.askPi("Something else")

	v.commandPi("/resume")
	v.term.awaitText("Describe the cart")
	v.term.press("Down")
	v.term.press("Enter")
	v.followPi()
	equal(t, "the resumed session", first, v.id)

	v.commandPi("/fork")
	v.term.awaitText("Message 2 of 2")
	v.term.press("Enter")
	v.followPi()
	v.term.press("C-u")
	v.askPi("In the fork")

	v.commandPi("/reload")
	v.term.awaitText("Reloaded")
	v.askPi("After the reload")

	v.commandPi("/quit")
	eventually(t, func() string {
		return difference("a session is connected", false, slices.ContainsFunc(v.d.live(), func(l wire.Live) bool { return l.Connected }))
	})
}

func TestPiIsSteeredOutsideTmux(t *testing.T) {
	t.Parallel()
	v := visitPi(t, func(in installed) *terminal {
		in.set(".pi/agent/settings.json", "retry", map[string]any{"enabled": false})
		in.set(".pi/agent/settings.json", "compaction", map[string]any{"keepRecentTokens": 1})
		return launchPiOutsideTmux(in)
	})
	v.followPi()
	v.commandPi("/release")
	equal(t, "a dialog outside a turn", "Name the release", v.d.awaitStatus(v.id, "blocked dialog").Ask.Summary)
	v.term.press("Escape")
	v.d.awaitStatus(v.id, "idle")

	v.tellPi("Think for a long time [hang]")
	v.model.awaitScript("hang")
	v.d.awaitStatus(v.id, "working")
	v.stopTurn()
	v.tellPi("Start two [twotools]")
	v.d.awaitStatus(v.id, "blocked permission")
	v.stopTurn()

	v.tellPi("Take your time [held]")
	v.model.awaitScript("held")
	v.tellPi("And then this")
	v.model.release()
	v.d.await("the answer to both", func(l wire.Live) bool { return l.Status == "done" && strings.Contains(l.LastWords, "And then this") })

	v.tellPi("Fail [error]")
	v.d.awaitStatus(v.id, "done error")
	v.tellPi("Too much [error:429]")
	v.d.await("a limit", func(l wire.Live) bool { return l.Outcome == "rate_limited" })
	v.commandPi("/compact")
	v.d.awaitStatus(v.id, "done completed")

	// A wait that begins while the daemon is down is found.
	v.d.stop(syscall.SIGTERM)
	v.term.submit("Start a notes file [tool]")
	v.term.awaitText(v.permission)
	v.d = v.serve()
	v.d.awaitStatus(v.id, "blocked permission")
	v.stopTurn()

	mentions(t, v.cli("setup", "pi", "--remove", "--yes"), "whowaits.js")
	v.commandPi("/reload")
	v.d.awaitAbsence(v.id)
}

func TestPiKeepsNoTextOfAnExcludedFolder(t *testing.T) {
	t.Parallel()
	v := &paneVisit{absence{visit: visit{installed: install(t, pi)}}}
	v.write(".pi/agent/extensions/gate.js", piGate)
	v.d = v.start("--data", v.data, "--exclude", v.project).indexed()
	v.term = launchPiOutsideTmux(v.installed)
	v.followPi()
	v.tellPi("Describe the quokka")
	v.d.awaitStatus(v.id, "done completed")
	v.meetPiGate("Start a notes file [tool]")
	equal(t, "the files with its text", "", v.run("grep", "-rlE", "quokka|notes.txt", v.data).stdout)
}

func TestPisCallsToAWrappedServerJoinItsSession(t *testing.T) {
	t.Parallel()
	v := &paneVisit{*leave(t, pi, func(in installed) *terminal {
		in.mustRun(in.bin, append([]string{"mcp", "add", "probe", "--exposure", "direct", "--"}, in.probe()...)...)
		return launchPiOutsideTmux(in)
	})}
	v.followPi()
	v.tellPi("Try the probe [mcp]")
	v.d.awaitStatus(v.id, "done completed")
	v.commandPi("/quit")
	v.d.markSeen(v.id)
	v.d.awaitOnlyHistory(v.id)
	calls := v.d.api().Calls(v.id).Calls
	if len(calls) != 1 || !calls[0].OK || !strings.HasSuffix(calls[0].Tool, "ping") {
		t.Errorf("want one MCP call that succeeded, got %s", dump(calls))
	}
}

func TestPiRunsOnWithoutOurProgram(t *testing.T) {
	t.Parallel()
	in := install(t, pi)
	in.setUp()
	mentions(t, in.mustRun(in.bin, "-p", "Describe the cart"), "Mock reply to: Describe the cart")

	command := strings.SplitAfterN(in.read(piExtension), `...args] = ["`, 2)
	in.write(piExtension, command[0]+"/missing"+command[1])
	r := in.run(in.bin, "-p", "And the invoice")
	equal(t, "what Pi prints", []string{"Mock reply to: And the invoice\n", ""}, []string{r.stdout, r.stderr})
}

func TestPiResumes(t *testing.T) {
	t.Parallel()
	resumes(install(t, pi), "-p")
}

// With no extension, the session is known by the id that we gave it, and is typed at.
func TestPiStartsInTmuxWithNoSetup(t *testing.T) {
	t.Parallel()
	v := &paneVisit{absence{visit: visit{installed: install(t, pi)}}}
	for i, entry := range v.env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			v.env[i] = "PATH=" + path + ":" + filepath.Dir(v.bin) + ":" + filepath.Dir(need(t, "tmux", "install tmux"))
		}
	}
	v.env = append(v.env, "TMUX_TMPDIR="+v.tmp)
	t.Cleanup(func() { v.run("tmux", "kill-server") })
	v.d = v.serve()

	const prompt = "@cart --version $HOME\nand a second line"
	var started wire.NewSession
	r := v.run(binary, "new", "--data", v.data, "--json", "--trust", "--client", "pi", "--model", "mock/"+piModel, "--", prompt)
	if json.Unmarshal([]byte(r.stdout), &started) != nil {
		t.Fatalf("whowaits new: %+v", r)
	}
	v.id = started.ID
	v.d.awaitStatus(v.id, "done completed")

	long := strings.Repeat("a line\n", 30) + "take your time [hang]"
	v.replyOnceReady(long)
	v.model.awaitScript("hang")
	v.d.awaitStatus(v.id, "working")
	check(t, v.post("stop", nil))
	v.d.awaitStatus(v.id, "idle cancelled")
	v.replyOnceReady("And @cart")
	v.d.awaitStatus(v.id, "done completed")
	equal(t, "the prompts", []string{prompt, long, "And @cart"}, v.d.prompts(v.id))
	check(t, v.post("close", nil))
	_, err := os.Stat(filepath.Join(v.home, piExtension))
	equal(t, "there is no extension", true, os.IsNotExist(err))
}
