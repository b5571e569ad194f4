package daemon

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex/codextest"
	"whowaits/internal/install/doctor"
)

func inWork(name string) string { return strings.Replace(name, ".claude", "work", 1) }

func (r *rig) checksOf(source string) (checks []string) {
	for _, s := range get[doctor.Report](r, "/api/sources").Sources {
		for _, check := range s.Checks {
			if s.Name == source {
				checks = append(checks, check.Name+" "+string(check.State))
			}
		}
	}
	return checks
}

func TestASecondAccount(t *testing.T) {
	r := newRig(t)
	r.vars["WHOWAITS_AGENT_FOLDERS"] = "claude=~/work"
	source, variable := "claude="+r.Path("work"), []string{"CLAUDE_CONFIG_DIR=" + r.Path("work")}
	c, both := &agenttest.Claude{ID: "c", Clock: agenttest.LongAgo()}, &agenttest.Claude{ID: "both", Clock: agenttest.LongAgo()}
	content, shared := c.Turn("One"), both.Turn("One")
	r.Write(both.File(), shared)
	must(t, os.Chtimes(r.Path(both.File()), both.At, both.At)) // so the copy is read first
	r.Write(inWork(both.File()), shared)
	r.Write(inWork(c.File()), content)
	r.claudeSays("c", "waiting", time.Now())
	must(t, os.Rename(r.Path(".claude/sessions"), r.Path("work/sessions")))
	r.start().await("c", "blocked")
	equal(t, "the checks", r.checksOf(source), []string{"Transcripts ok", "Status files ok", "Hooks absent", "Status line absent"})
	equal(t, "a session in two folders", []any{r.api().Session("both").Prompts, r.api().Resume("both").Environ}, []any{1, []string(nil)})
	how := r.api().Resume("c")
	equal(t, "resuming", []any{how.Environ, strings.Contains(how.Command, " && env "), how.Argv[0]}, []any{variable, true, "claude"})

	r.Append(inWork(both.File()), both.Turn("Two"))
	r.transcriptIs("both", "present", "")
	equal(t, "gone on with in the other", []any{r.api().Session("both").Prompts, r.api().Resume("both").Environ}, []any{2, variable})

	r.remove(inWork(c.File()))
	equal(t, "what is put back", r.putBack("c"), map[string]string{inWork(c.File()): content})

	must(t, os.Rename(r.Path("work"), r.Path("unmounted")))
	r.start()
	equal(t, "while it is away", []any{r.checksOf(source), r.original("c"), r.api().Session("c").Prompts}, []any{[]string{"Folder attention"}, content, 1})
	r.transcriptIs("c", "lost", "mount it")
	equal(t, "putting back", r.do("POST", "/api/agents/c/put-back", "").refusal(), "409 not_resumable")
	must(t, os.Rename(r.Path("unmounted"), r.Path("work")))
	r.await("c", "blocked")
	r.eventually("it is found again", func() bool { return !r.api().Session("c").SourceMissing })
	equal(t, "prompts", r.api().Session("c").Prompts, 1)
}

func TestACopyOfAStatusFileSaysNothing(t *testing.T) {
	r := newRig(t)
	r.vars["WHOWAITS_AGENT_FOLDERS"] = "claude=~/copy"
	r.claudeSays("c", "waiting", time.Now())
	must(t, os.CopyFS(r.Path("copy"), os.DirFS(r.Path(".claude"))))
	r.claudeSays("c", "busy", time.Now())
	r.start()
	<-r.Hub.Ready()
	equal(t, "the status", r.row("c").Status, "working")
}

func TestADatabaseInAFurtherFolder(t *testing.T) {
	r := newRig(t)
	r.vars["WHOWAITS_AGENT_FOLDERS"] = "opencode=~/box/.local/share/opencode"
	db := agenttest.Home{T: t, Dir: r.Path("box")}.OpenCode()
	db.Session("s")
	db.Turn("s", "go")
	equal(t, "resuming", r.start().api().Resume("s").Environ, []string{"XDG_DATA_HOME=" + r.Path("box/.local/share")})
}

func TestASocketInAFurtherFolderTakesItsOwnAnswers(t *testing.T) {
	r := newRig(t)
	r.vars["WHOWAITS_AGENT_FOLDERS"] = "codex=~/work"
	daemons := map[string]*codextest.Daemon{"own": codextest.Start(t, r.Path(".codex")), "work": codextest.Start(t, r.Path("work"))}
	for id, d := range daemons {
		d.Send(agenttest.Line(object{"method": "thread/started", "params": object{"thread": object{"id": id, "cwd": "/shop", "status": object{"type": "active"}}}}))
	}
	r.start()
	for id, d := range daemons {
		asked := d.Ask(id, "item/commandExecution/requestApproval", object{"command": "make", "cwd": "/shop"})
		r.eventually(id+" asks", func() bool { ask := r.row(id).Ask; return ask != nil && ask.Answerable })
		body := agenttest.Line(object{"ask_id": r.row(id).Ask.ID, "decision": "allow"})
		equal(t, "answering "+id, r.do("POST", "/api/agents/"+id+"/answer", body).Status, http.StatusOK)
		equal(t, "its answers", len(d.Answers(asked)), 1)
	}
}
