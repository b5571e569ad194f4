//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// allowStartsInTmux lets the daemon find the agent and tmux, and gives it a tmux server of its own.
func (in installed) allowStartsInTmux() {
	in.t.Helper()
	for i, entry := range in.env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			in.env[i] = "PATH=" + path + ":" + filepath.Dir(in.bin) + ":" + filepath.Dir(need(in.t, "tmux", "install tmux"))
		}
	}
	in.env = append(in.env, "TMUX_TMPDIR="+in.tmp)
	in.t.Cleanup(func() { in.run("tmux", "kill-server") })
}

func TestClaudeStartsInTmuxAndAWorktree(t *testing.T) {
	t.Parallel()
	c := install(t, claude)
	c.allowStartsInTmux()
	d := c.serve()

	const prompt = "--version $HOME `id` #{pid}\nand a second line;"
	start := func(flags ...string) result {
		return c.run(binary, slices.Concat([]string{"new", "--data", c.data, "--json", "--worktree", "vat", "--model", "sonnet"}, flags, []string{"--", prompt})...)
	}
	mentions(t, start("--trust", "--mode", "reckless").stderr, "acceptEdits")
	mentions(t, start().stderr, "add --trust")
	var started wire.NewSession
	if r := start("--trust", "--mode", "plan"); json.Unmarshal([]byte(r.stdout), &started) != nil {
		t.Fatalf("whowaits new: %+v", r)
	}
	d.awaitStatus(started.ID, "done completed")
	eventually(t, func() string { return difference("the prompts", []string{prompt}, d.prompts(started.ID)) })
	mentions(t, c.mustRun("tmux", "capture-pane", "-p"), "Sonnet", "plan mode on")
	mentions(t, started.Attach, "attach -t "+strings.TrimSpace(c.mustRun("tmux", "display-message", "-p", "#{session_name}")))
	for pid := range strings.FieldsSeq(c.mustRun("tmux", "display-message", "-p", "#{pid} #{pane_pid}")) {
		n, err := strconv.ParseInt(pid, 10, 32)
		check(t, err)
		environ, err := (&process.Process{Pid: int32(n)}).Environ()
		check(t, err)
		args, err := (&process.Process{Pid: int32(n)}).Cmdline()
		check(t, err)
		equal(t, "ps shows the prompt", false, strings.Contains(args, "second line"))
		equal(t, "tmux or the agent has our token", false, strings.Contains(strings.Join(environ, " "), "="+harness.Token))
	}

	d.stop(syscall.SIGTERM)
	d = c.serve()
	d.await("a session that can be closed", func(row wire.Live) bool { return row.ID == started.ID && slices.Contains(row.Can, "close") })
	choices, err := d.StartChoices(t.Context(), "")
	check(t, err)
	remove := func() error { return d.Send(t.Context(), "DELETE", "/api/worktrees/"+choices.Folders[1].ID, nil, nil) }
	equal(t, "removing the worktree under the session", http.StatusConflict, statusOf(remove()))
	check(t, d.Send(t.Context(), "POST", "/api/agents/"+started.ID+"/close", nil, nil))
	eventually(t, func() string { return difference("removing the worktree", nil, remove()) })
	_, err = os.Stat(started.Directory)
	equal(t, "the worktree is gone", true, os.IsNotExist(err))
}

func TestAFirstPromptWaitsBehindTheTrustDialog(t *testing.T) {
	t.Parallel()
	c := install(t, claude)
	c.set(".claude.json", "projects", map[string]any{})
	c.allowStartsInTmux()
	d := c.serve()
	started := cliJSON[wire.NewSession](c.world, "new", "--trust", "Say hello")
	c.cli("reply", started.ID, "--queue", "And goodbye")
	pane := &terminal{w: c.world, tmux: "tmux", socket: strings.TrimSpace(c.mustRun("tmux", "display-message", "-p", "#{socket_path}"))}
	pane.awaitText("❯ No, exit")
	pane.press("Down")
	pane.awaitText("❯ Yes, I trust")
	pane.press("Enter")
	d.awaitStatus(started.ID, "done completed")
	eventually(t, func() string {
		return difference("the prompts", []string{"Say hello", "And goodbye"}, d.prompts(started.ID))
	})
}
