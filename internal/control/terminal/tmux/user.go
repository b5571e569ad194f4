package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/session"
)

// answerTime is how long a person waits for a server that is stuck.
const answerTime = 10 * time.Second

// User is the person who ran a command of ours, and wants to be in a pane. Their client is the one that
// tmux takes to be current: that of the pane in which the command runs, or else the one used last.
type User struct {
	to     session.Terminal
	inside []string // the variable that names the command's pane, if that is on the same server
}

// UserOf returns the user of a command that has this environment.
func UserOf(to session.Terminal, getenv func(string) string) User {
	if from := session.TerminalOf(getenv); from.Kind == session.Tmux && from.Socket == to.Socket {
		return User{to, []string{"TMUX_PANE=" + from.Target}}
	}
	return User{to: to}
}

// SamePane reports whether a and b are one tmux pane, however much of its target each spells out.
func SamePane(a, b session.Terminal) bool {
	paneA, errA := paneOf(a)
	paneB, errB := paneOf(b)
	return errA == nil && errB == nil && paneA == paneB && a.Socket == b.Socket
}

func (u User) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	cmd := command(ctx, u.to.Socket, args...)
	cmd.Env = append(cmd.Env, u.inside...)
	return output(cmd)
}

// client returns the user's client and the pane that they are in. The name is empty if none is attached.
func (u User) client(ctx context.Context) (name string, at session.Terminal, err error) {
	out, err := u.run(ctx, "display-message", "-p", "#{pane_id} #{client_name}")
	pane, name, _ := strings.Cut(strings.TrimSpace(out), " ")
	return name, session.Terminal{Target: pane, Socket: u.to.Socket}, err
}

// Sees reports whether the user is in the pane already.
func (u User) Sees(ctx context.Context) bool {
	name, at, err := u.client(ctx)
	return err == nil && name != "" && SamePane(at, u.to)
}

// Switch moves the user's client to the pane, in whichever session that is.
func (u User) Switch(ctx context.Context) error {
	pane, err := u.makeCurrent(ctx)
	if err != nil {
		return err
	}
	name, _, err := u.client(ctx)
	if err != nil {
		return err
	} else if name == "" {
		return fmt.Errorf("no terminal shows the pane's tmux server; run: %s", shellquote.Join("tmux", "-S", u.to.Socket, "attach", "-t", pane))
	}
	_, err = u.run(ctx, "switch-client", "-c", name, "-t", pane)
	return err
}

// Attach shows the pane in this process's terminal until the user detaches, and calls shown meanwhile.
func (u User) Attach(ctx context.Context, shown func() error) error {
	pane, err := u.makeCurrent(ctx)
	if err != nil {
		return err
	}
	cmd := command(ctx, u.to.Socket, "attach-session", "-t", pane)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Environ(), os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	return errors.Join(shown(), cmd.Wait())
}

// makeCurrent selects the pane within its session, and returns its id.
func (u User) makeCurrent(ctx context.Context) (string, error) {
	pane, err := paneOf(u.to)
	if err == nil {
		_, err = u.run(ctx, "select-window", "-t", pane, ";", "select-pane", "-t", pane)
	}
	return pane, err
}
