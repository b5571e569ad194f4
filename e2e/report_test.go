//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// recipe returns the script under a heading of docs/report.md.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(root, "docs", "report.md"))
	check(t, err)
	_, section, _ := strings.Cut(string(page), "### "+heading+"\n")
	_, block, _ := strings.Cut(section, "```sh\n")
	script, _, found := strings.Cut(block, "```")
	equal(t, "there is a recipe for "+heading, true, found)
	return script
}

func TestTheDocumentedRecipesReportFromAShellInTmux(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("bin/job", recipe(t, "A long job"))
	w.write("ask", recipe(t, "A question in a shell"))
	bin := filepath.Join(w.home, "bin")
	check(t, os.Chmod(filepath.Join(bin, "job"), 0o700))
	check(t, os.Symlink(binary, filepath.Join(bin, "whowaits")))
	d := w.serve()
	term := w.openTerminal("PATH="+bin+":/usr/bin:/bin", "WHOWAITS_DATA="+w.data, "sh", "-i")
	enter := func(line string) { term.do("send-keys", "-l", line+"\n") }
	awaitJob := func(title, status string) wire.Live {
		t.Helper()
		return d.await(title+" to be "+status, func(l wire.Live) bool { return l.Title == title && label(l.Status, l.Reason, l.Outcome) == status })
	}
	awaitScreen := func(id, text string) {
		t.Helper()
		term.awaitText(text)
		mentions(t, get[wire.Screen](d, "/api/agents/"+id+"/screen").Text, text)
	}

	enter("job head -n 1")
	row := awaitJob("head -n 1", "working")
	equal(t, "its folder", w.project, row.Directory)
	equal(t, "what can be done", []session.Ability{session.CanScreen, session.CanFocus}, row.Can)
	awaitScreen(row.ID, "job head -n 1")
	enter("a line")
	d.await("an unseen result with no process", func(l wire.Live) bool { return l.ID == row.ID && !l.Connected && l.LastWords == "It succeeded" })
	d.awaitTimeline(row.ID, "done completed", "gone")

	enter("job sh -c 'echo be$0; exec sleep 600' gun")
	row = awaitJob("sh -c echo be$0; exec sleep 600 gun", "working")
	term.awaitText("begun")
	term.do("send-keys", "C-c")
	d.awaitTimeline(row.ID, "idle cancelled", "gone")

	d.stop(syscall.SIGTERM)
	enter("job false; echo code $?")
	term.awaitText("code 1")
	d = w.serve()
	equal(t, "a result from while we were down", "It failed with exit code 1", awaitJob("false", "done error").LastWords)

	// The session is now the shell's own, and another program has the pane's foreground.
	enter(". ~/ask; sh -c 'echo in$0; exec sleep 600' front")
	row = d.await("the question", func(l wire.Live) bool { return l.Ask != nil && l.Ask.Summary == "Deploy to production?" })
	enter("yes")
	d.await("the work", func(l wire.Live) bool { return l.ID == row.ID && l.Doing == "Deploying: yes" })
	awaitScreen(row.ID, "infront")
	term.kill()
	d.awaitStatus(row.ID, "done vanished")
}
