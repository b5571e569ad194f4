package daemon

import (
	"os"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestCatalogEditsMoveTheRevision(t *testing.T) {
	r := newListRig(t)
	r.past("s", 0)
	r.start()
	other := r.addFolder("other", true)
	group := r.groupOfBugs()
	const batch = `{"sessionIds":["s","s","nobody"]}`
	for _, step := range []struct {
		method, route, body string
		moves               bool
		fields, want        string
	}{
		{"PATCH", "/session/s/metadata", `{"displayName":"Mine"}`, true, "displayName", "Mine"},
		{"PATCH", "/session/s/metadata", `{"displayName":"Mine"}`, false, "displayName", "Mine"},
		{"PATCH", "/session/s/metadata", `{"displayName":"` + strings.Repeat("é", 300) + `"}`, true, "displayName", strings.Repeat("é", 256)},
		{"PATCH", "/session/s/organization", `{"isPinned":true}`, true, "[isPinned,groupId,color]", "[true,null,null]"},
		{"PATCH", "/session/s/organization", `{"isPinned":true}`, false, "isPinned", "true"},
		{"PATCH", "/session/s/organization", `{"color":"red"}`, true, "[isPinned,color]", `[true,"red"]`},
		{"PATCH", "/session/s/organization", `{"color":null,"isPinned":false}`, true, "[isPinned,pinnedAt,color]", "[false,null]"},
		{"PATCH", "/session/s/organization", `{"groupId":"` + group + `"}`, true, "groupId", group},
		{"POST", "/session-groups", `{"name":" Ideas ","color":"#AB12cd"}`, true, "group.[name,color,order]", `["Ideas","#ab12cd",1]`},
		{"PATCH", "/session-groups/" + group, `{"name":"BUGS","order":5}`, true, "group.[name,color,order]", `["BUGS","blue",5]`},
		{"GET", "/session-groups", "", false, "[groups.#.name,colorOptions.#]", `[["Ideas","BUGS"],6]`},
		{"DELETE", "/session-groups/" + group, "", true, "deleted", "true"},
		{"DELETE", "/session-groups/" + group, "", false, "deleted", "false"},
		{"GET", "/sessions?view=organized&group=ungrouped", "", false, "sessions.0.[groupId,updatedAt]", `[null,"2026-03-01T12:00:02.000Z"]`},
		{"POST", "/sessions/archive", batch, true, "[archived,alreadyArchived,resolvedConflicts,notFound,errors]", `[["s"],[],[],["nobody"],[]]`},
		{"POST", "/sessions/archive", batch, false, "[archived,alreadyArchived]", `[[],["s"]]`},
		{"POST", "/sessions/unarchive", batch, true, "[unarchived,alreadyActive]", `[["s"],[]]`},
		{"POST", "/sessions/unarchive", batch, false, "[unarchived,alreadyActive]", `[[],["s"]]`},
		{"POST", "/sessions/delete", batch, true, "@this", `{"errors":[],"notFound":["nobody"],"removed":["s"]}`},
		{"POST", "/sessions/delete", batch, false, "notFound", `["s","nobody"]`},
	} {
		before, daemonBefore := r.revision(), r.live().CatalogVersion
		got := r.ok(step.method, step.route, step.body).field(step.fields)
		equal(t, step.method+" "+step.route+" "+step.body,
			[]any{got, r.revision() != before, r.live().CatalogVersion != daemonBefore}, []any{step.want, step.moves, step.moves})
	}
	equal(t, "another workspace", other.revision(), "0")
}

func TestCatalogFollowsWhatOtherProgramsWrite(t *testing.T) {
	r := newListRig(t)
	c := r.past("s", 0)
	r.start()
	before := r.revision()
	r.record(c, c.Turn("More"))
	r.awaitPrompts("s", 2)
	equal(t, "revision after growth", r.revision(), before)
	r.record(c, agenttest.Line(object{"type": "ai-title", "aiTitle": "A title", "sessionId": "s"}))
	r.eventually("the title moves the version", func() bool { return r.revision() != before })
	equal(t, "title", r.listed("s", "displayName,titleSource"), `["A title","auto"]`)
}

func TestCatalogEditsOutlastARestartAndAReindex(t *testing.T) {
	r := newListRig(t)
	sessions := []*agenttest.Claude{r.past("kept", 0), r.past("archived", 0), r.past("deleted", 0)}
	r.start()
	group := r.groupOfBugs()
	r.ok("PATCH", "/session/kept/metadata", `{"displayName":"Mine"}`)
	r.ok("PATCH", "/session/kept/organization", `{"isPinned":true,"color":"red","groupId":"`+group+`"}`)
	r.ok("POST", "/sessions/archive", `{"sessionIds":["archived"]}`)
	r.ok("POST", "/sessions/delete", `{"sessionIds":["deleted"]}`)
	const fields = "displayName,isPinned,pinnedAt,groupId,color"
	want := r.listed("kept", fields)

	r.stop()
	for _, c := range sessions {
		must(t, os.Truncate(r.Path(c.File()), 0))
		r.record(c, c.Turn("Rewritten"), c.Turn("Twice"))
	}
	r.start()
	r.awaitPrompts("kept", 3)
	equal(t, "lists", []string{r.listed("kept", fields), r.pages(""), r.pages("archiveState=archived")}, []string{want, "kept", "archived"})
	equal(t, "history", r.do("GET", "/api/agents", "").field("[total,clients.0.sessions]"), "[1,2]")
}

func TestCatalogDeleteLeavesATerminalAlone(t *testing.T) {
	r := newListRig(t)
	r.start()
	finish := func(c *agenttest.Claude) {
		r.hold(c.ID, "busy", "working")
		r.record(c, c.Turn("A secret"))
		r.hold(c.ID, "idle", "done")
	}
	held, exited := &agenttest.Claude{ID: "held"}, &agenttest.Claude{ID: "exited"}
	finish(held)
	finish(exited)
	r.letGo("exited")
	equal(t, "removed", r.do("POST", "/sessions/delete", `{"sessionIds":["held","exited"]}`).field("removed"), `["held","exited"]`)
	equal(t, "live", []string{r.row("held").Status, r.row("held").Title, r.row("exited").Status}, []string{"idle", "", "gone"})

	r.record(held, held.Turn("Another"))
	r.letGo("held")
	equal(t, "list", r.pages(""), "")
	r.start()
	equal(t, "stored", []string{r.pages(""), r.do("GET", "/api/timeline", "").field("entries.#")}, []string{"", "0"})
	_, err := os.Stat(r.Path(held.File()))
	must(t, err)
}
