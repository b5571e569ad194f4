package claude_test

import (
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func queue(c *agenttest.Claude, operation, content string) string {
	return c.Record("queue-operation", object{"operation": operation, "content": content, "uuid": nil})
}

func removed(c *agenttest.Claude, reason, content string) string {
	return c.Record("queue-operation", object{"operation": "remove", "content": content, "reason": reason, "uuid": nil})
}

func attached(c *agenttest.Claude, prompt any) string {
	return c.Record("attachment", object{"attachment": object{"type": "queued_command", "commandMode": "prompt", "prompt": prompt, "source_uuid": "source"}})
}

func TestAPromptTypedInMidTurnCountsOnce(t *testing.T) {
	c := &agenttest.Claude{ID: "c", Clock: agenttest.LongAgo()}
	queue := func(operation, text string) string {
		return agenttest.Line(agenttest.Object{"type": "queue-operation", "operation": operation, "content": text})
	}
	queued := func(mode, text string) string {
		return c.Record("attachment", agenttest.Object{"attachment": agenttest.Object{"type": "queued_command", "commandMode": mode, "prompt": text}})
	}
	got := outline(t, c.User("go"), c.Bash("a", "ls"), queue("enqueue", "meanwhile"), c.Result("a", "out", false),
		queued("prompt", "meanwhile"), queue("remove", "meanwhile"), queued("task-notification", "<task-notification>"),
		queue("enqueue", "too late"), c.Reply("ok"), queue("dequeue", "too late"), c.User("too late"))
	agenttest.Equal(t, "messages", got, []string{
		"start", "prompt: go", "call Bash: ls", "result: out", "prompt: meanwhile", "reply: ok", "end completed", "start", "prompt: too late",
	})
}

func TestEachWayOutOfTheQueue(t *testing.T) {
	const task, absorbed = "<task-notification>done</task-notification>", "absorbed_mid_turn"
	c := newSession()
	in := func(content string) string { return queue(c, "enqueue", content) }
	out := func(operation string) string { return queue(c, operation, "") }
	work := func(id string) string { return c.Response(id, "tool_use", 1, text(id)) }
	later := func() string { c.At = c.At.Add(time.Hour); return "" }
	early := work("late") // dated before the records of the queue that precede it
	for _, test := range []struct {
		name, want string
		lines      []string
	}{
		{"removed", "prompt: a", []string{in("a"), out("remove")}},
		{"twice the same", "prompt: a | prompt: a", []string{in("a"), in("a"), out("remove"), out("remove"), attached(c, "a"), attached(c, "a")}},
		{"attached after a response", "prompt: a | reply: x", []string{in("a"), out("remove"), work("x"), attached(c, "a")}},
		{"attached first", "prompt: a | reply: x", []string{in("a"), attached(c, "a"), out("remove"), work("x")}},
		{"attached with other words", "prompt: [Pasted text #1]", []string{in("[Pasted text #1]"), out("remove"), attached(c, "a")}},
		{"with an image", "prompt: b | prompt: a\n[image]", []string{
			in(""), in("b"), out("remove"), out("remove"), attached(c, []object{text("a"), {"type": "image"}}), attached(c, "b"),
		}},
		{"absorbed", "prompt: a | reply: x", []string{in("a"), removed(c, absorbed, "a"), attached(c, "a"), work("x")}},
		{"absorbed with no attachment", "prompt: a | reply: x", []string{in("a"), removed(c, absorbed, "a"), work("x")}},
		{"absorbed, but a schedule's", "reply: x", []string{
			in("a"), removed(c, absorbed, "a"), c.Record("attachment", object{"attachment": object{"type": "queued_command", "prompt": "a", "isMeta": true}}), work("x"),
		}},
		{"sent again after Esc", "prompt: a | start", []string{attached(c, "a"), userWith(c, "a", object{"uuid": "source"})}},
		{"cancelled", "reply: x", []string{in("b"), removed(c, "cleared_on_cancel", "b"), work("x")}},
		{"taken back", "prompt: b", []string{in("a"), queue(c, "popAll", "a"), in("b"), out("remove")}},
		{"repeated by a user record", "prompt: a | reply: late | start", []string{in("a"), out("remove"), early, c.User("a")}},
		{"typed again later", "prompt: a | reply: x | start | prompt: a", []string{in("a"), out("remove"), work("x"), c.User("a")}},
		{"removed after the turn", "reply: ok | end completed", []string{in("a"), c.Reply("ok"), out("remove")}},
		{"before a notification", "prompt: a | notice: done", []string{in(task), in("a"), out("remove"), out("dequeue"), c.User(task)}},
		{"a notification", "notice: done", []string{in(task), out("remove"), attached(c, task)}},
		{"a subagent's notification", "prompt: a | reply: x | start", []string{in("a"), in(task), out("remove"), work("x"), out("dequeue"), c.User("a")}},
		{"a command that was not run", "notice: /model", []string{in("/model"), out("remove")}},
		{"lost with its process", "start | prompt: b", []string{in("a"), later(), c.User("b"), in(task), out("remove")}},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, "start | prompt: go | "+test.want, append([]string{newSession().User("go")}, test.lines...)...)
		})
	}
}

func turnOf(t *testing.T, lines ...string) session.Turn {
	t.Helper()
	var r session.Record
	r.Apply(parse(t, "c.jsonl", lines...), session.Now())
	return r.Turn
}

func TestAQueuedPromptLeavesItsTurnAsItWas(t *testing.T) {
	c := newSession()
	before := c.User("go") + c.Bash("a", "ls") + queue(c, "enqueue", "a") + c.Result("a", "", false)
	agenttest.Equal(t, "the turn", turnOf(t, before, queue(c, "remove", ""), attached(c, "a")), turnOf(t, before))
}

// On Esc, Claude Code writes the prompt that was queued before the end of the turn that it interrupts.
func TestEscDoesNotCancelTheQueuedPrompt(t *testing.T) {
	c := newSession()
	const marker = "[Request interrupted by user for tool use]"
	lines := c.User("go") + c.Bash("a", "ls") + userWith(c, "next", object{"promptSource": "queued"}) + c.Result("a", "no", true) + c.User(marker)
	agenttest.Equal(t, "running", turnOf(t, lines).Running, true)
	agenttest.Equal(t, "after a second Esc", turnOf(t, lines, c.User(marker)).Outcome, session.Cancelled)
}

func TestAForkDoesNotCountAQueuedPromptAgain(t *testing.T) {
	c := newSession()
	opening, in, out := c.User("go")+c.Bash("a", "ls"), queue(c, "enqueue", "a"), queue(c, "remove", "")
	result, attachment := c.Result("a", "", false), attached(c, "a")
	member := func(id string, lines ...string) *session.Relative {
		return &session.Relative{Record: &session.Record{Session: session.Session{ID: id}}, Outline: parse(t, id+".jsonl", lines...).Messages}
	}
	parent, fork := member("parent", opening, in, out, result, attachment), member("fork", opening, result, attachment, c.Turn("on"))
	session.Settle([]*session.Relative{fork, parent})
	agenttest.Equal(t, "prompts, and the fork's parent", []any{parent.Prompts, fork.Prompts, fork.ForkedFrom}, []any{2, 1, "parent"})
}
