//go:build e2e && more

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/server/wire"
)

// heldProbe runs the MCP server $1, and holds its tool's result back until the file $2 exists.
const heldProbe = `node "$1" | while read -r line; do
	case $line in *'"text":"pong"'*) until [ -e "$2" ]; do sleep 0.1; done; esac
	printf '%s\n' "$line"
done`

// No hook fires between the approval and the tool's end.
func TestAnApprovedToolIsWorkWhileItRuns(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent     agent
		addServer func(in installed, args []string)
		launch    func(installed) *terminal
		dialog    string
	}{
		{gemini, func(in installed, args []string) {
			in.set(geminiSettings, "mcpServers", map[string]any{"probe": map[string]any{"command": "sh", "args": args}})
		}, launchWithHooks, "Allow execution of MCP tool"},
		{codex, func(in installed, args []string) {
			const config = ".codex/config.toml"
			in.write(config, in.read(config)+fmt.Sprintf("\n[mcp_servers.probe]\ncommand = \"sh\"\nargs = %s\n", dump(args)))
		}, launchCodexWithHooks, "Allow the probe MCP server"},
	} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			v := visit{installed: install(t, tc.agent)}
			released := filepath.Join(v.dir, "released")
			tc.addServer(v.installed, []string{"-c", heldProbe, "sh", filepath.Join(root, "testdata", "tools", "mcp-probe.mjs"), released})
			v.d = v.serve()
			v.term = tc.launch(v.installed)
			v.term.submit("Try the probe [mcp]")
			v.id = v.d.await("the ask", func(l wire.Live) bool { return l.Status == "blocked" && l.Source == "hook" }).ID
			v.term.awaitText(tc.dialog)
			v.term.press("Enter")
			v.follow("approval", "working")
			check(t, os.WriteFile(released, nil, 0o600))
			v.follow("end of the tool", "done completed")
		})
	}
}

// Gemini CLI lives on at its prompt, with no terminal.
func TestAWaitEndsWithItsTerminal(t *testing.T) {
	t.Parallel()
	v := visit{installed: install(t, gemini)}
	v.d = v.serve()
	v.term = launchWithHooks(v.installed)
	v.term.submit("Start a notes file [tool]")
	v.id = v.d.await("the ask", func(l wire.Live) bool { return l.Status == "blocked" }).ID
	v.term.awaitText(v.permission)
	v.term.do("new-window", "cat", ";", "kill-pane", "-t", "%0")
	v.follow("closed terminal", "done vanished")
}

func TestACodexTerminalThatResumesALoadedSessionLeavesItsOwn(t *testing.T) {
	t.Parallel()
	c := install(t, codex)
	d := c.serve()
	term := c.launch()
	inPane := func(pane string) func(wire.Live) bool {
		return func(l wire.Live) bool { return l.Terminal != nil && l.Terminal.Target == pane }
	}
	begin := func(pane, name string) string {
		t.Helper()
		term.submit("Explain the flow")
		id := d.await("a named session in "+pane, func(l wire.Live) bool { return inPane(pane)(l) && l.Status == "done" && l.Title == "Mock title" }).ID
		term.submit("/rename " + name)
		d.await("its new name", func(l wire.Live) bool { return l.ID == id && l.Title == name })
		return id
	}
	first := begin("%0", "Alpha")
	term.do("new-session", "-d", "-s", "second", "-x", "160", "-y", "100", "env", c.bin) // the commands that follow go to this one
	term.awaitText(c.ready)
	second := begin("%1", "Beta")

	term.submit("/resume " + first)
	d.await("the session that was left, with no pane", func(l wire.Live) bool { return l.ID == second && l.Connected && l.Terminal == nil })
	d.await("the other, still in its pane", func(l wire.Live) bool { return l.ID == first && inPane("%0")(l) })
	term.submit("/resume " + second)
	d.await("its pane again", func(l wire.Live) bool { return l.ID == second && inPane("%1")(l) })
}
