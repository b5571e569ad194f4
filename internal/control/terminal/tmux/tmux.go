// Package tmux brings a tmux pane to the front.
package tmux

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

// paneID finds the id in a target such as "%2" or "main:@1.%2". The rest is left out:
// it changes when the pane moves, and a session's name could be read as tmux syntax.
var paneID = regexp.MustCompile(`(?:^|\.)(%[0-9]+)$`)

// Focuser is the session.Focuser for tmux panes.
type Focuser struct{}

// Focus makes a pane the current one of its session, on its own server. If no client
// shows that session, the one used last switches to it. It never starts a server.
func (Focuser) Focus(ctx context.Context, t session.Terminal) error {
	match := paneID.FindStringSubmatch(t.Target)
	if match == nil || !filepath.IsAbs(t.Socket) {
		return session.Refuse(session.Conflict, "no_terminal", "we do not know which tmux server has this pane")
	}
	pane := match[1]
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
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-S", socket}, args...)...)
	cmd.Env = []string{} // ours may hold the token, and name another pane
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux: %w: %s", err, session.Excerpt(string(out), session.SummaryLength))
	}
	return string(out), nil
}
