package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/codex/codextest"
	"whowaits/internal/session"
)

const (
	idleStatus     = `{"type":"idle"}`
	activeStatus   = `{"type":"active","activeFlags":[]}`
	approvalStatus = `{"type":"active","activeFlags":["waitingOnApproval"]}`
	questionStatus = `{"type":"active","activeFlags":["waitingOnUserInput"]}`
	errorStatus    = `{"type":"systemError"}`
	unloadedStatus = `{"type":"notLoaded"}`
)

func threadStarted(id, fields string) string {
	return fmt.Sprintf(`{"method":"thread/started","params":{"thread":{"id":%q,"cwd":"/shop","status":%s%s}}}`, id, idleStatus, fields)
}

func statusChanged(id, status string) string {
	return fmt.Sprintf(`{"method":"thread/status/changed","params":{"threadId":%q,"status":%s}}`, id, status)
}

type feedReport struct {
	how string
	all []session.Observation
}

// String gives a report as "update: a working, b blocked question".
func (r feedReport) String() string {
	var rows []string
	for _, o := range r.all {
		row := strings.Fields(fmt.Sprint(o.SessionID, " ", o.Status, " ", o.Reason, o.Outcome))
		for _, mark := range []struct {
			set  bool
			word string
		}{{o.Tentative, "tentative"}, {o.Background, "background"}, {o.At == 0, "undated"}} {
			if mark.set {
				row = append(row, mark.word)
			}
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.TrimSpace(r.how + ": " + strings.Join(rows, ", "))
}

// feedProbe is the sink of a running socket feed.
type feedProbe struct {
	agent.Feed
	t       *testing.T
	reports chan feedReport
}

func (p *feedProbe) Rebuild(_ string, all []session.Observation) {
	p.reports <- feedReport{"rebuild", all}
}

func (p *feedProbe) Update(_ string, all []session.Observation) {
	p.reports <- feedReport{"update", all}
}

func runSocketFeed(t *testing.T, home string) *feedProbe {
	t.Helper()
	p := &feedProbe{Feed: newSocketFeed(home), t: t, reports: make(chan feedReport, 100)}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		p.Run(ctx, p)
		close(done)
	}()
	t.Cleanup(func() {
		cancel()
		<-done
	})
	return p
}

// expect checks the very next report.
func (p *feedProbe) expect(want string) []session.Observation {
	p.t.Helper()
	select {
	case got := <-p.reports:
		if got.String() != want {
			p.t.Fatalf("got  %s\nwant %s", got, want)
		}
		return got.all
	case <-time.After(30 * time.Second):
		p.t.Fatalf("no report; want %s", want)
		return nil
	}
}

func (p *feedProbe) expectState(want agent.State) {
	p.t.Helper()
	if h := p.Health(); h.State != want || h.Detail == "" {
		p.t.Errorf("health is %+v, want %s", h, want)
	}
}

// watchThread returns a feed that has just seen thread a start a turn.
func watchThread(t *testing.T) (*codextest.Daemon, *feedProbe) {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	d := codextest.Start(t, home)
	p := runSocketFeed(t, home)
	p.expect("rebuild:")
	d.Send(threadStarted("a", ""))
	p.expect("update: a idle tentative")
	d.Send(statusChanged("a", activeStatus))
	p.expect("update: a working")
	return d, p
}

func TestSocketFollowsAThread(t *testing.T) {
	d, p := watchThread(t)
	for _, step := range [][2]string{
		{approvalStatus, "a blocked permission"}, {activeStatus, "a working"}, {questionStatus, "a blocked question"},
		{idleStatus, "a idle"}, {`{"type":"dreaming"}`, "a unknown"},
	} {
		d.Send(statusChanged("a", step[0]))
		d.Send(statusChanged("a", step[0])) // a repeat is no news
		if got := p.expect("update: " + step[1])[0]; got.Ended != 0 {
			t.Errorf("%s: claims to know how the turn ended", step[1])
		}
	}
	d.Send(statusChanged("a", activeStatus))
	began := p.expect("update: a working")[0].At
	d.Send(statusChanged("a", errorStatus))
	if got := p.expect("update: a idle error")[0]; got.Started != began || got.Ended != got.At {
		t.Errorf("a turn that began at %d and failed: %+v", began, got)
	}
	d.Send(`{"method":"thread/name/updated","params":{"threadId":"a","threadName":"shipping\nrules"}}`)
	got := p.expect("update: a idle error")[0]
	if got.Title != "shipping rules" || got.Directory != "/shop" || got.Client != Name || got.Source != session.SourceAgent {
		t.Errorf("details: %+v", got)
	}
	d.Send(statusChanged("a", unloadedStatus))
	p.expect("update:")
	p.expectState(agent.Healthy)
	if p.Health().Spoke == 0 {
		t.Error("health does not say when it spoke")
	}
}

func TestSocketSnapshotInventsNoTime(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	rollout := filepath.Join(home, "rollout.jsonl")
	if err := os.WriteFile(rollout, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	d := codextest.Start(t, home)
	for _, frame := range []string{
		threadStarted("a", fmt.Sprintf(`,"path":%q`, rollout)), threadStarted("b", `,"path":"/not/yet"`),
		threadStarted("c", ""), statusChanged("c", errorStatus),
		threadStarted("d", ""), threadStarted("e", `,"parentThreadId":"d"`), statusChanged("e", approvalStatus),
		threadStarted("f", `,"ephemeral":true`), threadStarted("g", `,"source":{"subAgent":"memory_consolidation"}`),
		statusChanged("unreadable", activeStatus),
	} {
		d.Send(frame)
	}
	all := runSocketFeed(t, home).expect(
		"rebuild: a idle undated, b idle tentative undated, c idle error undated, d blocked permission background undated")
	for _, o := range all {
		if o.Started != 0 || o.Ended != 0 || o.HeldSince != 0 {
			t.Errorf("dated: %+v", o)
		}
	}
}

func TestSocketSubagentsSpeakThroughTheirParent(t *testing.T) {
	d, p := watchThread(t)
	d.Describe("child", object{"parentThreadId": "a"})
	d.Describe("grandchild", object{"source": object{"subAgent": object{"thread_spawn": object{"parent_thread_id": "child"}}}})
	d.Refuse("thread/read", 3) // its rollout is still empty
	d.Send(statusChanged("child", idleStatus))
	d.Send(statusChanged("child", activeStatus))
	d.Send(statusChanged("a", idleStatus))
	p.expect("update: a working background")
	d.Send(statusChanged("grandchild", approvalStatus))
	p.expect("update: a blocked permission background")
	d.Send(`{"method":"thread/closed","params":{"threadId":"grandchild"}}`)
	p.expect("update: a working background")
	d.Send(statusChanged("child", errorStatus))
	p.expect("update: a idle")

	if !slices.ContainsFunc(d.Requests(), func(r string) bool {
		return gjson.Get(r, "method").Str == "thread/unsubscribe" && gjson.Get(r, "params.threadId").Str == "child"
	}) {
		t.Error("still subscribed to the subagent, which keeps it loaded")
	}
}

func TestSocketOnlyObserves(t *testing.T) {
	d, p := watchThread(t)
	for _, frame := range []string{
		`{"id":1,"method":"item/commandExecution/requestApproval","params":{"threadId":"a"}}`, // the double fails on an answer
		`{"id":99,"result":{}}`, `not JSON`, `[]`, `{"method":"thread/started"}`, `{"method":"thread/status/changed","params":7}`,
		`{"method":"item/completed","params":{"text":"` + strings.Repeat("x", 1<<20) + `"}}`,
		threadStarted("title", `,"ephemeral":true`), statusChanged("title", activeStatus),
		threadStarted("loop", `,"parentThreadId":"loop"`), statusChanged("loop", approvalStatus),
	} {
		d.Send(frame)
	}
	d.Describe("resumed", object{"cwd": "/shop"})
	d.Send(statusChanged("resumed", questionStatus))
	p.expect("update: a working, resumed blocked question")
	if name := gjson.Get(d.Requests()[0], "params.clientInfo.name").Str; name != "codex_app_server_daemon" {
		t.Errorf("Codex would record %q as the originator of the user's sessions", name)
	}
}

func TestSocketRebuildsAfterAnOutage(t *testing.T) {
	d, p := watchThread(t)
	d.Disconnect()
	d.Send(statusChanged("a", approvalStatus))
	p.expect("rebuild: a blocked permission undated")

	d.Refuse("initialize", 1000)
	d.Disconnect()
	p.expect("rebuild:")
	p.expectState(agent.Broken)
	d.Refuse("initialize", 0)
	p.expect("rebuild: a blocked permission undated")
	p.expectState(agent.Healthy)
}

func TestSocketDaemonComesAndGoes(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	p := runSocketFeed(t, home)
	p.expect("rebuild:")
	for range 2 {
		p.expectState(agent.Absent)
		d := codextest.Start(t, home)
		p.expect("update:")
		d.Send(threadStarted("a", ""))
		p.expect("update: a idle tentative")
		d.Kill()
		p.expect("update:")
	}
}
