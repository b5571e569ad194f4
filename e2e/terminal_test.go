//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// A terminal is a program in a tmux server of its own.
type terminal struct {
	w      *world
	tmux   string
	socket string
	pid    int
	acted  time.Time // when the user last did something
}

// openTerminal runs a program in the project, and ends it with the test.
func (w *world) openTerminal(program ...string) *terminal {
	w.t.Helper()
	dir, err := os.MkdirTemp(w.dir, "tmux")
	check(w.t, err)
	term := &terminal{w: w, tmux: need(w.t, "tmux", "install tmux"), socket: filepath.Join(dir, "s"), acted: time.Now()}
	// The pane outlives its program, so that a failure can show the last screen.
	// Through env, tmux starts no shell and the pane's pid is the program's.
	pid := term.do(append([]string{
		"set-option", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-x", "160", "-y", "100", "-P", "-F", "#{pane_pid}", "env",
	}, program...)...)
	term.pid, err = strconv.Atoi(strings.TrimSpace(pid))
	check(w.t, err)
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Logf("the screen of %s:\n%s", program, term.screen())
		}
		if term.do("display-message", "-p", "#{pane_dead}") == "0\n" {
			term.kill()
		}
		term.do("kill-server")
	})
	return term
}

func (term *terminal) do(args ...string) string {
	term.w.t.Helper()
	return term.w.mustRun(term.tmux, append([]string{"-S", term.socket, "-f", os.DevNull}, args...)...)
}

func (term *terminal) screen() string {
	term.w.t.Helper()
	return strings.TrimSpace(term.do("capture-pane", "-p"))
}

// awaitText waits until the screen shows text.
func (term *terminal) awaitText(text string) {
	term.w.t.Helper()
	term.await(fmt.Sprintf("the screen does not show %q", text), func(screen string) bool {
		return strings.Contains(screen, text)
	})
}

// awaitNoText waits until text is off the screen.
func (term *terminal) awaitNoText(text string) {
	term.w.t.Helper()
	term.await(fmt.Sprintf("the screen still shows %q", text), func(screen string) bool {
		return !strings.Contains(screen, text)
	})
}

func (term *terminal) await(complaint string, fits func(screen string) bool) {
	term.w.t.Helper()
	eventually(term.w.t, func() string {
		if fits(term.screen()) {
			return ""
		}
		time.Sleep(80 * time.Millisecond) // Each look costs a process.
		return complaint
	})
}

// awaitNoWordOfHooks fails if the terminal keeps a hook's output or failure. Agents
// name a hook while it runs, and that passes.
func (term *terminal) awaitNoWordOfHooks() {
	term.w.t.Helper()
	term.await("the terminal speaks of our hooks", func(screen string) bool {
		screen = strings.ReplaceAll(strings.ToLower(screen), "tip: use /hooks to view and manage lifecycle hooks.", "") // one of Codex's random tips
		return !strings.Contains(screen, "hook") && !strings.Contains(screen, "whowaits")
	})
}

// press sends one key, by its tmux name.
func (term *terminal) press(key string) {
	term.w.t.Helper()
	// Agents take a key that closely follows typing for part of a paste, and ignore
	// one that closely follows a new dialog. Nothing on the screen says when that ends.
	time.Sleep(600 * time.Millisecond)
	term.acted = time.Now()
	term.do("send-keys", key)
}

// submit types a line, which must not be on the screen yet, and sends it.
func (term *terminal) submit(line string) {
	term.w.t.Helper()
	term.do("send-keys", "-l", line)
	term.awaitText(line)
	term.press("Enter")
}

// kill is kill -9 of the session that tmux made for the program: itself and its
// helpers, but not a daemon that it started.
func (term *terminal) kill() {
	term.w.t.Helper()
	term.acted = time.Now()
	killAll(term.w.t, func(p *process.Process) bool {
		session, err := unix.Getsid(int(p.Pid))
		return err == nil && session == term.pid
	})
}

// followed logs how long the status took to follow what the user did, the agent's
// own reaction included.
func (term *terminal) followed(step string) {
	term.w.t.Helper()
	term.w.t.Logf("%-24s followed in %v", step, time.Since(term.acted).Round(time.Millisecond))
}
