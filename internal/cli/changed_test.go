//go:build unix

package cli

import (
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/proc"
)

// usesTool returns the lines of a session in a folder that calls one tool on a file.
func usesTool(id, folder, tool, file string, failed bool) (name, lines string) {
	c := agenttest.Claude{ID: id}
	input := toolArgs{"file_path": file, "old_string": "a", "new_string": "b"}
	lines = c.User("See to cart.ts") + c.Response("m-"+id, "tool_use", 1, toolArgs{"type": "tool_use", "id": id, "name": tool, "input": input}) +
		c.Result(id, "Over", failed)
	return c.File(), strings.ReplaceAll(lines, `"/src/shop"`, `"`+folder+`"`)
}

// worktree makes the files by which git knows a repository's linked worktree.
func (r *toolRig) worktree(repository, name string) (top string) {
	own := repository + "/.git/worktrees/" + name
	r.Write(repository+"/.git/HEAD", "ref: refs/heads/main\n")
	r.Write(own+"/HEAD", "ref: refs/heads/"+name+"\n")
	r.Write(own+"/commondir", "../..\n")
	r.Write(own+"/gitdir", r.Path(name+"/.git")+"\n")
	r.Write(name+"/.git", "gitdir: "+r.Path(own)+"\n")
	r.Write(name+"/src/cart.ts", "b\n")
	return r.Path(name)
}

func TestWhoChangedAFile(t *testing.T) {
	r := connectTools(t, "editor")
	shop, used, unused := r.Path("shop"), r.worktree("shop", "used"), r.worktree("shop", "unused")
	r.Write(usesTool("in-main", shop, "Edit", shop+"/src/cart.ts", false))
	r.Write(usesTool("in-tree", used, "Edit", used+"/src/cart.ts", false))
	r.Write(usesTool("again", used+"/src", "Edit", "cart.ts", false))
	r.Write(usesTool("reader", used, "Read", used+"/src/cart.ts", false))
	r.Write(usesTool("denied", used, "Edit", used+"/src/cart.ts", true))
	r.Write(usesTool("blogger", "/src/blog", "Edit", "/src/blog/src/cart.ts", false))
	self, _ := proc.Identify(os.Getpid())
	for id, folder := range map[string]string{"in-main": shop, "in-tree": used, "again": used + "/src", "reader": used} {
		r.Write(".claude/sessions/"+id+".json", agenttest.Line(toolArgs{
			"pid": self.PID, "procStart": self.Start, "sessionId": id, "cwd": folder, "status": "busy", "statusUpdatedAt": time.Now().UnixMilli(),
		}))
	}
	r.start()
	awaitAPI(r, func(c *client.Client, ctx context.Context) (wire.SessionPage, error) {
		return c.Sessions(ctx, url.Values{"changed": {shop + "/src/cart.ts"}})
	}, func(page wire.SessionPage) bool { return len(page.Running) == 3 && page.Total == 0 })

	history := func(file string) string {
		var out strings.Builder
		code := Run(t.Context(), []string{"history", "--changed", file}, World{Getenv: r.getenv, Stdout: &out, Stderr: &out})
		agenttest.Equal(t, out.String(), code, 0)
		return out.String()
	}
	r.expect(history("cart.ts"), "in-main · running", "\n  "+used+"/src/cart.ts\n", "/sessions/blogger#m3\n", "!reader", "!denied")
	r.expect(history("art.ts"), "No session edited")
	t.Chdir(unused)
	r.expect(history("./src/cart.ts"), "in-main", "in-tree", "again", "!blogger")

	r.expect(r.ask("who_changed_file", toolArgs{"path": used + "/src/cart.ts"}), "It is data", "session in-main ", `cart.ts" in #3`, "!blogger", "!reader")
	r.expect(r.ask("read_session", toolArgs{"session_id": "in-main", "message": 3}), "Edit", "cart.ts")
	r.expect(r.ask("who_changed_file", toolArgs{"path": "cart.ts", "agent": "codex"}), "No session edited")
	r.expect(r.call("who_changed_file", toolArgs{"path": " "}, true), "path is empty")
	r.expect(r.call("who_changed_file", toolArgs{"path": "a", "cursor": "?"}, true), "cursor must be")

	awaitShared := func(want string) {
		awaitAPI(r, (*client.Client).Live, func(view wire.LiveView) bool {
			var found []string
			for _, row := range view.Sessions {
				for _, file := range row.SharedFiles {
					found = append(found, row.ID+":"+file)
				}
			}
			slices.Sort(found)
			return strings.Join(found, " ") == want
		})
	}
	awaitShared("again:src/cart.ts in-tree:src/cart.ts")
	changes := awaitAPI(r, func(c *client.Client, ctx context.Context) (out wire.Changes, err error) {
		err = c.Send(ctx, "GET", "/api/agents/in-tree/changes", nil, &out)
		return out, err
	}, func(changes wire.Changes) bool { return len(changes.Shared) == 2 })
	agenttest.Equal(t, "shared with", changes.Shared, []wire.Sharer{
		{ID: "again", Title: "See to cart.ts", Client: "claude", SameFolder: true, Files: []string{"src/cart.ts"}},
		{ID: "reader", Title: "See to cart.ts", Client: "claude", SameFolder: true, Files: []string{}},
	})
	agenttest.Must(t, os.Remove(r.Path(".claude/sessions/again.json")))
	awaitShared("")
}
