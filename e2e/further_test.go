//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASecondAccountIsSetUpAndResumed(t *testing.T) {
	t.Parallel()
	in := install(t, claude)
	work := filepath.Join(in.home, "work")
	check(t, os.Rename(filepath.Join(in.home, ".claude"), work))
	check(t, os.Rename(filepath.Join(in.home, ".claude.json"), filepath.Join(work, ".claude.json")))
	in.write(".config/whowaits/config.toml", `agent_folders = ["claude=~/work"]`)
	mentions(t, in.cli("setup", "claude=~/work", "--yes"), "work: set up.")
	in.mustRun("env", "CLAUDE_CONFIG_DIR="+work, in.bin, "-p", "Describe the cart")
	d := in.serve()
	id := d.onlySession()

	term := in.openTerminal("PATH="+filepath.Dir(in.bin)+":/usr/bin:/bin", binary, "resume", id, "--data", in.data)
	term.awaitText("Mock reply to: Describe the cart")
	term.awaitText(in.ready)
	term.submit("Start a notes file [tool]")
	equal(t, "the source", "agent", d.awaitStatus(id, "blocked permission").Source)
	eventually(t, func() string {
		if rows := d.live(); len(rows) != 1 || rows[0].Ask == nil || !rows[0].Ask.Answerable {
			return "its hook offers no ask: " + dump(rows)
		}
		return ""
	})
}
