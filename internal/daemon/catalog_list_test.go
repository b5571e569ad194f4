package daemon

import (
	"fmt"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestCatalogListsInEveryShape(t *testing.T) {
	r := newListRig(t)
	for i, id := range strings.Fields("a b c d e") {
		r.past(id, -i)
	}
	sub := &agenttest.Claude{ID: "a", Clock: agenttest.LongAgo()}
	r.Write(".claude/projects/-src-shop/a/subagents/agent-sub.jsonl",
		sub.Record("user", object{"cwd": r.dir, "isSidechain": true, "agentId": "sub", "uuid": "sub-1", "message": object{"content": "Look"}}))
	stranger := &agenttest.Claude{ID: "elsewhere"}
	r.Write(stranger.File(), stranger.Turn("Another folder"))
	r.start()
	group := r.groupOfBugs()
	r.ok("PATCH", "/session/d/organization", `{"isPinned":true,"groupId":"`+group+`"}`)
	r.ok("PATCH", "/session/b/organization", `{"color":"red"}`)
	r.ok("POST", "/sessions/archive", `{"sessionIds":["c"]}`)

	for query, want := range map[string]string{
		"":                               "a b d e",
		"size=0":                         "a | b | d | e",
		"size=junk":                      "a b d e",
		"size=2&sourceType=default":      "a b | d e",
		"sourceType=bot":                 "",
		"parentSessionId=a":              "sub",
		"archiveState=archived":          "c",
		"size=1&view=organized":          "d | a | b | e",
		"view=organized&group=pinned":    "d",
		"view=organized&group=ungrouped": "a e",
		"view=organized&group=" + group:  "d",
	} {
		equal(t, query, r.pages(query), want)
	}
	equal(t, "a row, by the older route", r.do("GET", strings.Replace(r.ws, "workspaces", "workspace", 1)+"/sessions", "").field("sessions.0"),
		fmt.Sprintf(`{"sessionId":"a","workspaceCwd":%q,"createdAt":"2026-03-01T12:00:01.000Z","clientCount":0,"hasActivePrompt":false,`+
			`"updatedAt":"2026-03-01T12:00:02.000Z","displayName":"About a","isArchived":false}`, r.dir))
	equal(t, "an organized row", r.listed("b", "isPinned,pinnedAt,groupId,color"), `[false,null,"red"]`)
	equal(t, "info", r.ok("GET", "/session-info", "").field("[active,archived,total,live]"), "[4,1,5,0]")
	r.ok("PATCH", "/session/e/metadata", `{"displayName":"Über"}`)
	for query, want := range map[string]string{"%C3%BCBER": `[["e","Über"]]`, "about+E": `[["e","About e"]]`, "about&maxResults=1": `[["a","About a"]]`, "about+c": `[]`} {
		equal(t, query, r.ok("GET", "/sessions/search?q="+query, "").field("results.#.[session.sessionId,snippet]"), want)
	}
}

func TestCatalogLosesNoTieAndOverfillsNoPage(t *testing.T) {
	r := newListRig(t)
	for id := range strings.FieldsSeq("f e d c b a") {
		r.past(id, 0)
	}
	r.start()
	equal(t, "six sessions of one time", r.pages("size=2"), "a b | c d | e f")
	r.hold("new", "idle", "idle")
	equal(t, "with one that has nothing stored", r.pages("size=2"), "new a | b c | d e | f")
}

func TestCatalogHasTheSessionsOfTerminals(t *testing.T) {
	r := newListRig(t)
	r.start()
	r.hold("s", "waiting", "blocked")
	equal(t, "with nothing stored", r.listed("s", "hasActivePrompt,isWaitingForPermission,updatedAt,displayName"), "[true,true]")
	before := r.revision()
	c := &agenttest.Claude{ID: "s"}
	r.record(c, c.Turn(strings.Repeat("x", 300)))
	r.hold("s", "idle", "done")
	equal(t, "revision after its first turn", r.revision(), before)
	watermark := r.ok("GET", "/sessions/live-state", "").field("sessions.0.updatedAt")
	equal(t, "row", r.listed("s", "hasActivePrompt,updatedAt,displayName"), fmt.Sprintf(`[false,%q,"%s..."]`, watermark, strings.Repeat("x", 200)))
	equal(t, "revision once that is stored", r.revision(), before)

	equal(t, "rename", r.do("PATCH", "/session/s/metadata", `{"displayName":"Mine"}`).Body, `{"displayName":"Mine","sessionId":"s"}`)
	equal(t, "names", []string{r.row("s").Title, r.do("GET", "/api/agents/s", "").field("title"), r.listed("s", "displayName,titleSource")},
		[]string{"Mine", "Mine", `["Mine","manual"]`})
}

func TestCatalogRepeatsNoRowWhoseLiveEntryRetires(t *testing.T) {
	r := newListRig(t)
	r.past("a", 2)
	r.past("b", 1)
	r.past("resumed", 0)
	r.start()
	// One is lifted by a turn that its transcript never got; the other has no transcript yet.
	r.hold("resumed", "busy", "working")
	r.hold("resumed", "idle", "idle")
	r.hold("late", "idle", "idle")
	first, next := r.page("size=2")
	equal(t, "first page", first, "late resumed")

	r.letGo("resumed")
	r.letGo("late")
	r.past("late", -1)
	r.awaitPrompts("late", 1)
	rest, next := r.page("size=9&cursor=" + next)
	equal(t, "the rest", []string{rest, next}, []string{"a b", ""})
	equal(t, "the next pass", r.pages(""), "resumed a b late")
}

func TestCatalogListIsNeverOlderThanAVersion(t *testing.T) {
	r := newListRig(t)
	r.start()
	for i := range 12 {
		id, before := fmt.Sprint("s", i), r.revision()
		if i%2 == 0 {
			r.past(id, i)
		} else {
			r.claudeSays(id, "idle", agenttest.LongAgo().At, "cwd", r.dir)
		}
		r.eventually("the version moves", func() bool { return r.revision() != before })
		equal(t, "listed", r.listed(id, "sessionId"), `["`+id+`"]`)
	}
}
