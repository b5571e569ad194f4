package copilot

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// event returns a record that is dated an hour from now, and so many seconds later, so that no ask needs time to settle.
func event(later int, kind string, data agenttest.Object) string {
	return agenttest.Line(agenttest.Object{"type": kind, "data": data, "timestamp": time.Now().Add(time.Hour + time.Duration(later)*time.Second)})
}

func requested(later int, id, command string) string {
	return event(later, "permission.requested", agenttest.Object{
		"requestId": id, "promptRequest": agenttest.Object{"kind": "commands"},
		"permissionRequest": agenttest.Object{"kind": "shell", "toolCallId": "call-" + id, "fullCommandText": command},
	})
}

// copilotHome is a folder in which the test's own process holds sessions.
type copilotHome struct {
	agenttest.Home
	folder *statusFolder
}

func newCopilotHome(t *testing.T, held ...string) copilotHome {
	t.Helper()
	home := agenttest.NewHome(t)
	h := copilotHome{home, newStatusFolder(home.Dir)}
	for _, id := range held {
		h.Write(lockOf(id))
		h.Write("session-state/"+id+"/workspace.yaml", "cwd: /srv/shop\nname: About "+id+"\n")
	}
	return h
}

func lockOf(id string) string { return fmt.Sprintf("session-state/%s/inuse.%d.lock", id, os.Getpid()) }

func (h copilotHome) say(id string, working bool, after time.Duration) {
	h.Write(openSessionsFile, agenttest.Line(agenttest.Object{id: agenttest.Object{"working": working, "refreshedAt": time.Now().Add(after)}}))
}

func (h copilotHome) record(lines ...string) { h.Append("session-state/a/events.jsonl", lines...) }

func (h copilotHome) expect(step, want string) []session.Observation {
	h.T.Helper()
	all, err := h.folder.read()
	agenttest.Must(h.T, err)
	var got []string
	for _, o := range all {
		line := o.SessionID + " " + string(o.Status)
		if o.Ask != nil {
			line += " " + string(o.Reason) + " " + o.Ask.Summary
		}
		got = append(got, line)
	}
	agenttest.Equal(h.T, step, strings.Join(got, ", "), want)
	return all
}

func TestOneProcessHoldsSeveralSessions(t *testing.T) {
	h := newCopilotHome(t, "a", "b")
	h.say("a", true, time.Minute)
	all := h.expect("one is headless", "a working, b unknown")
	agenttest.Equal(t, "details", fmt.Sprint(all[1].Title, all[1].Directory, all[1].PID), fmt.Sprint("About b/srv/shop", os.Getpid()))
	h.Write(openSessionsFile, `{"a":{"work`)
	h.expect("half written", "a working, b unknown")
	agenttest.Must(t, os.Remove(h.Path(lockOf("a"))))
	h.expect("one is closed", "b unknown")
}

func TestWhatAKilledProcessLeftIsIgnored(t *testing.T) {
	h := newCopilotHome(t, "dead", "reused", "unlocked")
	agenttest.Must(t, os.Rename(h.Path(lockOf("dead")), h.Path("session-state/dead/inuse.2147483646.lock")))
	before := time.Now().Add(-24 * time.Hour)
	agenttest.Must(t, os.Chtimes(h.Path(lockOf("reused")), before, before))
	h.Write(strings.Replace(lockOf("unlocked"), ".lock", ".hold", 1))
	h.say("unlocked", true, time.Minute)
	h.expect("no process", "")

	h.Write(lockOf("a"))
	h.say("a", true, -24*time.Hour)
	h.record(requested(-2*3600, "old", "ls"))
	h.expect("resumed by another", "a unknown")
}

func TestSeveralAsksAreShownOldestFirst(t *testing.T) {
	h := newCopilotHome(t, "a")
	h.say("a", true, time.Minute)
	h.expect("at first", "a working")
	h.folder.held[h.Path(lockOf("a"))].pane = session.Terminal{}
	third := requested(2, "3", "touch three")
	h.record(requested(0, "1", "touch one"), requested(1, "2", "touch two"), "not JSON\n", third[:40])
	all := h.expect("two", "a blocked permission bash: touch one")
	agenttest.Equal(t, "asks to answer with no pane", len(all[0].Asks), 0)

	h.folder.held[h.Path(lockOf("a"))].pane = session.Terminal{Kind: session.Tmux, Target: "%1", Socket: "/s"}
	h.record(third[40:], event(3, "permission.completed", agenttest.Object{"requestId": "2"}))
	all = h.expect("the second is settled", "a blocked permission bash: touch one")
	agenttest.Equal(t, "to answer", all[0].Route+" "+all[0].Asks[0].ID, agent.PaneRoute+" 1")
	h.record(event(4, "permission.completed", agenttest.Object{"requestId": "1"}))
	h.expect("the first too", "a blocked permission bash: touch three")
	h.say("a", false, 2*time.Hour)
	h.expect("the turn ends with no record", "a idle")
	h.say("a", true, time.Minute)
	h.Write("session-state/a/events.jsonl", event(0, "session.start", nil))
	h.expect("a rewind", "a working")
}

func TestNoSecretReachesTheStatus(t *testing.T) {
	const secret = "not-for-us"
	h := newCopilotHome(t, "a")
	h.Write("config.json", `{"copilotTokens":{"a":"`+secret+`"}}`)
	h.record(event(0, "system.message", agenttest.Object{"content": secret}), requested(1, "1", "ls"))
	all := h.expect("an ask", "a blocked permission bash: ls")
	agenttest.Equal(t, "the secret is there", strings.Contains(agenttest.Line(all), secret), false)
}

func TestEveryRecordedAskEnds(t *testing.T) {
	var a activity
	asks := map[string]bool{}
	for _, line := range recordedAsks(t) {
		if r := readRecord(line, nil); r.kind == "user.message" && r.agentID == "" && a.oldest() != nil {
			t.Errorf("%q is still open at the prompt %q", a.oldest().ask.Summary, r.text("content"))
		}
		a.follow(line)
		if w := a.oldest(); w != nil {
			asks[w.ask.ID] = true
		}
	}
	agenttest.Equal(t, "asks", len(asks), 16)
}

func TestOldFoldersAreLookedAtOnlyAfterASign(t *testing.T) {
	h := newCopilotHome(t, "a")
	agenttest.Must(t, os.Remove(h.Path(lockOf("a"))))
	before := time.Now().Add(-time.Hour)
	agenttest.Must(t, os.Chtimes(h.Path(sessionsFolder), before, before))
	h.expect("at rest", "")
	h.Write(lockOf("a"))
	h.expect("no sign", "")
	h.Write("session-store.db-wal")
	h.expect("a sign", "a unknown")
}

func TestLaunchReadsNoPromptAsAFlag(t *testing.T) {
	agenttest.Equal(t, "plan", fmt.Sprint(launchArgs(agent.Opening{ID: "1", Mode: "plan"})), "[--session-id=1 --mode=plan]")
	agenttest.Equal(t, "full access", fmt.Sprint(launchArgs(agent.Opening{Mode: fullAccess, Model: "m"})), "[--allow-all --model=m]")
}
