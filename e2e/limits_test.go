//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

// subscriber is Claude Code as it is for a user with a plan, and with a status line of their own.
func subscriber() agent {
	a := claude
	a.ready = "my own line"
	a.configure = func(in installed) {
		claude.configure(in)
		in.env = slices.DeleteFunc(in.env, func(variable string) bool { return strings.HasPrefix(variable, "ANTHROPIC_AUTH_TOKEN=") })
		in.env = append(in.env, "CLAUDE_CODE_OAUTH_TOKEN=mock")
		in.set(".claude/settings.json", "autoContinueAtUsageLimit", false) // so it opens its menu
		in.set(".claude/settings.json", "statusLine", map[string]any{
			"type": "command", "command": `grep -q session_id && echo 'my own' "line" # <mine>`, "padding": 1,
		})
	}
	return a
}

func (d daemon) awaitWindows(want string) {
	d.t.Helper()
	eventually(d.t, func() string {
		var got []string
		for _, l := range get[wire.Limits](d, "/api/limits").Limits {
			for _, w := range l.Windows {
				if w.UsedPercent != nil {
					got = append(got, fmt.Sprint(l.Client, " ", w.Label, " ", *w.UsedPercent))
				}
			}
		}
		return difference("the windows", want, strings.Join(got, ", "))
	})
}

func TestClaudeGoesOnWhenItsLimitResets(t *testing.T) {
	t.Parallel()
	c := install(t, subscriber())
	original := c.read(".claude/settings.json")
	mentions(t, c.cli("setup", "claude", "--status-line", "--yes"), ": set up.")
	d, term := c.serve(), c.launch()

	term.submit("Refactor the cart [limit:008]")
	term.awaitText("Stop and wait for limit to reset")
	id := d.await("a limit", func(l wire.Live) bool { return l.Outcome == "rate_limited" && l.ResetAt != 0 && l.Reason == "dialog" }).ID
	mentions(t, c.cli("reply", id, "--not-before", "reset", "Continue [windows]"), "Queued as")
	d.stop(syscall.SIGTERM)
	d = c.serve()

	d.await("a turn that knows its context", func(l wire.Live) bool { return l.Outcome == "completed" && l.ContextPercent != nil })
	eventually(t, func() string {
		return difference("the prompts", []string{"Refactor the cart [limit:008]", "Continue [windows]"}, d.prompts(id))
	})
	d.awaitWindows("claude 5 h 62, claude 7 d 31")
	term.awaitText("my own line")

	term.do("send-keys", "-l", "/compact")
	term.press("Enter")
	d.await("a context that is not known", func(l wire.Live) bool { return l.ID == id && l.ContextPercent == nil })
	c.cli("setup", "--remove", "--yes")
	equal(t, "the settings", original, c.read(".claude/settings.json"))
}
