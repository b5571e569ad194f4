package cli

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func TestTheTextOfAReply(t *testing.T) {
	for _, c := range []struct {
		args        []string
		stdin, want string
	}{
		{[]string{"s", "- one\n- two", "--queue"}, "", "- one\n- two"},
		{[]string{"--queue", "s", "--force is gone"}, "", "--force is gone"},
		{[]string{"s", "--request-id=a b", "--", "-v"}, "", "-v"},
		{[]string{"s", "-"}, "  `$x`\n\n-y\n", "  `$x`\n\n-y"},
		{[]string{"s"}, "piped\n", "piped"},
		{[]string{"s"}, "", "TEXT is missing"},
		{[]string{"s"}, strings.Repeat("a", 1<<20+1), "the text is longer than 1 MiB"},
	} {
		root := allCommands()
		cmd, rest, err := root.Find(shieldText(root, append([]string{"reply"}, c.args...)))
		agenttest.Must(t, err)
		agenttest.Must(t, cmd.ParseFlags(rest))
		got, err := (&app{World: World{Stdin: strings.NewReader(c.stdin)}}).replyText(cmd, cmd.Flags().Args()[1:])
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) || err == nil && got != c.want {
			t.Errorf("%q: got %.80q, want %q", c.args, got, c.want)
		}
	}
	newUser(t).run(nil, "reply s --quue", 2, "put -- before it")
}

func TestAsksAndQueuesArePrintedAsText(t *testing.T) {
	var out strings.Builder
	a := &app{World: World{Stdout: &out}}
	a.printAsks("s", []wire.Ask{{
		ID: "p", Summary: "Approve the plan", Answerable: true, Action: &session.Action{Kind: session.ActionPlan, Plan: "# Plan\n1. \x1b[2Jtest"},
		Options: []wire.AskOption{{ID: "edits", Label: "Accept edits\n  no: Deny", Lasting: true}},
	}, {Summary: "Bash: make"}}, "Run `whowaits setup claude`.")
	a.printQueue(wire.Queue{Items: []wire.QueueItem{{ID: "9f3c07d2-1", Device: "phone", Text: "a\n\x1b[2Jb", Held: true, Problem: "It \x1b[2Jfailed."}}})
	agenttest.Equal(t, "what is printed", strings.Split(out.String(), "\n"), []string{
		"Approve the plan", "", "# Plan", "1. <U+001B>[2Jtest", "",
		"  edits: Accept edits<U+000A>  no: Deny [also decides later asks]",
		"whowaits answer s allow|deny|OPTION [-m FEEDBACK, with deny] --ask p",
		"Bash: make", "Run `whowaits setup claude`.",
		"9f3c07d2  phone: held. It failed.", "  a", "  <U+001B>[2Jb", "",
	})
}
