// Package tmux reads tmux panes, types into them and brings them to the front.
package tmux

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// paneID finds the id in a target such as "%2" or "main:@1.%2". The rest is left out:
// it changes when the pane moves, and a session's name could be read as tmux syntax.
var paneID = lazyregexp.New(`(?:^|\.)(%[0-9]+)$`)

// Panes is the session.Panes of every tmux server.
type Panes struct{}

// paneOf returns the id of t's pane, such as "%2".
func paneOf(t session.Terminal) (string, error) {
	match := paneID.FindStringSubmatch(t.Target)
	if match == nil || !filepath.IsAbs(t.Socket) {
		return "", session.Refuse(session.Conflict, "no_terminal", "we do not know which tmux server has this pane")
	}
	return match[1], nil
}

// Focus makes a pane the current one of its session, on its own server. If no client
// shows that session, the one used last switches to it. It never starts a server.
func (Panes) Focus(ctx context.Context, t session.Terminal) error {
	pane, err := paneOf(t)
	if err != nil {
		return err
	}
	out, err := run(ctx, t.Socket, "select-window", "-t", pane, ";", "select-pane", "-t", pane, ";",
		"display-message", "-p", "-t", pane, "#{session_id}", ";",
		"list-clients", "-F", "#{session_id} #{client_activity} #{client_name}")
	if err != nil {
		return err
	}
	home, clients, _ := strings.Cut(out, "\n")
	if client := clientToSwitch(home, clients); client != "" {
		_, err = run(ctx, t.Socket, "switch-client", "-c", client, "-t", pane)
	}
	return err
}

// clientToSwitch returns the client that was used last, or "" if one shows home already.
func clientToSwitch(home, clients string) (name string) {
	latest := int64(-1)
	for line := range strings.Lines(clients) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) < 3 {
			continue
		}
		if fields[0] == home {
			return ""
		}
		if used, _ := strconv.ParseInt(fields[1], 10, 64); used > latest {
			latest, name = used, fields[2]
		}
	}
	return name
}

func run(ctx context.Context, socket string, args ...string) (string, error) {
	return output(command(ctx, socket, args...))
}

// command returns a client of the server at socket. An argument that ends in ";" ends a command of tmux's.
func command(ctx context.Context, socket string, args ...string) *exec.Cmd {
	// Without -u and a locale, tmux prints "_" for all that is not ASCII.
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", socket}, args...)...)
	cmd.Env = []string{} // ours may hold the token, and name another pane
	// A client hands its output to the server, which keeps that open while it is stuck.
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux: %w: %s", err, session.Excerpt(string(out), session.SummaryLength))
	}
	return string(out), nil
}
