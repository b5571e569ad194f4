//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"whowaits/e2e/harness"
)

// watchScript runs whowaits watch, and then says whether the terminal's modes are as they were.
const watchScript = `before=$(stty -g); echo from before; "$0" watch --data "$1"; echo "exit $?"
	[ "$before" = "$(stty -g)" ] && echo same modes; exec sleep 600`

// pressUntil presses a key until the screen shows text. The inbox refuses one that follows a change closely,
// and under load no wait is sure to be long enough.
func (term *terminal) pressUntil(key, text string) {
	term.w.t.Helper()
	var pressed time.Time
	term.await("the screen does not show "+text, func(screen string) bool {
		shown := strings.Contains(screen, text)
		if !shown && time.Since(pressed) > 1300*time.Millisecond {
			term.press(key)
			pressed = time.Now()
		}
		return shown
	})
}

func (term *terminal) awaitRestored() {
	term.w.t.Helper()
	term.awaitText("from before\nexit 0\nsame modes")
	equal(term.w.t, "the other screen and the cursor", "0 1\n", term.do("display-message", "-p", "#{alternate_on} #{cursor_flag}"))
}

var colour = regexp.MustCompile(`\x1b\[(\d+;)*[39][0-8][;m]`)

func TestWatchAnswersARealAgentAcrossARestart(t *testing.T) {
	t.Parallel()
	v := leave(t, claude, launchWithHooks)
	lines, err := harness.Start(v.command(t.Context(), binary, "watch", "--json", "--data", v.data))
	check(t, err)
	defer lines.Stop(syscall.SIGTERM)
	inbox := v.openTerminal("sh", "-c", watchScript, binary, v.data)
	inbox.awaitText("IDLE 1")
	eventually(t, func() string { return difference("the lines at first", true, lines.Stdout.String() != "") })

	v.provoke("Start a notes file [tool]")
	inbox.awaitText("a allow")
	mentions(t, inbox.screen(), "touch notes.txt")
	equal(t, "whether there is colour", true, colour.MatchString(inbox.do("capture-pane", "-p", "-e")))
	inbox.do("set-buffer", "a", ";", "paste-buffer", "-p")
	inbox.awaitText("Pasted text goes only into a field")

	v.d.Stop(syscall.SIGKILL)
	inbox.awaitText("Out of date")
	v.d = v.serve()
	inbox.awaitText("a allow")
	inbox.do("resize-window", "-x", "80", "-y", "24")
	inbox.awaitText("─────")
	inbox.pressUntil("a", "FINISHED 1")
	v.expectNotes(true)

	inbox.awaitText("r reply")
	inbox.pressUntil("r", "Reply:")
	inbox.do("send-keys", "C-u")
	inbox.submit("Danke schön 日本語")
	v.term.awaitText("Danke schön 日本語")
	eventually(t, func() string {
		return difference("whether a line tells of the result", true, strings.Contains(lines.Stdout.String(), `"status":"done"`))
	})
	inbox.do("send-keys", "q")
	inbox.awaitRestored()
}

func TestWatchWithoutColourEndsOnASignal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refuses([]string{"watch", "--data", w.data}, "whowaits serve")
	w.wait("waiting", "日本語 "+strings.Repeat("and so on ", 20), time.Minute)
	w.serve()
	inbox := w.openTerminal("NO_COLOR=yes", "sh", "-c", watchScript, binary, w.data)
	inbox.awaitText("日本語 and so on")
	equal(t, "the colour", "", colour.FindString(inbox.do("capture-pane", "-p", "-e")))
	inbox.do("resize-window", "-x", "20", "-y", "4")
	inbox.awaitText("Too small")
	inbox.do("resize-window", "-x", "40", "-y", "24")
	inbox.awaitText("NEEDS YOU 1")

	shell, err := process.NewProcess(int32(inbox.pid))
	check(t, err)
	children, err := shell.Children()
	check(t, err)
	check(t, children[0].Terminate())
	inbox.awaitRestored()
}
