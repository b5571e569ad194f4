package tmux

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/session"
)

// Installed reports whether tmux can be run.
func Installed() bool {
	_, err := exec.LookPath("tmux")
	return err == nil
}

// Open runs a program in a new, detached tmux session, on the server that tmux would choose in environ.
// If none runs, one is started with environ. The program has at least one argument, so that tmux
// runs no shell, and none ends in ";". Its pane outlives it until Release.
func Open(ctx context.Context, environ []string, name, dir string, program ...string) (pane session.Terminal, pid int, err error) {
	args := []string{"-u", "new-session", "-d", "-s", name, "-x", "120", "-y", "40", "-P", "-F", "#{pane_pid} #{window_id}.#{pane_id} #{socket_path}", "--"}
	args = append(append(args, program...), ";", "set-option", "destroy-unattached", "off", ";", "set-option", "-w", "remain-on-exit", "on")
	cmd := command(ctx, "")
	cmd.Args, cmd.Env, cmd.Dir = append(cmd.Args[:1], args...), environ, dir // -c would read the folder's name as a format
	out, err := output(cmd)
	if err != nil {
		return pane, 0, err
	}
	for line := range strings.Lines(out) { // the user's settings may print too
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(fields) == 3 && paneID.MatchString(fields[1]) {
			pid, err = strconv.Atoi(fields[0])
			return session.Terminal{Kind: session.Tmux, Target: name + ":" + fields[1], Socket: fields[2], Ours: true}, pid, err
		}
	}
	return pane, 0, fmt.Errorf("tmux named no pane: %s", session.Excerpt(out, session.SummaryLength))
}

// Release lets a pane from Open end with its program. If that has ended already, it removes the
// pane, and returns the text that was left on it.
func Release(ctx context.Context, t session.Terminal) (text string, ended bool, err error) {
	pane, err := paneOf(t)
	if err != nil {
		return "", false, err
	}
	out, err := run(ctx, t.Socket, "set-option", "-w", "-u", "-t", pane, "remain-on-exit", ";",
		"display-message", "-p", "-t", pane, "#{pane_dead}", ";", "capture-pane", "-p", "-J", "-S", "-20", "-t", pane)
	text, ended = strings.CutPrefix(out, "1\n")
	if ended {
		_, err = run(ctx, t.Socket, "kill-pane", "-t", pane)
	}
	return text, ended, err
}

// AttachCommand returns the shell command that shows a pane from Open.
func AttachCommand(t session.Terminal) string {
	name, _, _ := strings.Cut(t.Target, ":")
	temporary, _ := filepath.EvalSymlinks("/tmp")
	if t.Socket == filepath.Join(temporary, fmt.Sprint("tmux-", os.Getuid()), "default") {
		return shellquote.Join("tmux", "attach", "-t", name)
	}
	return shellquote.Join("tmux", "-S", t.Socket, "attach", "-t", name)
}
