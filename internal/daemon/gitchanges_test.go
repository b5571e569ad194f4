//go:build unix

package daemon

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

// endedInRepository gives r the session s, which is over, and whose folder has uncommitted work.
func (r *rig) endedInRepository() (folder string) {
	r.T.Helper()
	folder = filepath.Join(r.Dir, "shop")
	r.Write("shop/cart é.ts", "1")
	r.Write("shop/private/key", "secret")
	git := exec.CommandContext(r.T.Context(), "git", "init")
	git.Dir, git.Env = folder, []string{"HOME=" + r.Dir}
	must(r.T, git.Run())
	c := &agenttest.Claude{ID: "s"}
	r.Write(c.File(), strings.ReplaceAll(c.User("round the VAT"), "/src/shop", folder))
	r.vars["WHOWAITS_EXCLUDE"] = filepath.Join(folder, "private")
	return folder
}

func (r *rig) expectGitScopes(folder string) {
	r.T.Helper()
	const path = "/api/agents/s/changes?scope="
	for _, scope := range []string{"uncommitted", "branch"} {
		equal(r.T, scope, r.do("GET", path+scope, "").field("files.#.[path,status,added]"), `[["cart é.ts","added",1]]`)
	}
	equal(r.T, "one file", r.do("GET", path+"uncommitted&path=cart+%C3%A9.ts", "").field("files.#.hunks"), `[[{"new":1,"lines":"+1\n","new_unended":true}]]`)
	equal(r.T, "to a reader", r.do("GET", path+"uncommitted", "", "Authorization", r.pair("read_only")).Status, 403)
	must(r.T, os.RemoveAll(folder))
	gone := r.do("GET", path+"uncommitted", "")
	equal(r.T, "once the folder is gone", []any{gone.Status, strings.Contains(gone.Body, "folder_missing")}, []any{409, true})
}

func TestGitScopes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.endedInRepository()
	r.start().expectGitScopes(folder)
}

// The laptop excludes no folder, so its list is the server's.
func TestGitScopesAreAnsweredByTheMachineThatHasTheFolder(t *testing.T) {
	t.Parallel()
	_, database := pgtest.ForTest(t)
	laptop, server := newMember(t, "laptop", database).start(), newMember(t, "server", database)
	folder := server.endedInRepository()
	server.start()
	laptop.awaitMachine("server", true)
	laptop.eventually("the session is stored", func() bool { return laptop.do("GET", "/api/agents/s", "").Status == 200 })
	laptop.expectGitScopes(folder)
	server.stop()
	laptop.awaitMachine("server", false)
	equal(t, "once the server has stopped", laptop.do("GET", "/api/agents/s/changes?scope=branch", "").Status, 503)
}
