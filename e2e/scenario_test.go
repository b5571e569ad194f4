//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

const heldReply = "Let me think about that."

// A visit is one session of an agent in a terminal, with our daemon looking on.
type visit struct {
	installed
	d    daemon
	term *terminal
	id   string
}

func launchWithHooks(in installed) *terminal {
	in.t.Helper()
	in.setUp()
	return in.launch()
}

func launchAsItIs(in installed) *terminal { return in.launch() }

func killTerminal(_ installed, term *terminal) { term.kill() }

// Every agent goes through the same session: a turn, an approval, a denial, an MCP
// call, and kill -9 while it waits.
func TestEveryAgent(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name   string
		agent  agent
		launch func(installed) *terminal
		kill   func(installed, *terminal)
		source string
	}{
		{"gemini", gemini, launchWithHooks, killTerminal, "hook"},
		{"qwen", qwen, launchWithHooks, killTerminal, "hook"},
		{"opencode", opencode, launchWithHooks, killTerminal, "agent"},
		{"claude", claude, launchWithHooks, killTerminal, "agent"},
		{"codex in its daemon", codex, launchAsItIs, killCodexDaemon, "agent"},
		{"codex on its own", codex, launchCodexWithHooks, killTerminal, "hook"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			v := visit{installed: install(t, tc.agent)}
			v.addProbe(v.installed)
			v.d = v.serve()
			v.term = tc.launch(v.installed)

			v.beginTurn(tc.source)
			v.model.release()
			v.follow("end of turn", "done completed")
			v.d.await("the reply", func(l wire.Live) bool { return l.LastWords == heldReply })

			v.meetPermission("Start a notes file [tool]", tc.source)
			v.term.press("Enter")
			v.follow("approval", "done completed")
			check(t, os.Remove(filepath.Join(v.project, "notes.txt")))

			v.meetPermission("Start another [tool]", tc.source)
			v.term.press("Escape")
			v.follow("denial", "idle cancelled")

			v.term.submit("Try the probe [mcp]")
			v.follow("MCP call", "done completed")
			v.term.awaitNoWordOfHooks()

			v.meetPermission("Start a last one [tool]", tc.source)
			eventually(t, func() string { // an agent may ask before it has written the prompt down
				if slices.Contains(v.d.prompts(v.id), "Start a last one [tool]") {
					return ""
				}
				return "the last prompt is not stored"
			})
			tc.kill(v.installed, v.term)
			v.follow("kill -9", "done vanished")
			v.d.markSeen(v.id)
			v.d.awaitOnlyHistory(v.id)

			v.awaitTimeline("done completed", "blocked permission", "done completed",
				"blocked permission", "idle cancelled", "done completed", "blocked permission", "gone")
			v.checkRecord()
		})
	}
}

// beginTurn starts the session's first turn, which lasts until the model is released.
func (v *visit) beginTurn(source string) {
	v.t.Helper()
	v.term.submit("Take your time [held]")
	v.id = v.d.await("a turn in "+v.project+" that rests on the source "+source, func(l wire.Live) bool {
		return l.Client == v.name && l.Directory == v.project && l.Status == "working" && l.Source == source
	}).ID
	v.term.followed("prompt")
	v.term.awaitText(heldReply)
}

func (v *visit) follow(step, want string) {
	v.t.Helper()
	v.d.awaitStatus(v.id, want)
	v.term.followed(step)
}

// meetPermission submits a [tool] prompt, and waits until the agent asks.
func (v *visit) meetPermission(prompt, source string) {
	v.t.Helper()
	v.term.submit(prompt)
	v.follow("permission wait", "blocked permission")
	v.d.await("an ask about the command that rests on the source "+source, func(l wire.Live) bool {
		return l.ID == v.id && l.Source == source && l.Ask != nil && strings.Contains(l.Ask.Summary, "touch notes.txt")
	})
	if rows := v.d.live(); len(rows) != 1 {
		v.t.Errorf("want one live row, got %s", dump(rows))
	}
	v.term.awaitText(v.permission)
}

// awaitTimeline is the daemon's, from the first turn on. Only some agents show
// themselves before their first prompt, as idle.
func (v *visit) awaitTimeline(want ...string) {
	v.t.Helper()
	var entries []wire.Entry
	eventually(v.t, func() string {
		entries = v.d.entries(v.id)
		if len(entries) == 0 {
			return "the timeline of " + v.id + " is empty"
		}
		return ""
	})
	if entries[0].To == "idle" {
		want = slices.Insert(want, 0, "idle")
	}
	v.d.awaitTimeline(v.id, want...)
}

// checkRecord looks at what History keeps, once the agent is dead.
func (v *visit) checkRecord() {
	v.t.Helper()
	// A new daemon says when it has read every file, so no second copy can still be on its way.
	v.d.stop(syscall.SIGTERM)
	v.d = v.serve()
	v.d.awaitOnlyHistory(v.id)
	equal(v.t, "stored prompts", []string{
		"Take your time [held]", "Start a notes file [tool]", "Start another [tool]", "Try the probe [mcp]", "Start a last one [tool]",
	}, v.d.prompts(v.id))

	calls := v.d.api().Calls(v.id).Calls
	pings := slices.DeleteFunc(slices.Clone(calls), func(c wire.Call) bool { return !strings.HasSuffix(c.Tool, "ping") })
	if len(pings) != 1 || !pings[0].OK || !pings[0].Finished {
		v.t.Errorf("want one MCP call that succeeded, got %s", dump(calls))
	}
	// The transcript alone would give that answer too.
	if logs, _ := filepath.Glob(filepath.Join(v.data, "mcp", "*.jsonl")); len(logs) == 0 {
		v.t.Error("the MCP wrapper recorded nothing")
	}
}
