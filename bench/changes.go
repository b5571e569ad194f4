//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

const changesLimit = 20 * time.Millisecond

// changes times the changes of the corpus's session with the most calls, and of one that has more than nine in ten.
func (b *bench) changes(ctx context.Context, d *harness.Daemon) error {
	sessions := slices.SortedFunc(slices.Values(b.truth.Sessions), func(a, b harness.TrueSession) int { return cmp.Compare(b.Calls, a.Calls) })
	for _, s := range []harness.TrueSession{sessions[len(sessions)/10], sessions[0]} {
		if err := b.timeChanges(ctx, d, s.ID, session.ScopeSession, fmt.Sprintf("Changes of a session of %d calls", s.Calls)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeChanges(ctx context.Context, d *harness.Daemon, id string, scope session.Scope, name string) error {
	changes, err := d.Changes(ctx, id, scope, "")
	if err != nil {
		return err
	}
	if len(changes.Files) == 0 {
		return fmt.Errorf("session %s has no changes", id)
	}
	took, err := timeGets(ctx, d, "/api/agents/"+url.PathEscape(id)+"/changes?scope="+string(scope))
	if err == nil {
		b.report.spread(fmt.Sprintf("%s, %d files", name, len(changes.Files)), took, changesLimit)
	}
	return err
}

// longSession times the changes of one session of 4,000 calls. Every fourth is an edit with line
// numbers, so that each of 100 files has ten to compose.
func (b *bench) longSession(ctx context.Context) error {
	const turns, editsPerTurn, files = 50, 20, 100
	c := &agenttest.Claude{ID: "long", Clock: agenttest.Clock{At: time.Now().Add(-24 * time.Hour)}}
	var lines strings.Builder
	for n := range turns * editsPerTurn {
		if n%editsPerTurn == 0 {
			lines.WriteString(c.User("Go on"))
		}
		for i := range 3 {
			id := fmt.Sprint("run-", n, "-", i)
			lines.WriteString(c.Bash(id, "grep -rn total src") + c.Result(id, strings.Repeat(id+": const total = net + vat;\n", 40), false))
		}
		lines.WriteString(numberedEdit(c, fmt.Sprint("edit-", n), fmt.Sprintf("/src/shop/src/part%d.ts", n%files), 1+40*(n/files)))
		if (n+1)%editsPerTurn == 0 {
			lines.WriteString(c.Reply("Done"))
		}
	}
	if err := appendTo(filepath.Join(b.home, c.File()), lines.String()); err != nil {
		return err
	}
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	if err := b.timeChanges(ctx, d, c.ID, session.ScopeSession, "Changes of 1,000 edits among 4,000 calls"); err != nil {
		return err
	}
	return b.timeChanges(ctx, d, c.ID, session.ScopeTurn, "Changes of its last turn")
}

// numberedEdit returns a call that replaces five lines of a file, and its result.
func numberedEdit(c *agenttest.Claude, id, path string, line int) string {
	var patch []string
	texts := map[rune]string{}
	for i, mark := range "   -----+++++   " {
		text := fmt.Sprintf("  const sum%d = await priceOf(%q, %d);", line+i, id, i)
		patch, texts[mark] = append(patch, string(mark)+text), texts[mark]+text+"\n"
	}
	input := agenttest.Object{"file_path": path, "old_string": texts['-'], "new_string": texts['+']}
	return c.Response(id, "tool_use", 1, agenttest.Object{"type": "tool_use", "id": id, "name": "Edit", "input": input}) +
		c.Record("user", agenttest.Object{
			"message":       agenttest.Object{"content": []agenttest.Object{{"type": "tool_result", "tool_use_id": id, "content": "Updated"}}},
			"toolUseResult": agenttest.Object{"filePath": path, "structuredPatch": []agenttest.Object{{"oldStart": line, "newStart": line, "lines": patch}}},
		})
}
