package tmux

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whowaits/internal/session"
)

// server is a real tmux on a socket of its own.
type server struct {
	t   *testing.T
	dir string
}

func startServer(t *testing.T) server {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") == "" {
		t.Skip("tmux is not installed")
	}
	dir, err := os.MkdirTemp("", "tmux, ") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	s := server{t, dir}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s.do("new-session", "-d", "-s", "agents", "cat", ";", "split-window", "cat", ";", "new-window", "cat", ";",
		"new-session", "-d", "-s", "other", "cat")
	t.Cleanup(func() { s.do("kill-server") })
	return s
}

func (s server) socket() string { return filepath.Join(s.dir, "s") }

func (s server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-S", s.socket(), "-f", os.DevNull}, args...)...)
	cmd.Env = []string{"HOME=" + s.dir, "PATH=/usr/bin:/bin", "SHELL=/bin/sh"}
	return cmd
}

func (s server) do(args ...string) string {
	s.t.Helper()
	out, err := s.command(context.Background(), args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s server) current() string { return s.do("display-message", "-p", "-t", "agents:", "#{pane_id}") }

// pane returns the terminal as a process in that pane would tell it.
func (s server) pane(id string) session.Terminal {
	vars := map[string]string{"TMUX": s.socket() + ",1234,0", "TMUX_PANE": id}
	return session.TerminalOf(func(name string) string { return vars[name] })
}

func TestFocusReachesThePanesOwnServer(t *testing.T) {
	ours, another := startServer(t), startServer(t)
	for target, want := range map[string]string{"%0": "%0", "renamed ; kill-server:@7.%1": "%1"} {
		if err := (Panes{}).Focus(t.Context(), ours.pane(target)); err != nil || ours.current() != want {
			t.Errorf("%q: %v, and %s is current", target, err, ours.current())
		}
	}
	if got := another.current(); got != "%2" {
		t.Errorf("another server went to %s", got)
	}
}

func TestFocusSwitchesAClientThatShowsAnotherSession(t *testing.T) {
	s := startServer(t)
	client := s.command(t.Context(), "-C", "attach-session", "-t", "other")
	input, err := client.StdinPipe()
	if err == nil {
		err = client.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), client.Wait() }()
	shown := func() string { return s.do("list-clients", "-F", "#{pane_id}") }
	for deadline := time.Now().Add(time.Minute); shown() == ""; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the client does not attach")
		}
	}
	if err := (Panes{}).Focus(t.Context(), s.pane("%0")); err != nil || shown() != "%0" {
		t.Errorf("%v, and the client shows %s", err, shown())
	}
}

func TestFocusRefusesWhatItCannotFind(t *testing.T) {
	s := startServer(t)
	for _, bad := range []session.Terminal{
		s.pane("%99"), s.pane("%0;"), s.pane("agents"), {Kind: session.Tmux, Target: "%0"},
		{Kind: session.Tmux, Target: "%0", Socket: filepath.Join(s.dir, "none")},
	} {
		if err := (Panes{}).Focus(t.Context(), bad); err == nil || s.current() != "%2" {
			t.Errorf("%+v: %v, and %s is current", bad, err, s.current())
		}
	}
}
