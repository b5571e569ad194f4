package daemon

import (
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func (r *rig) edit(id, body string) wire.Session {
	r.T.Helper()
	return decode[wire.Session](r.T, r.do("PATCH", "/api/agents/"+id, body))
}

// history returns the running ids, the pinned ones, the rest and their total.
func (r *rig) history(query string) string {
	return r.do("GET", "/api/agents?"+query, "").field("[running.#.id,pinned.#.id,sessions.#.id,total]")
}

func (r *rig) found(word string) string {
	return r.do("GET", "/api/search?q="+word, "").field("results.#.session_id")
}

func TestOrganisingSharesItsDataWithTheWorkspaceAPI(t *testing.T) {
	r := newListRig(t)
	for i, id := range []string{"a", "b", "c", "d"} {
		r.past(id, i)
	}
	r.start()
	bugs, before, edits := r.groupOfBugs(), r.revision(), r.do("GET", "/api/agents", "").field("edits")
	r.edit("a", `{"title":" Mine ","pinned":true,"group":"`+bugs+`"}`)
	equal(t, "there", r.listed("a", "displayName,isPinned,groupId"), `["Mine",true,"`+bugs+`"]`)
	equal(t, "announced", []bool{r.revision() != before, r.do("GET", "/api/agents", "").field("edits") != edits}, []bool{true, true})
	r.ok("POST", "/sessions/archive", `{"sessionIds":["c"]}`)
	r.hold("d", "idle", "idle")
	r.edit("d", `{"group":"`+bugs+`"}`)

	for query, want := range map[string]string{
		"":                          `[["d"],["a"],["b","a"],2]`,
		"limit=1":                   `[["d"],["a"],["b"],2]`,
		"client=claude&q=about":     `[["d"],[],["b"],1]`,
		"pinned=true":               `[[],[],["a"],1]`,
		"pinned=true&client=codex":  `[[],[],[],0]`,
		"archived=true":             `[[],[],["c"],1]`,
		"archived=true&pinned=true": `[[],[],[],0]`,
		"group=" + bugs:             `[["d"],["a"],["a"],1]`,
		"id=c":                      `[[],[],["c"],1]`,
	} {
		equal(t, query, r.history(query), want)
	}
	equal(t, "renamed group", r.do("PATCH", "/api/groups/"+bugs, `{"name":"Faults"}`).field("[name,sessions]"), `["Faults",2]`)
	equal(t, "its name there", r.ok("GET", "/session-groups", "").field("groups.#.name"), `["Faults"]`)
	equal(t, "deleted group", r.do("DELETE", "/api/groups/"+bugs, "").Status, 204)
	a := r.edit("a", `{"title":"","pinned":false}`)
	equal(t, "all undone", []any{a.Title, a.Renamed, a.Pinned, a.Group == nil}, []any{"About a", false, false, true})
	r.edit("c", `{"archived":false}`)
	equal(t, "the list again", r.history(""), `[["d"],[],["c","b","a"],3]`)
}

func TestARefusedEditChangesNothing(t *testing.T) {
	r := newListRig(t)
	r.past("a", 0)
	r.start()
	foreign := r.do("POST", "/api/groups", `{"directory":"/elsewhere","name":"Bugs"}`).field("id")
	for _, c := range [][4]string{
		{"PATCH", "/api/agents/a", `{"pinned":true,"title":"two\nlines"}`, "invalid_metadata"},
		{"PATCH", "/api/agents/a", `{"title":"New","group":"` + foreign + `"}`, "group_not_found"},
		{"PATCH", "/api/agents/a", `{"pined":true}`, "bad_request"},
		{"PATCH", "/api/agents/none", `{}`, "not_found"},
		{"DELETE", "/api/agents/none", ``, "not_found"},
		{"POST", "/api/groups", `{"directory":"/elsewhere","name":"BUGS"}`, "group_name_conflict"},
		{"DELETE", "/api/groups/none", ``, "group_not_found"},
	} {
		equal(t, c[1]+c[2], r.do(c[0], c[1], c[2]).field("code"), c[3])
	}
	equal(t, "unchanged", r.do("GET", "/api/agents/a", "").field("[title,pinned]"), `["About a",false]`)
}

func TestEditsSurviveAReindexAndDeletingEmptiesSearch(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), &agenttest.Codex{ID: "s", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.Meta(nil), c.Turn("first"))
	r.start()
	directory := r.do("GET", "/api/agents/s", "").field("directory")
	group := r.do("POST", "/api/groups", agenttest.Line(object{"directory": directory, "name": "Bugs"})).field("id")
	r.edit("s", `{"title":"Mine","pinned":true,"archived":true,"group":"`+group+`"}`)
	check := func(after, word string) {
		t.Helper()
		r.eventually(after+" is indexed", func() bool { return strings.Contains(r.found(word), `"s"`) })
		equal(t, after, r.do("GET", "/api/agents?archived=true&pinned=true&group="+group, "").field("[sessions.#.title,total]"), `[["Mine"],1]`)
	}
	content := c.Meta(nil) + c.Turn("rewritten")
	r.Write(c.File(), content)
	check("a rewrite", "rewritten")

	moved := ".codex/archived_sessions/" + c.File()[strings.LastIndex(c.File(), "/")+1:]
	content += c.Turn("moved")
	r.Write(moved, content)
	must(t, os.Remove(r.Path(c.File())))
	r.start()
	check("a move and a restart", "moved")

	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	r.Write(moved+".zst", string(encoder.EncodeAll([]byte(content+c.Turn("compressed")), nil)))
	must(t, os.Remove(r.Path(moved)))
	check("compression", "compressed")

	equal(t, "delete", r.do("DELETE", "/api/agents/s", "").Status, 204)
	equal(t, "not found", []string{r.found("rewritten"), r.found("Mine")}, []string{"[]", "[]"})
	r.start()
	_, err = os.Stat(r.Path(moved + ".zst"))
	must(t, err)
	equal(t, "gone", []string{r.history("archived=true"), r.found("compressed")}, []string{`[[],[],[],0]`, "[]"})
}

func TestAHostedSessionGoesBackToItsOwnTitle(t *testing.T) {
	h, r := newHostedList(t)
	s := h.thread()
	s.turn("Hello")
	r.edit(s.id, `{"title":"Mine"}`)
	equal(t, "renamed", r.listed(s.id, "displayName"), `["Mine"]`)
	r.edit(s.id, `{"title":""}`)
	equal(t, "restored", []string{r.listed(s.id, "displayName"), r.row(s.id).Title}, []string{`["Hello"]`, "Hello"})
}
