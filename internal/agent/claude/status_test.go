package claude

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// recorded returns a recorded status file as this process would have it, with these fields changed.
func recorded(t *testing.T, name string, changes agenttest.Object) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(agenttest.Captures(), Name, "pidfiles", name+".json"))
	agenttest.Must(t, err)
	fields, _ := gjson.ParseBytes(data).Value().(map[string]any)
	self, _ := proc.Identify(os.Getpid())
	maps.Copy(fields, agenttest.Object{"pid": self.PID, "procStart": self.Start, "startedAt": session.Now(), "pidDomain": nil})
	maps.Copy(fields, changes)
	return agenttest.Line(fields)
}

// observed returns what the feed says after each version of one file.
func observed(t *testing.T, versions ...string) (all []session.Observation) {
	t.Helper()
	home := agenttest.NewHome(t)
	feed, _ := newStatusFeed(home.Dir).(*agent.FolderFeed)
	for _, data := range versions {
		home.Write("1.json", data)
		var err error
		all, err = feed.Read()
		agenttest.Must(t, err)
	}
	return all
}

func TestParkedAndSpareProcessesAreNoSessions(t *testing.T) {
	for name, mark := range map[string]string{"parked": "parkedJobId", "spare": "spare"} {
		marked, unmarked := recorded(t, name, nil), recorded(t, name, agenttest.Object{mark: nil})
		agenttest.Equal(t, name, len(observed(t, unmarked, marked)), 0)
		agenttest.Equal(t, name+" no more", len(observed(t, marked, unmarked)), 1)
	}
}

func TestOnlyAnOpenDialogIsAMenu(t *testing.T) {
	for waitingFor, want := range map[string]session.Reason{
		"permission prompt": session.Permission, "sandbox request": session.Permission, "worker request": session.Permission,
		"goal proposal": session.Permission, "input needed": session.Question, "something new": session.Question, "dialog open": session.Dialog,
	} {
		says := observed(t, recorded(t, "sandbox-request", agenttest.Object{"waitingFor": waitingFor}))[0]
		agenttest.Equal(t, waitingFor, []any{says.Status, says.Reason}, []any{session.Blocked, want})
	}
}

func TestAForeignPIDIsNotOneOfOurs(t *testing.T) {
	for _, domain := range []string{"linux:another-machine:pid:[4026532999]", "linux:another-machine:pid:[4026531836]", "linux::"} {
		data := recorded(t, "container", agenttest.Object{"pidDomain": domain})
		agenttest.Equal(t, domain, len(observed(t, data)), 0)
		home := agenttest.NewHome(t)
		home.Write("1.json", data)
		_, known := prompting(home.Dir, 1)
		agenttest.Equal(t, "whether it tells of our pid 1", known, false)
	}
}

func TestCursorsHookCallsAreNotOurs(t *testing.T) {
	caller := &agent.Caller{Getenv: func(string) string { return "" }}
	for more, want := range map[string]agent.EventKind{"": agent.Launched, `,"cursor_version":"3.18.1"`: 0} {
		payload := gjson.Parse(`{"hook_event_name":"SessionStart","session_id":"s"` + more + "}")
		agenttest.Equal(t, payload.Raw, translate(payload, caller).Kind, want)
	}
}

func FuzzParseStatus(f *testing.F) {
	f.Add(`{"pid":1,"sessionId":"s","status":"waiting","waitingFor":"input needed","statusUpdatedAt":5,"tmux":"a:@1.%1"}`)
	f.Add("\uFEFF{\"sessionId\":\"\\u0000\",\"status\":\"WAITING\",\"statusUpdatedAt\":-1e99}\r\n")
	f.Fuzz(func(t *testing.T, data string) {
		file, ok := parseStatus("1.json", data)
		says := file.Says
		text := says.SessionID + says.Title + says.Directory
		if ok && (says.At < 0 || text != session.Clean(text) || (says.Status == session.Blocked) != (says.Reason != "")) {
			t.Errorf("got %+v", says)
		}
	})
}
