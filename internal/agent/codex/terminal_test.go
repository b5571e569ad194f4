package codex

import "testing"

func TestOnlyADaemonThatTakesAServersNameIsAskedForIt(t *testing.T) {
	for userAgent, want := range map[string]bool{
		"codex-tui/0.169.0 (Debian 12; x86_64) tmux/3.3a": true, "codex-tui/1.0.0": true, "codex-tui/0.99.0": false, "": false,
	} {
		if got := namesOneServer(userAgent); got != want {
			t.Errorf("%q: got %v", userAgent, got)
		}
	}
}
