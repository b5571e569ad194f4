package ingest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"whowaits/internal/agent/agenttest"
)

// crash does a round that is never committed, tears what it wrote at some point, and starts again.
func (r *rig) crash(rt *rapid.T) {
	for _, d := range r.index.tree.folders {
		r.index.tree.list(d)
	}
	sizes := map[string]int64{}
	eachOriginal := func(visit func(path string, size int64)) {
		kept, err := r.kept.Session("s")
		must(r.T, err)
		for _, o := range kept.Originals {
			info, err := os.Stat(o.Path())
			must(r.T, err)
			visit(o.Path()+" "+o.Name, info.Size())
		}
	}
	eachOriginal(func(path string, size int64) { sizes[path] = size })
	if f := r.index.tree.queue.pop(); f != nil {
		read, _ := r.index.read(r.T.Context(), f, waveBytes, map[string]bool{})
		must(r.T, r.index.complete(&read))
	}
	eachOriginal(func(path string, size int64) {
		if was, old := sizes[path]; size > was && (old || len(sizes) == 0) && rapid.Bool().Draw(rt, "torn") {
			file, _, _ := strings.Cut(path, " ")
			must(r.T, os.Truncate(file, rapid.Int64Range(was, size).Draw(rt, "size")))
		}
	})
	r.restart()
}

func TestEveryTurnOutlastsAnyMishaps(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := newRig(t)
		r.sync()
		m := agenttest.NewMishaps(r.Home, "s", rapid.Bool().Draw(rt, "Codex"), func(n int) int { return rapid.IntRange(0, n-1).Draw(rt, "choice") })
		for range rapid.IntRange(8, 30).Draw(rt, "steps") {
			switch rapid.IntRange(0, 9).Draw(rt, "step") {
			case 0:
				r.crash(rt)
			case 1:
				r.restart()
			case 2:
				r.reindex("")
			case 3, 4, 5:
				r.sync() // what is destroyed before it is read cannot be kept
				rt.Log(m.Strike())
			default:
				m.Turn()
			}
		}
		m.Turn()
		r.sync()
		r.T = failingTo{t, rt}
		r.has("s", m.Prompts...)
	})
}

// failingTo has a rig report to the property, which can then shrink its case.
type failingTo struct {
	testing.TB
	rt *rapid.T
}

func (f failingTo) Fatalf(format string, args ...any) { f.rt.Fatal(fmt.Sprintf(format, args...)) }
