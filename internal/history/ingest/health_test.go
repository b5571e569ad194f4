package ingest

import (
	"fmt"
	"testing"
)

func (r *rig) health(client string) Health {
	r.T.Helper()
	all, err := r.index.Health(r.T.Context())
	must(r.T, err)
	for _, h := range all {
		if h.Client == client {
			return h
		}
	}
	r.T.Fatalf("no health for %s", client)
	return Health{}
}

func TestHealthNamesWhatWasSkipped(t *testing.T) {
	r, c := newRig(t), newClaude("c")
	r.Write(c.File(), c.Turn("go"), "{broken\n", c.Record("from-the-future", nil))
	for i := range maxProblems + 2 {
		r.Write(newCodex(fmt.Sprint(i)).File()+".zst", "not zstd\n")
	}
	r.sync()

	h := r.health("claude")
	equal(t, "claude", []any{h.Locations, h.Files, h.LastRead != 0, h.UnknownRecords, len(h.Problems), h.Problems[0].Path, h.Problems[0].Reason},
		[]any{[]Location{{r.Path(".claude/projects"), true}}, 1, true, 1, 1, r.Path(c.File()), "lines skipped as not valid JSON: 1"})
	h = r.health("codex")
	equal(t, "codex", []any{h.Locations[1].Exists, h.LastRead != 0, len(h.Problems), h.MoreProblems}, []any{false, false, maxProblems, 2})

	r.Write(c.File(), c.Turn("repaired"))
	r.sync()
	equal(t, "problems after a repair", len(r.health("claude").Problems), 0)
}
