package terminal

import (
	"strings"
	"testing"
)

func sameScreen(pair [2]string) bool {
	return stillText(strings.Split(pair[0], "\n")) == stillText(strings.Split(pair[1], "\n"))
}

func TestSpinnersAndClocksLeaveAScreenTheSame(t *testing.T) {
	for _, pair := range [][2]string{
		{"✻ Cooking… (3s · ↓ 30 tokens)", "· Cooking… (1m 4s · ↓ 1.2k tokens)"},
		{"● Bash(touch notes.txt)", "  Bash(touch notes.txt)"},
		{"• Working (9s • esc to interrupt)", "◦ Working (10s • esc to interrupt)"},
		{" ⠼ Thinking... (esc to cancel, 0s)    ? for shortcuts", " ⠋ Thinking... (esc to cancel, 12s)   ? for shortcuts"},
		{"  .  Pondering the orb... (59s · ↓ 7 tokens · esc to cancel)", "  .. Rebooting... (1m 3s · ↓ 9 tokens · esc to cancel)"},
		{"  ⠏ Waiting for user confirmation...", "  ⠋ Waiting for user confirmation..."},
		{"   ⬝⬝⬝■■■■■  esc interrupt", "   ⬝⬝⬝⬝⬝⬝⬝⬝  esc interrupt"},
		{"  ⢀⣀⣠⣤\n⣀⣤⣶⣿⣿⣿\n  Welcome to Codex", "\n   ⣶⣿\n  Welcome to Codex"},
		{"  Running · 9s · main 12:00:59", "  Running · 10s · main 12:01:00"},
	} {
		if !sameScreen(pair) {
			t.Errorf("%q and %q count as two screens", pair[0], pair[1])
		}
	}
}

func TestACursorOrACommandMakesAnotherScreen(t *testing.T) {
	for _, pair := range [][2]string{
		{"│ ● 1. Allow once │\n│   2. No │", "│   1. Allow once │\n│ ● 2. No │"},
		{" ❯ No, exit\n   Yes, I trust this folder", "   No, exit\n ❯ Yes, I trust this folder"},
		{"   sleep 5s", "   sleep 5h"},
		{"  $ docker run -p 80:80 web", "  $ docker run -p 22:22 web"},
		{"  $ ls # (esc to cancel)", "  $ rm -r . # (esc to cancel)"},
		{"   rm -r /tmp/x", "   rm -r / tmp/x"},
	} {
		if sameScreen(pair) {
			t.Errorf("%q and %q count as one screen", pair[0], pair[1])
		}
	}
}
