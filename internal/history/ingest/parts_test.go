package ingest

import (
	"os"
	"strings"
	"testing"

	"whowaits/internal/session"
)

func TestSubagentsOfClaudeCodeOneCountApartFromTheirParent(t *testing.T) {
	c := newClaude("s")
	side := func(line, uuid, parent string) string {
		return `{"parentUuid":` + parent + `,"isSidechain":true,` + strings.Replace(line[1:], `"uuid":"`, `"uuid":"`+uuid+`","was":"`, 1)
	}
	lines := []string{
		c.User("go"), c.Bash("task", "delegate"),
		side(c.User("count"), "a1", "null"), side(c.User("list"), "b1", "null"),
		side(c.Bash("wc", "wc"), "a2", `"a1"`), side(c.Reply("listed"), "b2", `"b1"`),
		side(c.Result("wc", "no such file", true), "a3", `"a2"`), side(c.Reply("counted"), "a4", `"a3"`),
		c.Result("task", "done", false), c.Reply("ok"),
	}
	whole, inPieces := newRig(t), newRig(t)
	whole.put(c.File(), lines...)
	whole.reindex("")
	for _, line := range lines {
		inPieces.Append(c.File(), line)
		inPieces.restart()
		inPieces.sync()
	}
	must(t, os.Remove(inPieces.Path(c.File())))
	inPieces.sync()
	type facts struct {
		Parent        string
		Calls, Errors int
		Tokens        session.Tokens
		Replies       []string
	}
	for _, r := range []*rig{whole, inPieces, whole.rebuilt()} {
		for id, want := range map[string]facts{
			"s":            {"", 1, 0, requests(2), []string{"ok"}},
			"a1-sidechain": {"s", 1, 1, requests(2), []string{"counted"}},
			"b1-sidechain": {"s", 0, 0, requests(1), []string{"listed"}},
		} {
			s := r.session(id)
			equal(t, id, facts{s.ParentID, s.Calls, s.Errors, s.Tokens, r.texts(id, session.Reply)}, want)
		}
		equal(t, "the list", []any{r.list().Total, r.list().Clients[0].Tokens}, []any{1, requests(5)})
	}
	equal(t, "a subagent's transcript is missing", whole.session("a1-sidechain").SourceMissing, false)
	equal(t, "the parent's original", whole.originalsOf("s"), []string{strings.Join(lines, "")})
}
