package ingest

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// writeProjects writes n folders with one old transcript each, which it returns. They hold too little to be stored.
func (r *rig) writeProjects(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(".claude/projects/p%d/s%d.jsonl", i, i))
		r.Write(names[i], "")
		must(r.T, os.Chtimes(r.Path(names[i]), agenttest.LongAgo().At, agenttest.LongAgo().At))
	}
	return names
}

func TestEveryFolderIsWatched(t *testing.T) {
	if runtime.GOOS != "linux" || watchLimit() < 4096 {
		t.Skip("needs inotify, with its default limit or more")
	}
	r := newRig(t)
	r.writeProjects(3000)
	tree := newTree(allAgents(r.env))
	defer tree.watches.close()
	tree.scan(t.Context(), nil)
	equal(t, "watches, and whether any folder is polled", []any{len(tree.watches.watched), tree.polls()}, []any{3001, false})
}

func TestWithNoWatchesFourPatrolsSeeEveryAppend(t *testing.T) {
	r := newRig(t)
	names := r.writeProjects(3000)
	r.restart()
	tree := r.index.tree
	tree.walkTime = 1 << 62 // a busy machine is no slow disk
	tree.patrol()           // the appends come in the middle of a lap
	for _, name := range names {
		r.Append(name, "\n")
	}
	unseen := func() (n int) {
		for _, f := range tree.files {
			n += 1 - int(f.stamp.Size)
		}
		return n
	}
	for range 4 {
		tree.patrol()
	}
	equal(t, "appends that were not seen", unseen(), 0)
}

func TestARootThatIsSwappedWithNoEventIsReadAgain(t *testing.T) {
	r, a, b := newRig(t), newClaude("a"), newClaude("b")
	r.Write(a.File(), a.Turn("one"))
	r.sync()
	r.index.tree.watches.watcher, r.index.tree.watches.limit = &scarceWatcher{left: 1000}, 1000
	r.sync()
	must(t, os.Rename(r.Path(".claude"), r.Path("unmounted")))
	r.Write(b.File(), b.Turn("two"))
	r.index.tree.compareRoots()
	r.drain()
	equal(t, "the sessions", []any{r.session("a").SourceMissing, r.session("a").Prompts, r.session("b").Prompts}, []any{true, 1, 1})
}

func TestFoldersBeyondTheLimitAreTold(t *testing.T) {
	r := newRig(t)
	r.writeProjects(20)
	r.sync()
	r.index.tree.watches.watcher, r.index.tree.watches.limit = &scarceWatcher{left: 1000}, 8
	r.sync()
	r.index.tree.patrol()
	equal(t, "the advice", []string{r.health("claude").MoreWatches, r.health("codex").MoreWatches}, []string{moreWatches, ""})
}
