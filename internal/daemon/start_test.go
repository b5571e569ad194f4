//go:build unix

package daemon

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/control/host/hosttest"
	"whowaits/internal/history/store/pgtest"
)

func (r *rig) git(dir string, args ...string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), "git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + r.Dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) makeRepository(dir string) {
	r.T.Helper()
	r.git(dir, "init", "--initial-branch=main")
	r.git(dir, "commit", "--allow-empty", "-m", "Start")
}

func TestAStartThatFailsLeavesNothing(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	r.makeRepository(r.dir)
	untrusted := t.TempDir()
	for _, c := range []struct {
		body object
		want string
	}{
		{object{"directory": "~/none"}, "400 invalid_path"},
		{object{"directory": untrusted, "client": "nobody"}, "400 unknown_agent"},
		{object{"directory": untrusted, "worktree": "vat"}, "400 not_a_repository"},
		{object{"directory": untrusted}, "400 workspace_mismatch"},
		{object{"directory": "~/shop", "worktree": "-f"}, "400 invalid_branch"},
		{object{"directory": "~/shop", "worktree": "vat", "client": "nobody"}, "400 unknown_agent"},
		{object{"directory": "~/shop", "worktree": "vat", "mode": "reckless"}, "400 unknown_mode"},
		{object{"directory": "~/shop", "worktree": "vat", "machine": "moon"}, "400 unknown_machine"},
	} {
		equal(t, agenttest.Line(c.body), r.do("POST", "/api/agents", agenttest.Line(c.body)).refusal(), c.want)
	}
	watcher := []string{"Authorization", r.pair("read_only")}
	for _, route := range []string{"POST /api/agents", "GET /api/start", "DELETE /api/worktrees/any"} {
		method, path, _ := strings.Cut(route, " ")
		equal(t, route, r.do(method, path, `{"directory":"~/shop"}`, watcher...).Status, 403)
	}
	equal(t, "left in git", r.git(r.dir, "branch")+r.git(r.dir, "status", "--porcelain", "--ignored"), "* main")
	equal(t, "workspaces", r.do("GET", "/api/start", "").field("folders.#"), "1")
}

func TestAnOperatorStartsInAWorktreeOnAnotherMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	laptop, server := newMember(t, "laptop", url), newMember(t, "server", url)
	dir, _ := server.trustShop()
	server.makeRepository(dir)
	server.vars["WHOWAITS_AGENT"] = shellquote.Join(hosttest.Command("-state", server.Path("scripted"))...)
	server.start()
	laptop.start().awaitMachine("server", true)
	phone := []string{"Authorization", laptop.pair("operator")}

	started := laptop.do("POST", "/api/agents", `{"directory":"~/shop","worktree":"vat","machine":"server","prompt":"Hello"}`, phone...)
	tree, path := filepath.Join(dir, ".worktrees", "shop-vat"), "/api/agents/"+started.field("id")
	if started.field("directory") != tree {
		t.Fatalf("started: %s", started.Body)
	}
	server.eventually("the start is on record", func() bool {
		return strings.Contains(server.do("GET", path+"/answers?all=true", "").Body, `"decision":"start"`)
	})
	server.eventually("the session has its row", func() bool { return len(server.live().Sessions) == 1 })
	choices := laptop.do("GET", "/api/start?machine=server", "", phone...)
	equal(t, "folders", choices.field("folders.#.path"), strings.TrimSpace(agenttest.Line([]string{dir, tree})))
	remove := func() answer {
		return laptop.do("DELETE", "/api/worktrees/"+choices.field("folders.1.id")+"?machine=server", "", phone...)
	}
	equal(t, "under a live session", remove().refusal(), "409 worktree_in_use")
	equal(t, "close", server.do("POST", path+"/close", "").Status, 204)
	removal := remove()
	laptop.eventually("the session has left the worktree", func() bool {
		if removal.refusal() == "409 worktree_in_use" {
			removal = remove()
		}
		return removal.refusal() != "409 worktree_in_use"
	})
	equal(t, "the removal, which says "+removal.Body, removal.Status, 204)
	_, err := os.Stat(tree)
	equal(t, "it is gone", os.IsNotExist(err), true)
}
