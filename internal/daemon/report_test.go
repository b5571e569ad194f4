//go:build unix

package daemon

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/source/report"
)

// job is a process that reports for itself.
type job struct {
	r    *rig
	base report.Report
	exit func()
}

func (r *rig) startJob(name string) *job {
	r.T.Helper()
	process := exec.CommandContext(r.T.Context(), "sleep", "600")
	must(r.T, process.Start())
	j := &job{r: r, base: report.Report{Client: "make", Session: name, Directory: "/src/shop", PID: process.Process.Pid, Caller: os.Getpid()}}
	j.exit = sync.OnceFunc(func() { _, _ = process.Process.Kill(), process.Wait() }) // both report the kill
	r.T.Cleanup(j.exit)
	return j
}

func (j *job) says(status session.Status, message string) *job {
	j.r.T.Helper()
	said := j.base
	said.Status, said.Message = status, message
	sender := report.Sender{Data: j.r.Path(".local/share/whowaits"), Getenv: os.Getenv, Excluded: func(directory string) bool {
		return directory == j.r.vars["WHOWAITS_EXCLUDE"]
	}}
	must(j.r.T, sender.Send(j.r.T.Context(), said))
	return j
}

// awaitJob waits for the row of the job with this name to be "STATUS OUTCOME: WORDS".
func (r *rig) awaitJob(name, want string) (row wire.Live) {
	r.T.Helper()
	r.eventually(name+" is "+want, func() bool {
		return slices.ContainsFunc(r.live().Sessions, func(l wire.Live) bool {
			row = l
			words := cmp.Or(l.Doing, l.LastWords)
			if l.Ask != nil {
				words = l.Ask.Summary
			}
			return l.Title == name && strings.TrimSpace(l.Status+" "+l.Outcome)+": "+words == want
		})
	})
	return row
}

func (r *rig) awaitExit(id string) {
	r.T.Helper()
	r.eventually(id+" has exited", func() bool { return !r.row(id).Connected })
}

// statusesOf returns where a session's timeline has led, oldest first.
func (r *rig) statusesOf(id string) string {
	var all []string
	for _, e := range slices.Backward(r.api().Timeline().Entries) {
		if e.SessionID == id {
			all = append(all, e.To)
		}
	}
	return strings.Join(all, " ")
}

func (r *rig) awaitConversation(id, want string) {
	r.T.Helper()
	r.eventually("the conversation has "+want, func() bool {
		return strings.Contains(r.do("GET", "/api/agents/"+id+"/export?format=md", "").Body, want)
	})
}

func (r *rig) reportsHold(text string) (found bool) {
	must(r.T, filepath.WalkDir(r.Path(".local/share/whowaits/reports"), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // it may be a folder, or gone
		found = found || bytes.Contains(content, []byte(text))
		return nil
	}))
	return found
}

func TestAReportedJobShowsLikeAnySession(t *testing.T) {
	t.Parallel()
	r := newPushRig(t)
	j := r.startJob("release").says("working", "Compiling")
	row := r.awaitJob("release", "working: Compiling")
	equal(t, "row", []string{row.Client, row.Source, row.Directory}, []string{"make", "report", "/src/shop"})
	equal(t, "a reply", r.do("POST", "/api/agents/"+row.ID+"/reply", `{"text":"y"}`).Status, 409)

	j.says("blocked", "Publish \x1b[31m<b>now</b>\n--password hunter2?")
	r.awaitJob("release", "blocked: Publish <b>now</b> --password hunter2?")
	push, _ := r.nextPush()
	equal(t, "the ask", push.Title, "Needs you: make in shop · release")
	equal(t, "its secret is sent", strings.Contains(push.Body, "hunter2"), false)

	j.says("working", "").says("done", "Published 1.4.0").exit()
	r.awaitExit(row.ID)
	r.awaitJob("release", "done completed: Published 1.4.0")
	for push.Kind != "finished" {
		push, _ = r.nextPush()
	}
	equal(t, "the result", push.Body, "Published 1.4.0")
	equal(t, "timeline", r.statusesOf(row.ID), "working blocked working done gone")
	equal(t, "finished in the digest", len(r.api().Digest().Finished), 1)
	r.awaitConversation(row.ID, "Published 1.4.0")
	equal(t, "history", ids(r.awaitClients("make 1/0/0").Sessions), []string{row.ID})

	r.start().awaitJob("release", "done completed: Published 1.4.0")
	r.do("POST", "/api/agents/"+row.ID+"/seen", "")
	equal(t, "rows once it is seen", len(r.start().live().Sessions), 0)
	equal(t, "timeline after restarts", r.statusesOf(row.ID), "working blocked working done gone")
}

func TestTheWaysThatAReportedTurnEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.startJob("lone").says("done", "Only this").exit()
	r.awaitJob("lone", "done completed: Only this")

	j := r.startJob("failing").says("working", "")
	j.base.Failed = true
	j.says("done", "Exit 2")
	r.awaitJob("failing", "done error: Exit 2")
	j.base.Failed = false
	j.says("idle", "")
	r.awaitJob("failing", "idle error: ")
	j.says("working", "").says("idle", "")
	id := r.awaitJob("failing", "idle cancelled: ").ID
	j.says("gone", "")
	r.await(id, "gone")

	j = r.startJob("killed").says("done", "An earlier turn").says("working", "Step 2")
	r.awaitJob("killed", "working: Step 2")
	j.exit()
	r.awaitJob("killed", "done vanished: ")
	j.says("done", "It had finished") // from whoever waited for it
	r.awaitJob("killed", "done completed: It had finished")
	equal(t, "lost in the digest", len(r.api().Digest().Vanished), 0)
}

func TestReportsMadeWhileWeAreDownAreKept(t *testing.T) {
	t.Parallel()
	p := newPushRig(t)
	r := p.rig
	finishes, stays, dies := r.startJob("finishes").says("working", ""), r.startJob("stays").says("working", ""), r.startJob("dies").says("working", "")
	for _, name := range []string{"finishes", "stays", "dies"} {
		r.awaitJob(name, "working: ")
	}
	r.stop()
	finishes.says("done", "One").exit()
	stays.says("done", "Two")
	dies.exit()
	r.startJob("unmet").says("working", "").says("done", "Three").exit()
	r.startJob("unmet").says("done", "Four").exit()
	r.startJob("unmet and alive").says("done", "Five")
	r.startJob("unmet and lost").says("done", "Earlier").says("working", "").exit()
	r.startJob("waits").says("blocked", "Go on?")

	for range 2 {
		r.start()
		for _, want := range [][2]string{
			{"finishes", "done completed: One"}, {"stays", "done completed: Two"}, {"dies", "done vanished: "},
			{"unmet", "done completed: Three"}, {"unmet", "done completed: Four"}, {"unmet and alive", "done completed: Five"},
			{"unmet and lost", "done vanished: "}, {"waits", "blocked: Go on?"},
		} {
			r.awaitJob(want[0], want[1])
		}
		d := r.api().Digest()
		equal(t, "digest", []int{len(d.Finished), len(d.Vanished)}, []int{5, 2})
		equal(t, "timeline", r.statusesOf(r.awaitJob("finishes", "done completed: One").ID), "working done gone")
		r.eventually("all are notified", func() bool { return len(get[wire.NotifyLogPage](r, notifications+"/log").Entries) >= 8 })
	}
}

func TestAReportReachesNoRealSession(t *testing.T) {
	t.Parallel()
	r, c := newRig(t).start(), &agenttest.Claude{ID: "s1"}
	early := r.startJob("s1").says("blocked", "Before")
	id := r.awaitJob("s1", "blocked: Before").ID
	r.Write(c.File(), c.User("migrate"))
	r.claudeSays("s1", "busy", time.Now())
	r.eventually("the transcript is read", func() bool { return r.row("s1").Title == "migrate" })
	early.says("done", "After")
	r.awaitJob("s1", "done completed: After")
	early.says("gone", "")
	r.awaitExit(id)
	row := r.row("s1")
	equal(t, "the real session", []any{row.Client, row.Status, row.Title, row.Connected}, []any{"claude", "working", "migrate", true})
	equal(t, "its timeline", r.statusesOf("s1"), "working")
}

func TestTheNewestReportOutlastsTheRateLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	j := r.startJob("busy")
	for i := range 200 {
		j.says("working", fmt.Sprint("Step ", i))
	}
	r.awaitJob("busy", "working: Step 199")
	j.says("blocked", "").says("done", "The last").exit()
	r.awaitConversation(r.awaitJob("busy", "done completed: The last").ID, "The last")
}

func TestADeletedOrExcludedReportKeepsNoText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hidden := r.startJob("hidden")
	hidden.base.Directory = "/src/secret"
	hidden.says("working", "kumquat before")
	r.vars["WHOWAITS_EXCLUDE"] = "/src/secret"
	r.start().awaitJob("hidden", "working: ")
	hidden.says("blocked", "kumquat after")
	r.awaitJob("hidden", "blocked: ")

	j := r.startJob("nightly").says("done", "kumquat deleted")
	id := r.awaitJob("nightly", "done completed: kumquat deleted").ID
	r.awaitConversation(id, "kumquat deleted")
	equal(t, "deleting", r.do("DELETE", "/api/agents/"+id, "").Status, 204)
	r.eventually("no text is left", func() bool { return !r.reportsHold("kumquat") })
	r.start().awaitJob("nightly", "idle: ")
	j.says("working", "kumquat later")
	r.awaitJob("nightly", "working: ")
	equal(t, "text is kept again", r.reportsHold("kumquat"), false)
	j.says("gone", "")

	r.startJob("nightly").says("done", "The next night").exit()
	next := r.awaitJob("nightly", "done completed: The next night").ID
	r.awaitExit(next)
	equal(t, "history", ids(r.awaitClients("make 1/0/0").Sessions), []string{next})
}

func TestAReportShowsOnAnotherMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	laptop, server := newMember(t, "laptop", url).start(), newMember(t, "server", url).start()
	here, there := laptop.startJob("backup").says("working", "Here"), server.startJob("backup").says("working", "There")
	id := laptop.awaitJob("backup", "working: There").ID
	server.awaitJob("backup", "working: Here")
	here.says("blocked", "Overwrite?")
	server.awaitJob("backup", "blocked: Overwrite?")
	there.says("done", "Copied it all").exit()
	laptop.awaitJob("backup", "done completed: Copied it all")
	laptop.awaitConversation(id, "Copied it all")
	equal(t, "deleting", laptop.do("DELETE", "/api/agents/"+id, "").Status, 204)
	server.eventually("no text is left", func() bool { return !server.reportsHold("Copied it all") })
}
