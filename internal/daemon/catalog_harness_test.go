package daemon

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/workspace"
)

// listRig is a rig with a primary workspace, in which Claude Code runs from terminals.
type listRig struct {
	*rig
	dir, ws string // the workspace's folder, and the start of its routes
}

func newListRig(t *testing.T) *listRig {
	t.Helper()
	t.Parallel()
	r := &listRig{rig: newRig(t)}
	r.dir, _ = r.trustShop()
	r.ws = "/workspaces/" + url.PathEscape(r.dir)
	return r
}

// addFolder adds a workspace, and returns the rig as seen from there.
func (r *listRig) addFolder(name string, trusted bool) *listRig {
	r.T.Helper()
	must(r.T, os.MkdirAll(r.Path(name), 0o700))
	dir := workspace.Canonical(r.Path(name))
	equal(r.T, "add a workspace", r.do("POST", "/api/workspaces", agenttest.Line(object{"path": dir, "trusted": trusted})).field("path"), dir)
	return &listRig{r.rig, dir, "/workspaces/" + url.PathEscape(dir)}
}

// record appends lines to c's transcript, as written in the workspace.
func (r *listRig) record(c *agenttest.Claude, lines ...string) {
	r.Append(c.File(), strings.ReplaceAll(strings.Join(lines, ""), `"/src/shop"`, strings.TrimSpace(agenttest.Line(r.dir))))
}

// past writes a session of one turn, which ended some minutes after long ago.
func (r *listRig) past(id string, minutes int) *agenttest.Claude {
	c := &agenttest.Claude{ID: id, Clock: agenttest.Clock{At: agenttest.LongAgo().At.Add(time.Duration(minutes) * time.Minute)}}
	r.record(c, c.Turn("About "+id))
	return c
}

// hold has a terminal hold a session, and waits until that shows.
func (r *listRig) hold(id, says, status string) {
	r.T.Helper()
	r.claudeSays(id, says, time.Now(), "cwd", r.dir)
	r.await(id, status)
}

// letGo ends the terminal's hold.
func (r *listRig) letGo(id string) {
	r.T.Helper()
	must(r.T, os.Remove(r.Path(".claude/sessions/"+id+".json")))
	r.eventually(id+" has ended", func() bool { return !r.Hub.Connected()[id] })
}

func (r *listRig) awaitPrompts(id string, prompts int) {
	r.T.Helper()
	r.eventually(id+" is indexed", func() bool { return r.do("GET", "/api/agents/"+id, "").field("prompts") == fmt.Sprint(prompts) })
}

// ok sends a request to a route of the workspace, which must accept it.
func (r *listRig) ok(method, route, body string) answer {
	r.T.Helper()
	a := r.do(method, r.ws+route, body)
	if a.Status >= 300 {
		r.T.Fatalf("%s %s: %d %s", method, route, a.Status, a.Body)
	}
	return a
}

func (r *listRig) revision() string {
	r.T.Helper()
	return r.ok("GET", "/sessions/live-state", "").field("catalogVersion.revision")
}

func (r *listRig) groupOfBugs() string {
	r.T.Helper()
	return r.ok("POST", "/session-groups", `{"name":"Bugs","color":"blue"}`).field("group.id")
}

// page returns the ids of one page, with spaces between, and its cursor.
func (r *listRig) page(query string) (ids, next string) {
	r.T.Helper()
	a := r.ok("GET", "/sessions?"+query, "")
	var all []string
	for _, id := range gjson.Get(a.Body, "sessions.#.sessionId").Array() {
		all = append(all, id.Str)
	}
	return strings.Join(all, " "), a.field("nextCursor")
}

// pages returns the ids of every page, with a bar between pages.
func (r *listRig) pages(query string) string {
	r.T.Helper()
	all, next := r.page(query)
	for next != "" {
		var ids string
		ids, next = r.page(query + "&cursor=" + next)
		all += " | " + ids
	}
	return all
}

// listed returns some fields of a session's row in the organized list.
func (r *listRig) listed(id, fields string) string {
	r.T.Helper()
	return r.ok("GET", "/sessions?view=organized", "").field(`sessions.#(sessionId=="` + id + `").[` + fields + `]`)
}
