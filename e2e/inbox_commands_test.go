//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// Both threads are in one daemon and one folder, and that daemon has the first pane's environment.
func TestNextAndWaitWithTwoThreadsOfCodexsDaemon(t *testing.T) {
	t.Parallel()
	c := install(t, codex)
	// No answer may wait for an MCP server that never starts.
	c.write(".codex/config.toml", c.read(".codex/config.toml")+"\n[mcp_servers.slow]\ncommand = \"sleep\"\nargs = [\"600\"]\nstartup_timeout_sec = 600\n")
	d := c.serve()
	term := c.launch()
	inPane := func(pane string) wire.Live {
		t.Helper()
		return d.await("a result in "+pane, func(l wire.Live) bool {
			return l.Status == "done" && l.Terminal != nil && l.Terminal.Target == pane && slices.Contains(l.Can, session.CanFocus)
		})
	}
	term.submit("Explain the first flow")
	first := inPane("%0")
	term.do("new-session", "-d", "-s", "second", "-x", "160", "-y", "100", "env", c.bin) // the commands that follow go to this one
	term.awaitText(c.ready)
	term.submit("Explain the second flow")
	second := inPane("%1")
	mentions(t, dump(get[any](d, "/api/agents/"+second.ID+"/screen")), "Explain the second flow")

	c.cli("reply", second.ID, "Explain it again")
	mentions(t, c.cli("wait", second.ID, "--json"), "Mock reply to: Explain it again")
	equal(t, "status", "2/0\n", c.cli("status", "--format", "{done}/{working}", "--timeout", "1m"))

	// The user is in a third session, and another client of theirs was left on the first pane.
	term.do("new-session", "-d", "-s", "desk", "cat")
	term.do("bind-key", "g", "run-shell", fmt.Sprintf(`m=$(%s 2>&1); [ -z "$m" ] || tmux display-message "$m"`, shellquote.Join(binary, "next", "--data", c.data)))
	awaitClients := func(want string) {
		t.Helper()
		eventually(t, func() string {
			panes := strings.Fields(term.do("list-clients", "-F", "#{pane_id}"))
			if slices.Sort(panes); strings.Join(panes, " ") != want {
				return fmt.Sprintf("the clients show %v, not %s", panes, want)
			}
			return ""
		})
	}
	attach := func(target string) *terminal {
		return c.openTerminal("-u", "TMUX", term.tmux, "-S", term.socket, "attach", "-t", target)
	}
	attach("%0")
	awaitClients("%0")
	user := attach("desk")
	awaitClients("%0 %2")
	for _, stop := range []struct{ id, clients string }{{first.ID, "%0 %0"}, {second.ID, "%0 %1"}} {
		user.do("send-keys", "C-b", "g")
		awaitClients(stop.clients)
		d.awaitStatus(stop.id, "idle")
	}
	user.do("send-keys", "C-b", "g")
	user.awaitText("Nobody is waiting on you.")

	// Outside tmux, it attaches.
	c.cli("reply", second.ID, "And once more")
	equal(t, "wait", "done\n", c.cli("wait", second.ID))
	c.openTerminal("-u", "TMUX", "-u", "TMUX_PANE", binary, "next", "--data", c.data)
	awaitClients("%0 %1 %1")

	// A terminal with two threads may show either, and one that has ended shows none.
	user.submit("/new")
	user.awaitText("Use current Git worktree")
	user.press("Enter")
	d.await("the old thread without a pane", func(l wire.Live) bool { return l.ID == second.ID && l.Terminal == nil })
	term.kill()
	d.await("no pane after its terminal's end", func(l wire.Live) bool { return l.ID == first.ID && l.Terminal == nil })
}
