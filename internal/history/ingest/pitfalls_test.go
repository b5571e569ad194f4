package ingest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// These are the faults that users have met in other readers of transcripts.

func TestHugeLine(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	big := strings.Repeat("0123456789", 500_000)
	r.Write(c.File(), c.User("first"), c.Bash("a", "cat big"), c.Result("a", big, false), c.Bash("b", "cat bigger"),
		`{"type":"user","pad":"`, strings.Repeat("x", maxLine+bufferSize))
	r.sync()
	r.Append(c.File(), "rest\"}\n", c.Turn("second"))
	r.sync()
	equal(t, "prompts", r.texts("s", session.Prompt), []string{"first", "second"})
	equal(t, "the 5 MB result is whole", r.texts("s", session.Result)[0] == big, true)
	equal(t, "notices", r.texts("s", session.Notice), []string{"A record of over 32 MiB was left out here"})
	equal(t, "skipped", r.skipped("s"), store.Skipped{Oversized: 1})
}

func TestHalfWrittenLastLine(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	first, second := c.Turn("first"), c.User("second")
	r.Write(c.File(), first, second[:40])
	r.sync()
	equal(t, "prompts", r.session("s").Prompts, 1)
	r.restart()
	r.Append(c.File(), second[40:], `{"type":"user","message":{"content":"torn"`+"\n", c.User("third"))
	r.sync()
	equal(t, "prompts", r.texts("s", session.Prompt), []string{"first", "second", "third"})
	equal(t, "skipped", r.skipped("s"), store.Skipped{Corrupt: 1})
}

func TestStreamedDuplicates(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.Write(c.File(), c.User("go"), c.Response("m", nil, 8, object{"type": "text", "text": "one"}))
	r.sync()
	r.restart()
	r.Append(c.File(), c.Response("m", nil, 90, object{"type": "text", "text": "two"}),
		c.Response("m", "end_turn", 8, object{"type": "text", "text": "three"}))
	r.sync()
	equal(t, "tokens", r.session("s").Tokens, session.Tokens{Input: 10, Output: 90})
	equal(t, "replies", r.texts("s", session.Reply), []string{"one", "two", "three"})
}

func TestRepeatedCodexCounts(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	r.Write(c.File(), c.Meta(nil), c.Start("go"), c.Record("event_msg", object{"type": "token_count", "info": nil}), c.Spend())
	r.sync()
	r.Append(c.File(), c.Restate(), c.Spend(), c.Restate())
	r.sync()
	equal(t, "tokens", r.session("s").Tokens, requests(2))
}

func TestCodexFork(t *testing.T) {
	r, parent, fork := newRig(t), newCodex("parent"), newCodex("fork")
	// The replay is stamped anew, over several seconds, and the fork's own turn
	// says the same as one of the parent's.
	fork.At = fork.At.Add(time.Hour)
	r.Write(fork.File(), fork.Meta(object{"forked_from_id": "parent"}), fork.Meta(object{"id": "parent"}),
		fork.Turn("one"), fork.Turn("two"), strings.Replace(fork.Turn("one"), "turn one", "turn own", 1))
	r.sync()
	r.Write(parent.File(), parent.Meta(nil), parent.Turn("one"), parent.Turn("two"), parent.Turn("later"))
	r.sync()
	got := r.session("fork")
	equal(t, "fork", []any{got.ForkedFrom, got.Prompts, got.Tokens}, []any{"parent", 1, requests(1)})
	equal(t, "parent", r.session("parent").Tokens, requests(3))
	equal(t, "total", r.list().Clients[0].Tokens, requests(4))
}

func TestCopiedClaudeSession(t *testing.T) {
	r, original, duplicate := newRig(t), newClaude("original"), newClaude("copy")
	history := original.User("one") + original.Bash("a", "false") + original.Result("a", "no", true) + original.Reply("ok")
	duplicate.At = original.At
	r.Write(duplicate.File(), strings.ReplaceAll(history, `"sessionId":"original"`, `"sessionId":"copy"`), duplicate.Turn("two"))
	r.Write(original.File(), history)
	r.sync()
	got := r.session("copy")
	equal(t, "copy", []any{got.ForkedFrom, got.Prompts, got.Calls, got.Errors, got.Tokens}, []any{"original", 1, 0, 0, requests(1)})
	equal(t, "its own prompts", r.texts("copy", session.Prompt), []string{"two"})
	total := r.list().Clients[0]
	equal(t, "total", []any{total.Prompts, total.Calls, total.Errors, total.Tokens}, []any{2, 1, 1, requests(3)})
}

func TestSubagentFiles(t *testing.T) {
	r, c := newRig(t), newClaude("parent")
	r.Write(c.File(), c.Turn("delegate"))
	for _, name := range []string{"parent/subagents/agent-a1", "parent/subagents/workflows/w/agent-a2", "agent-a3"} {
		r.Write(".claude/projects/-src-shop/"+name+".jsonl", c.Turn("brief"))
	}
	r.Write(".claude/projects/-src-shop/parent/subagents/workflows/w/journal.jsonl", c.Turn("no transcript"))
	r.sync()
	page := r.list()
	equal(t, "top level", []any{page.Total, len(page.Sessions), page.Sessions[0].Tokens}, []any{1, 1, requests(1)})
	equal(t, "totals", []any{page.Clients[0].Sessions, page.Clients[0].Prompts, page.Clients[0].Tokens}, []any{1, 1, requests(4)})
	children, err := r.store.List(t.Context(), store.ListFilter{Limit: 10, Parent: "parent"})
	must(t, err)
	equal(t, "subagents", children.Total, 3)
	equal(t, "nested", []any{r.session("a2").ParentID, r.session("a2").Tokens}, []any{"parent", requests(1)})
}

func TestDirectoryComesFromRecords(t *testing.T) {
	r := newRig(t)
	for id, cwd := range map[string]string{"a": "/src/data-discovery", "b": "/src/data/discovery"} {
		c := newClaude(id)
		r.Write(".claude/projects/-src-data-discovery/"+id+".jsonl", `{"type":"mode"}`+"\n",
			strings.ReplaceAll(c.Turn("go"), "/src/shop", cwd), c.Turn("after a cd"))
		r.sync()
		equal(t, "directory", r.session(id).Directory, cwd)
	}
}

func compress(t testing.TB, text string) string {
	t.Helper()
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(t, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestCompressedRollouts(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	check := func(prompts int) {
		t.Helper()
		r.sync()
		got := r.session("s")
		equal(t, "session", []any{r.list().Total, got.Prompts, got.Tokens, got.SourceMissing}, []any{1, prompts, requests(int64(prompts)), false})
	}
	// It is long enough to take several rounds.
	content := c.Meta(nil) + c.Turn("one") + strings.Repeat(c.Record("world_state", object{"pad": strings.Repeat("x", 1<<20)}), 9) + c.Turn("two")
	packed := compress(t, content)
	r.Write(c.File(), content)
	check(2)
	r.Write(c.File()+".zst", packed[:len(packed)/2])
	check(2)
	r.Write(c.File()+".zst", packed)
	check(2)
	must(t, os.Remove(r.Path(c.File())))
	check(2)
	r.Write(c.File(), content, c.Turn("resumed"))
	check(3)

	r = newRig(t)
	r.Write(c.File()+".zst", packed)
	check(2)
	r = newRig(t)
	r.Write(c.File()+".zst", packed)
	r.Write(c.File(), content)
	check(2)
}

func TestArchivedRollouts(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	r.Write(c.File(), c.Meta(nil), c.Turn("one"))
	r.sync()
	archived := ".codex/archived_sessions/" + filepath.Base(c.File())
	r.Write(archived)
	r.Append(c.File(), c.Turn("two"))
	must(t, os.Rename(r.Path(c.File()), r.Path(archived)))
	r.sync()
	equal(t, "after the move", []any{r.list().Total, r.session("s").Prompts, r.session("s").SourceMissing}, []any{1, 2, false})
}

func TestDeletedTranscripts(t *testing.T) {
	r, a, b := newRig(t), newClaude("a"), newClaude("b")
	content := a.User("go") + a.Bash("c", "ls") + a.Result("c", "the output", false)
	r.Write(a.File(), content)
	r.Write(b.File(), b.Turn("other"))
	r.sync()
	must(t, os.Remove(r.Path(a.File())))
	r.sync()
	equal(t, "missing", []bool{r.session("a").SourceMissing, r.session("b").SourceMissing}, []bool{true, false})

	must(t, os.RemoveAll(r.Path(".claude")))
	r.restart()
	r.drain()
	equal(t, "deleted while we were down", []any{r.list().Total, r.session("b").SourceMissing}, []any{2, true})
	equal(t, "our copy", r.texts("a", session.Result), []string{"the output"})

	r.Write(a.File(), content)
	r.sync()
	equal(t, "restored", []any{r.session("a").SourceMissing, r.session("a").Prompts}, []any{false, 1})
}

func TestModificationTimeIsNotActivity(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.Write(c.File(), c.Turn("go"))
	r.sync()
	want, catalogs := session.TimeOf(c.At), r.catalogs
	c.At = c.At.AddDate(0, 1, 0)
	r.Append(c.File(), c.Record("queue-operation", nil), c.Record("attachment", nil), c.Record("last-prompt", nil))
	r.sync()
	equal(t, "last seen", r.session("s").LastSeen, want)
	equal(t, "catalog changes", r.catalogs, catalogs)
}

func TestClockSkew(t *testing.T) {
	r, future := newRig(t), newClaude("future")
	future.At = time.Now().AddDate(1, 0, 0)
	r.Write(future.File(), future.Turn("from next year"))
	before := session.Now()
	r.sync()
	got := r.session("future")
	if !got.ClockSkew || got.LastSeen < before || got.LastSeen > session.Now() || got.StartedAt > got.LastSeen {
		t.Errorf("got %+v, want it flagged and dated when it was read", got.Session)
	}
	r.restart()
	r.Append(future.File(), `{"type":"mode"}`+"\n")
	r.sync()
	equal(t, "last seen after a restart", r.session("future").LastSeen, got.LastSeen)
}

func TestUnknownRecordTypes(t *testing.T) {
	r, c, x := newRig(t), newClaude("c"), newCodex("x")
	r.Write(c.File(), c.Record("hologram", object{"message": 7}), strings.Replace(c.Turn("go"), "{", `{"novel":[1,{}],`, 1))
	r.Write(x.File(), x.Meta(object{"novel": true}), x.Record("hologram", nil), x.Turn("go"))
	r.sync()
	for _, id := range []string{"c", "x"} {
		equal(t, id, []any{r.session(id).Prompts, r.skipped(id)}, []any{1, store.Skipped{Unknown: 1}})
	}
}

// scarceWatcher runs out of watches.
type scarceWatcher struct {
	left   int
	closed bool
}

func (w *scarceWatcher) Add(string) error {
	w.left--
	if w.left < 0 {
		return syscall.ENOSPC
	}
	return nil
}
func (*scarceWatcher) Remove(string) error { return nil }
func (w *scarceWatcher) Close() error      { w.closed = true; return nil }

func captureLog(t *testing.T) *strings.Builder {
	t.Helper()
	var out strings.Builder
	previous := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	t.Cleanup(func() { slog.SetDefault(previous) })
	return &out
}

func TestWatchLimits(t *testing.T) {
	r, log := newRig(t), captureLog(t)
	r.sync()
	watcher := &scarceWatcher{left: 1000}
	watches := &r.index.tree.watches
	watches.watcher, watches.limit = watcher, 8
	for i := range 40 {
		c := newClaude(fmt.Sprint("s", i))
		r.Write(fmt.Sprintf(".claude/projects/p%d/%s.jsonl", i, c.ID), c.Turn("go"))
	}
	r.sync()
	equal(t, "sessions and watches", []int{r.list().Total, len(watches.watched)}, []int{40, 8})

	watcher.left = 0
	r.sync()
	equal(t, "gave the watches back, with a notice", []bool{watcher.closed, strings.Contains(log.String(), "polling instead")}, []bool{true, true})
	r.Write(".claude/projects/p3/late.jsonl", newClaude("late").Turn("go"))
	r.index.tree.patrol()
	r.drain()
	equal(t, "found by polling", r.session("late").Prompts, 1)
}

func TestMissedFileEvents(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	r.Write(c.File(), c.Meta(nil), c.Turn("one"))
	r.sync()
	r.Append(c.File(), c.Turn("two"))
	r.index.tree.checkSessions(map[string]bool{"s": true})
	r.drain()
	equal(t, "a connected session", r.session("s").Prompts, 2)

	r.Append(c.File(), c.Turn("three"))
	elsewhere := walk{left: r.index.tree.roots[:1]}
	r.index.tree.toCompare, r.index.tree.toCheck, r.index.tree.toList = elsewhere, elsewhere, elsewhere
	r.index.tree.patrol()
	r.drain()
	equal(t, "a recently active one", r.session("s").Prompts, 3)
}

func TestRewrittenFile(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	pad := c.Record("attachment", object{"pad": strings.Repeat("x", 3*edgeSize)})
	content := pad + c.Turn("apple") + pad
	rewrite := func(what, content string, want ...string) {
		t.Helper()
		was, err := os.Stat(r.Path(c.File()))
		must(t, err)
		time.Sleep(20 * time.Millisecond) // a file's change time comes from a coarse clock
		r.Write(c.File(), content)
		must(t, os.Chtimes(r.Path(c.File()), was.ModTime(), was.ModTime()))
		r.sync()
		equal(t, what, r.texts("s", session.Prompt), want)
		equal(t, what+": totals", r.list().Clients[0].Tokens, requests(int64(len(want))))
	}
	r.Write(c.File(), content)
	r.sync()
	rewrite("same size, time and inode", strings.ReplaceAll(content, "apple", "mango"), "mango")
	rewrite("shrunk", c.Turn("fig"), "mango", "fig")
	rewrite("replaced by a longer one", c.Turn("kiwi")+c.Turn("lime"), "mango", "fig", "kiwi", "lime")
}

// bytesRead returns how much this thread has read, which only Linux tells.
func bytesRead(t *testing.T) int {
	t.Helper()
	stats, err := os.ReadFile("/proc/thread-self/io")
	if err != nil {
		t.Skip("needs /proc/thread-self/io")
	}
	n, err := strconv.Atoi(strings.Fields(string(stats))[1])
	must(t, err)
	return n
}

func TestWorkFollowsWhatWasAppended(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r, c, log := newRig(t), newClaude("s"), captureLog(t)
	r.Write(c.File(), c.Turn("one"), strings.Repeat(c.Record("attachment", object{"pad": strings.Repeat("x", 1<<20)}), 10))
	broken := newCodex("broken").File() + ".zst"
	r.Write(broken, "this is not zstd")
	r.sync()

	before := bytesRead(t)
	r.sync()
	r.index.tree.patrol()
	r.drain()
	if idle := bytesRead(t) - before; idle > 1000 {
		t.Errorf("read %d bytes with nothing new", idle)
	}
	r.Append(c.File(), c.Turn("two"))
	r.sync()
	if read := bytesRead(t) - before; read > 200_000 || r.session("s").Prompts != 2 {
		t.Errorf("read %d bytes of a 10 MB file for one turn, and got %d prompts", read, r.session("s").Prompts)
	}
	equal(t, "tries at the broken file", strings.Count(log.String(), "cannot read a transcript"), 1)
	equal(t, "progress", r.index.tree.progress(), session.Progress{Done: 2, Total: 2, Complete: true})

	fixed := newCodex("broken")
	r.Write(broken, compress(t, fixed.Meta(nil)+fixed.Turn("mended")))
	r.sync()
	_, err := r.store.Record(context.Background(), "broken")
	must(t, err)
}
