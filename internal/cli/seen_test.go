package cli

import (
	"os"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestWaitForResultsAndMarkThemSeen(t *testing.T) {
	u := newUser(t)
	says := func(id, status string) {
		u.write(".claude/sessions/"+id+".json", agenttest.Line(agenttest.Object{
			"pid": os.Getpid(), "sessionId": id, "cwd": "/src/shop", "status": status, "statusUpdatedAt": time.Now().UnixMilli(),
		}))
	}
	prompts := map[*agenttest.Claude]string{{ID: "job-a"}: "", {ID: "job-b"}: "", {ID: "job-c"}: ""}
	for c := range prompts {
		prompts[c] = c.User("Count zebras")
		u.write(c.File(), prompts[c])
		says(c.ID, "busy")
	}
	u.run(nil, "next", 1, "whowaits serve")
	d := u.startIndexed()
	u.run(nil, "next", 0, "Nobody is waiting on you.")
	u.run(nil, "wait job-a --timeout 200ms", 1, "timed out after 200ms")
	for c, prompt := range prompts {
		u.write(c.File(), prompt+c.Reply("Nine."))
		says(c.ID, "idle")
		for deadline := time.Now().Add(time.Minute); d.Hub.Row(c.ID).Status != session.Done; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never finishes", c.ID)
			}
		}
	}
	agenttest.Equal(t, "what wait prints", u.run(nil, "wait job-a", 0), "done\n")
	u.run(nil, "next", 1, "3 waiting, but in no tmux or Herdr pane")
	agenttest.Equal(t, "completions", u.offers("seen job-b job-a"), []string{"job-a\tclaude: Count zebras", ":36"})

	u.run(nil, "seen", 2, "either IDs or --all")
	u.run(nil, "seen job-a --all", 2, "either IDs or --all")
	u.run(nil, "seen job-a job", 1, "part of several ids")
	u.run(nil, "seen job-a nope", 1, `no session has the id "nope"`)
	u.run(nil, "seen job-a b-a", 0, "Marked 1 as seen.")
	u.run(nil, "seen --all", 0, "Marked 2 as seen.")
	u.run(nil, "seen --all", 0, "no result to mark")
	u.run(nil, "status --format {done}/{idle} --timeout 1m", 0, "0/3\n")
}
