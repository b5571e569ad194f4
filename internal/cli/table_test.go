package cli

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func TestATableFitsATerminalAndIsWholeInAPipe(t *testing.T) {
	project, title := strings.Repeat("日本語", 10), strings.Repeat("a long title ", 9)+"ends"
	rows := func() [][]string {
		return [][]string{{title}, {"ID", "WHEN", "PROJECT", "TOKENS", "TITLE"}, {"5d0a1960", "2026-03-01 12:00", project, "1,234,567,890", title}, {"", title}}
	}
	if got := formatTable(rows(), 0, []int{3}); strings.Contains(got, "…") || !strings.Contains(got, project+"  1,234,567,890  "+title) {
		t.Errorf("into a pipe:\n%s", got)
	}
	for width := 24; width < 200; width++ {
		got := formatTable(rows(), width, []int{3})
		for line := range strings.SplitSeq(got, "\n") {
			if ansi.StringWidth(line) > width {
				t.Fatalf("wider than %d:\n%s", width, got)
			}
		}
		for _, want := range []string{"5d0a1960", "2026-03-01 12:00", "1,234,567,890", "  a long title", "ends\n"} {
			if !strings.Contains(got, want) {
				t.Fatalf("no %q at %d:\n%s", want, width, got)
			}
		}
	}
}

func TestNowListsSnoozedRowsLast(t *testing.T) {
	var out strings.Builder
	(&app{World: World{Stdout: &out}}).printNow(wire.LiveView{Now: 1000, Sessions: []wire.Live{
		{ID: "a", Title: "A", Status: "blocked", Reason: "dialog", SnoozedUntil: 1001}, {ID: "b", Title: "B", Status: "working"},
	}})
	agenttest.Equal(t, "the list", out.String(), "WORKING\nb  B\n\nSNOOZED\na  A\n   ↳ snoozed until "+moment(1001).Format("15:04")+": has a dialog open\n")
}

func TestNowKeepsTheQuestionThatEndsAReply(t *testing.T) {
	const words = "I have rewritten the whole of the install page. 日本語のページも更新しました. Shall I update the FAQ?"
	row := wire.Live{Status: "done", LastWords: words, LastTurn: &session.TurnSummary{Tests: "passed"}}
	agenttest.Equal(t, "in a pipe", detailLines(row, 0, 0), []string{"tests passed: " + words})
	agenttest.Equal(t, "on a terminal", detailLines(row, 0, 60), []string{"tests passed", "Shall I update the FAQ?"})
}
