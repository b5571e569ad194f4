//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// codexConfig names a model that Codex knows, so that it offers the tools that its users get: code mode.
const codexConfig = `model = "gpt-6.1-sol"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[projects.%q]
trust_level = "trusted"
`

const codexProbe = `
[mcp_servers.probe]
command = %q
args = %s
default_tools_approval_mode = "approve"
`

var codex = agent{
	name: "codex", ready: "GPT-6.1-Sol default", permission: "Would you like to run the following command?",
	configure: func(in installed) {
		in.env = append(in.env, "MOCK_KEY=mock")
		in.write(".codex/config.toml", fmt.Sprintf(codexConfig, in.model.url, in.project))
		in.write(".codex/app-server-daemon/settings.json", `{"updater":{"autoUpdateEnabled":false}}`)
		// Codex's daemon leaves the terminal that started it, and would outlive the test.
		in.t.Cleanup(func() { in.run(in.bin, "app-server", "daemon", "stop") })
	},
	trustHooks: func(in installed) {
		term := launchTrustingHooks(in)
		eventually(in.t, func() string {
			if !strings.Contains(in.read(".codex/config.toml"), "trusted_hash") {
				return "Codex has not stored its trust in our hooks"
			}
			return ""
		})
		term.kill()
	},
	addProbe: func(in installed) {
		const config = ".codex/config.toml"
		in.write(config, in.read(config)+fmt.Sprintf(codexProbe, in.probe()[0], dump(in.probe()[1:])))
	},
}

// launchCodexWithHooks sets Codex up, and starts it outside its daemon.
func launchCodexWithHooks(c installed) *terminal {
	c.t.Helper()
	c.setUp()
	return launchTrustingHooks(c)
}

func launchTrustingHooks(c installed) *terminal {
	c.t.Helper()
	term := c.openTerminal(c.bin, "--no-daemon")
	term.awaitText("2. Trust all and continue")
	term.press("Down")
	term.press("Enter")
	term.awaitText(c.ready)
	return term
}

// killCodexDaemon is kill -9 of the process that holds Codex's sessions.
func killCodexDaemon(c installed, term *terminal) {
	c.t.Helper()
	var owner struct{ PID int }
	text := c.read(".codex/app-server-daemon/daemon.pid")
	check(c.t, json.Unmarshal([]byte(text), &owner))
	if owner.PID <= 0 {
		c.t.Fatalf("Codex's daemon.pid names no process: %s", text)
	}
	// The terminal goes first, or it would start another daemon.
	term.kill()
	check(c.t, syscall.Kill(owner.PID, syscall.SIGKILL))
}

// converseWithCodex has one short turn, starts a second that never ends, and returns
// the session's id.
func converseWithCodex(c installed, d daemon, term *terminal) string {
	c.t.Helper()
	const plain = "Explain the checkout flow"
	term.submit(plain)
	row := d.await("a finished Codex turn", func(l wire.Live) bool {
		return l.Client == "codex" && l.Connected && l.Status == "done"
	})
	term.followed("prompt")
	equal(c.t, "directory", c.project, row.Directory)

	term.submit("Think for a long time [hang]")
	d.awaitStatus(row.ID, "working")
	term.followed("long turn")
	if s := d.awaitTotals(row.ID, harness.Counts{Prompts: 2, Tokens: c.model.spent(plain)}); !s.Connected {
		c.t.Errorf("not connected while its lock is held: %s", dump(s))
	}
	return row.ID
}

func TestCodexOnItsOwn(t *testing.T) {
	t.Parallel()
	c := install(t, codex)
	d := c.serve()
	term := c.launch("--no-daemon")
	id := converseWithCodex(c, d, term)

	// The lock's file stays behind, but nobody holds it.
	term.kill()
	d.awaitStatus(id, "done vanished")
	d.markSeen(id)
	d.awaitOnlyHistory(id)
	term.followed("kill -9")

	// Had we taken the lock to look at it, Codex could be refused here.
	c.launch("resume", "--no-daemon", id)
	d.await("the session connected again, and not in its dead turn", func(l wire.Live) bool {
		return l.ID == id && l.Connected && l.Status != "working"
	})
}

// Only the title of its terminal tells of this wait.
func TestCodexAsksWithNoHooksAndNoDaemon(t *testing.T) {
	t.Parallel()
	v := visit{installed: install(t, codex)}
	v.d = v.serve()
	v.term = v.launch("--no-daemon")
	v.term.submit("Start a notes file [tool]")
	v.id = v.d.await("the ask", func(l wire.Live) bool {
		return l.Status == "blocked" && l.Ask != nil && strings.Contains(l.Ask.Summary, "touch notes.txt")
	}).ID
	v.term.awaitText(v.permission)
	v.term.press("Enter")
	v.follow("approval", "done completed")
}

func TestCodexInItsDaemon(t *testing.T) {
	t.Parallel()
	c := install(t, codex)
	d := c.serve()
	term := c.launch()
	id := converseWithCodex(c, d, term)

	// The turn belongs to Codex's daemon and survives its terminal. A new whowaits
	// has to find that out.
	term.kill()
	d.stop(syscall.SIGTERM)
	d = c.serve()
	d.awaitStatus(id, "working")

	killCodexDaemon(c, term)
	d.awaitStatus(id, "done vanished")
	d.markSeen(id)
	d.awaitOnlyHistory(id)
	term.followed("kill -9 of its daemon")
}

// The hook for a permission is called here too, though nobody is asked.
func TestCodexWithAModelAsItsReviewer(t *testing.T) {
	t.Parallel()
	v := visit{installed: install(t, codex)}
	const config = ".codex/config.toml"
	v.write(config, "approvals_reviewer = \"auto_review\"\n"+v.read(config))
	v.d = v.serve()
	v.term = launchCodexWithHooks(v.installed)
	v.term.submit("Start a notes file [tool]")
	v.id = v.d.await("a finished turn", func(l wire.Live) bool { return l.Status == "done" }).ID
	check(t, os.Remove(filepath.Join(v.project, "notes.txt")))
	v.awaitTimeline("done completed")
	mentions(t, v.cli("doctor"), "installed in "+filepath.Join(v.home, ".codex", "hooks.json")) // so we work out its hashes as it does
}
