//go:build unix

package cli

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// linkedSession has calls with much input, a long notice and two links.
func linkedSession(c *agenttest.Claude) string {
	call := func(tool string, input agenttest.Object) string {
		return c.Response(tool, "tool_use", 1, agenttest.Object{"type": "tool_use", "id": tool, "name": tool, "input": input})
	}
	return c.User("go") + c.Bash("a", "ls") + c.Bash("b", "cd a &&\n  make\x1b[2J") +
		call("Edit", agenttest.Object{"file_path": "a.txt", "old_string": "plum", "new_string": "pear", "replace_all": true}) +
		call("Agent", agenttest.Object{"description": "Count", "prompt": "First this.\nThen that."}) +
		c.User("<bash-stdout>one\ntwo</bash-stdout>") +
		c.Record("pr-link", agenttest.Object{"prNumber": 7, "prUrl": "https://example.com/pull/7"}) +
		c.Record("continued-in", agenttest.Object{"continuedInSessionId": "next"})
}

func TestShowPrintsWholeInputsAndLinks(t *testing.T) {
	u, c := newUser(t), &agenttest.Claude{ID: "linked", Clock: agenttest.LongAgo()}
	u.write(c.File(), linkedSession(c))
	u.startIndexed()
	steps := func(command string) string {
		_, rest, _ := strings.Cut(u.run(nil, command, 0), "  go\n")
		return rest
	}
	const links = "  · Pull request #7\n    → https://example.com/pull/7\n  · Continued in another session\n    → session next\n"
	agenttest.Equal(t, "show", steps("show linked"), "  ▸ Bash: ls\n  ▸ Bash: cd a && make\n  ▸ Edit: a.txt\n  ▸ Agent: Count\n  · one two\n"+links)
	agenttest.Equal(t, "show --full", steps("show --full linked"), `  ▸ Bash: ls
  ▸ Bash: cd a && make
    cd a &&
      make
  ▸ Edit: a.txt
    Replaces every occurrence
`+"    \n"+`    --- a.txt
    +++ a.txt
    @@
    -plum
    +pear
  ▸ Agent: Count
    Description: Count
    Prompt: First this.
        Then that.
  · one two
    │ one
    │ two
`+links)
}

func TestToolsSayWhereANoticeLeads(t *testing.T) {
	r, c := connectTools(t, "reader"), &agenttest.Claude{ID: "linked", Clock: agenttest.LongAgo()}
	r.Write(c.File(), linkedSession(c))
	r.start()
	r.expect(r.ask("read_session", toolArgs{"session_id": c.ID}),
		"> Pull request #7\nleads to \"https://example.com/pull/7\"\n", "> Continued in another session\nleads to session next\n")
}
