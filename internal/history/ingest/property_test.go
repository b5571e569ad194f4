package ingest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func TestMain(m *testing.M) {
	// Flags given on the command line are parsed later, and win.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "25")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

// capturedFiles returns the recorded JSON Lines transcripts, by their name in a home.
func capturedFiles(t *testing.T) map[string]string {
	t.Helper()
	home, files := agenttest.NewHome(t), map[string]string{}
	home.CopyCaptures("claude", "codex", "gemini", "qwen")
	must(t, filepath.WalkDir(home.Dir, func(path string, _ os.DirEntry, err error) error {
		if strings.HasSuffix(path, ".jsonl") {
			data, readErr := os.ReadFile(path)
			files[path[len(home.Dir)+1:]], err = string(data), readErr
		}
		return err
	}))
	return files
}

type stored struct {
	Records  map[string]session.Record
	Messages map[string][]session.Numbered
	Calls    map[string][]string
	Clients  []store.ClientCount
}

// everything returns all that a reader of the store could see.
func (r *rig) everything() stored {
	all := stored{map[string]session.Record{}, map[string][]session.Numbered{}, map[string][]string{}, r.list().Clients}
	for id, files := range r.index.tree.streams {
		if !files[0].counts() {
			continue
		}
		record := r.session(id)
		record.FirstSeen = 0
		all.Records[id], all.Messages[id] = record, r.messages(id)
		_, _, err := r.store.Calls(r.T.Context(), store.CallFilter{SessionID: id, Limit: 1000}, func(call, result *session.Numbered) {
			all.Calls[id] = append(all.Calls[id], fmt.Sprint(call.Seq, result))
		})
		must(r.T, err)
	}
	return all
}

func readWhole(t *testing.T, files map[string]string) stored {
	t.Helper()
	r := newRig(t)
	for name, content := range files {
		r.Write(name, content)
	}
	r.sync()
	return r.everything()
}

// readInPieces writes the files in any order and any pieces, reading, and
// sometimes restarting, after each piece.
func readInPieces(t *testing.T, rt *rapid.T, files map[string]string, whole bool) stored {
	t.Helper()
	r, left := newRig(t), maps.Clone(files)
	for len(left) > 0 {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(left))).Draw(rt, "file")
		n := len(left[name])
		if !whole {
			n = min(n, 1+len(files[name])*rapid.IntRange(1, 997).Draw(rt, "thousandths")/997)
		}
		r.Append(name, left[name][:n])
		left[name] = left[name][n:]
		if left[name] == "" {
			delete(left, name)
		}
		if rapid.IntRange(0, 7).Draw(rt, "restart") == 7 {
			r.restart()
		}
		r.sync()
	}
	return r.everything()
}

func TestAnyChunksEqualTheWholeFile(t *testing.T) {
	captured := capturedFiles(t)
	names := slices.Sorted(maps.Keys(captured))
	rapid.Check(t, func(rt *rapid.T) {
		files := map[string]string{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 3, 3).Draw(rt, "files") {
			files[name] = captured[name]
		}
		equal(rt, "stored", readInPieces(t, rt, files, false), readWhole(t, files))
	})
}

// Gemini CLI's files are read together, since two of them share a session.
func TestGeminiAndQwenAreTheSameInAnyChunksAndOrder(t *testing.T) {
	files := capturedFiles(t)
	maps.DeleteFunc(files, func(name, _ string) bool { return !agent.HasPrefix(name, ".gemini", ".qwen") })
	want := readWhole(t, files)
	equal(t, "sessions", len(want.Records), 18)
	rapid.Check(t, func(rt *rapid.T) { equal(rt, "stored", readInPieces(t, rt, files, false), want) })
}

func TestRecordedForksAreTheSameInAnyOrder(t *testing.T) {
	files := capturedFiles(t)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return !slices.ContainsFunc([]string{"e36eeff3", "d1cf2ecc", "3b8ebf8e", "a1d2a64d", "3fd8", "a3a3", "session_index"},
			func(id string) bool { return strings.Contains(name, id) })
	})
	want := readWhole(t, files)
	rapid.Check(t, func(rt *rapid.T) {
		equal(rt, "stored", readInPieces(t, rt, files, rapid.Bool().Draw(rt, "whole files")), want)
	})
}

// Forks of forks that name no parent, whose originals may go on afterwards.
func TestGeneratedFamiliesCountEachTurnOnceInAnyOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		type member struct {
			*agenttest.Claude
			history, file string // the conversation alone, and with its bookkeeping
			parent        string
			turns         int
		}
		var family []*member
		now := agenttest.LongAgo().At
		for step := range rapid.IntRange(2, 9).Draw(rt, "steps") {
			m := &member{Claude: newClaude(fmt.Sprint(rapid.IntRange(0, 9).Draw(rt, "name"), "s", step))}
			if step == 0 {
				family = append(family, m)
			} else if from := rapid.SampledFrom(family).Draw(rt, "session"); rapid.Bool().Draw(rt, "fork") {
				m.history, m.file, m.parent = from.history, from.history, from.ID
				family = append(family, m)
			} else {
				m = from
			}
			now = now.Add(time.Minute)
			m.At = now
			prompt, reply := m.User(fmt.Sprint("step ", step)), m.Reply("ok")
			m.history, m.file, m.turns = m.history+prompt+reply, m.file+prompt+`{"type":"last-prompt"}`+"\n"+reply, m.turns+1
		}
		files, turns := map[string]string{}, 0
		for _, m := range family {
			files[m.File()], turns = m.file, turns+m.turns
		}
		got := readInPieces(t, rt, files, rapid.Bool().Draw(rt, "whole files"))
		for _, m := range family {
			r := got.Records[m.ID]
			equal(rt, m.ID, []any{r.ForkedFrom, r.Prompts, r.Tokens}, []any{m.parent, m.turns, requests(int64(m.turns))})
		}
		equal(rt, "total", got.Clients[0].Tokens, requests(int64(turns)))
		equal(rt, "stored", got, readWhole(t, files))
	})
}
