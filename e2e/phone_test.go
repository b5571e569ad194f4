//go:build e2e

package e2e

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/auth"
	"whowaits/internal/server/wire"
)

// A phone is a browser of a phone's size that answers the one session of a world.
type phone struct {
	installed
	d          daemon
	playwright string
	chromium   string
}

// A paired phone denies and allows the prompts of agents that run in tmux with no wrapper.
func TestPhone(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent    agent
		launch   func(installed) *terminal
		question bool
	}{
		{claude, launchWithHooks, true},
		{codex, launchAsItIs, false},
		{opencode, launchWithHooks, false},
	} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			p := phone{
				playwright: need(t, filepath.Join(root, "web", "node_modules", ".bin", "playwright"), "run npm ci in web/"),
				chromium:   needChromium(t),
				installed:  install(t, tc.agent),
			}
			p.d = p.serve()
			term := tc.launch(p.installed)
			notes := filepath.Join(p.project, "notes.txt")

			term.submit("Start a notes file [tool]")
			term.awaitText(p.permission)
			p.tap("touch notes.txt", "^(Deny|No|Reject)", "Sent denial")
			term.awaitNoText(p.permission)
			if _, err := os.Stat(notes); !errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("the command was denied, so notes.txt must not exist; stat says %v", err)
			}

			term.submit("Start it after all [tool]")
			term.awaitText(p.permission)
			p.tap("touch notes.txt", "^(Allow|Yes)", "Sent answer")
			term.awaitNoText(p.permission)
			_, err := os.Stat(notes)
			check(t, err)

			if tc.question {
				term.submit("Choose a database [ask]")
				term.awaitText("Enter to select")
				id := p.tap("Which database should we use?", "^SQLite", "Sent answer")
				p.awaitToolResult(id, "SQLite")
			}
		})
	}
}

func needChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return need(t, "chromium", "install it, as with apt install chromium")
}

// tap pairs as an operator, taps the button whose name matches under the ask, and finds
// that on record. It returns the session's id once the turn is over.
func (p phone) tap(ask, button, record string) string {
	p.t.Helper()
	id := p.d.await("an answerable ask about "+ask, func(l wire.Live) bool {
		return l.Ask != nil && l.Ask.Answerable && strings.Contains(l.Ask.Summary, ask)
	}).ID
	pairing, err := p.d.NewPairing(p.t.Context(), auth.Operator)
	check(p.t, err)

	ctx, cancel := context.WithTimeout(p.t.Context(), scriptPatience)
	defer cancel()
	// It runs in the world's folder, so that a browser that it leaves behind ends with the world.
	cmd := p.command(ctx, needAgent(p.t, "node"), p.playwright, "test",
		"--config", filepath.Join(root, "web", "browser", "phone"), "--output", filepath.Join(p.tmp, "playwright"))
	cmd.Env = slices.Concat(p.env, []string{
		"PATH=" + filepath.Dir(p.chromium) + ":/usr/bin:/bin",
		"PAIRING_LINK=" + p.d.URL + "/#pair=" + pairing.Code, "ASK=" + ask, "BUTTON=" + button, "RECORD=" + record,
	})
	cmd.WaitDelay = patience
	if report, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("the phone, tapping %s: %v\n%s\nthe live view has %s", button, err, report, dump(p.d.live()))
	}
	p.d.await("the end of the turn", func(l wire.Live) bool {
		return l.ID == id && (l.Status == "done" || l.Status == "idle")
	})
	return id
}

// awaitToolResult waits until the agent's transcript has a tool's result that holds text.
func (p phone) awaitToolResult(id, text string) {
	p.t.Helper()
	eventually(p.t, func() string {
		messages := p.d.api().Messages(id).Messages
		if slices.ContainsFunc(messages, func(m wire.Message) bool { return m.Kind == "result" && strings.Contains(m.Text, text) }) {
			return ""
		}
		return "no tool result holds " + text + " in " + dump(messages)
	})
}
