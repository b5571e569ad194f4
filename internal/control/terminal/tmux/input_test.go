package tmux

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/session"
)

// await returns the screen of a pane once it fits.
func (s server) await(pane string, fits func(session.Screen) bool) session.Screen {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		screen, err := Panes{}.Look(s.t.Context(), s.pane(pane))
		if err == nil && fits(screen) {
			return screen
		} else if err != nil || time.Now().After(deadline) {
			s.t.Fatalf("%+v, %v", screen, err)
		}
	}
}

func TestInputIsSentOnlyWhileItsGuardHolds(t *testing.T) {
	const line = `❯ a,b} #{pane_id} #[x] ##, '"~; (.*) \ %H 日本 $` + "\u00a0"
	s := startServer(t)
	pane := s.pane("%0")
	shows := func(text string) func(session.Screen) bool {
		return func(screen session.Screen) bool { return slices.Contains(screen.Lines, text) }
	}
	s.do("send-keys", "-t", "%0", "ready", "Enter")
	first := s.await("%0", func(screen session.Screen) bool { return len(screen.Lines) == 2 }) // cat runs, and has repeated it
	if err := (Panes{}).Paste(t.Context(), pane, session.Guard{Occupant: first.Occupant}, line+"\r"); err != nil {
		t.Fatal(err)
	}
	s.await("%0", shows(line))
	holds := session.Guard{Occupant: first.Occupant, Lines: []string{"ready", line}}

	refused := func(why string, guard session.Guard) {
		t.Helper()
		for _, err := range []error{Panes{}.Paste(t.Context(), pane, guard, "no"), Panes{}.Press(t.Context(), pane, guard, "0")} {
			if !errors.Is(err, session.ErrPaneChanged) {
				t.Errorf("%s: %v", why, err)
			}
		}
	}
	refused("a part of a line", session.Guard{Occupant: first.Occupant, Lines: []string{line, "read"}})
	refused("another pane's occupant", session.Guard{Occupant: s.await("%1", func(session.Screen) bool { return true }).Occupant})
	for _, diversion := range [][2][]string{
		{{"copy-mode", "-t", "%0"}, {"copy-mode", "-q", "-t", "%0"}},
		{{"select-pane", "-d", "-t", "%0"}, {"select-pane", "-e", "-t", "%0"}},
		{{"set-option", "-w", "-t", "%0", "synchronize-panes", "on"}, {"set-option", "-w", "-t", "%0", "synchronize-panes", "off"}},
	} {
		s.do(diversion[0]...)
		s.await("%0", func(screen session.Screen) bool { return screen.Diverted != "" })
		refused(diversion[0][0], holds)
		s.do(diversion[1]...)
	}
	if err := (Panes{}).Press(t.Context(), pane, holds, "1 ; kill-server"); err == nil {
		t.Error("a command passes for a key")
	}
	if err := (Panes{}).Press(t.Context(), pane, holds, "1", "2", session.Enter); err != nil {
		t.Fatal(err)
	}
	s.await("%0", shows("12")) // and nothing came before it on its line

	s.do("set-option", "-g", "remain-on-exit", "on", ";", "send-keys", "-t", "%0", "C-d")
	s.await("%0", func(screen session.Screen) bool { return screen.PID == 0 && screen.Diverted != "" })
	refused("a dead pane", holds)
	s.do("respawn-pane", "-t", "%0")
	refused("a pane that was used again", session.Guard{Occupant: first.Occupant})
}

func TestALongPasteArrivesByteForByte(t *testing.T) {
	s := startServer(t)
	input := strings.Repeat("\x1b[200~é日本 $x\t\r\x1b[201~\x1b[13;2u", 1000)
	file := filepath.Join(s.dir, "got")
	s.do("respawn-pane", "-k", "-t", "%0", "sh", "-c", `stty raw -echo; echo ready; exec cat > "$0"`, file)
	screen := s.await("%0", func(screen session.Screen) bool {
		return len(screen.Lines) > 0 && strings.HasSuffix(screen.Occupant, "cat")
	})
	if err := (Panes{}).Paste(t.Context(), s.pane("%0"), session.Guard{Occupant: screen.Occupant}, input); err != nil {
		t.Fatal(err)
	}
	var got []byte
	s.await("%0", func(session.Screen) bool {
		got, _ = os.ReadFile(file)
		return len(got) >= len(input)
	})
	if string(got) != input {
		t.Errorf("got %.100q", got)
	}
}
