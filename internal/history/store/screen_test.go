package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

const slowPhrase = `"of of of"`

// slowSessions stores sessions that the index cannot rule out for slowPhrase, each of enough
// text to begin screening. Those that are given an ending have that as their last message.
func (r *rig) slowSessions(n int, endings map[int]string) {
	r.t.Helper()
	filler := strings.Repeat("of the ", chunkSize/7+1)
	for i := range n {
		id := fmt.Sprintf("s%02d", i)
		texts := append(slices.Repeat([]string{filler}, screenAfter/chunkSize), endings[i]+".")
		r.ingest(Update{SessionID: id, Batch: r.results(id, session.Time(1000+i), texts...)})
	}
	for r.WordBacklog() > 0 {
		must(r.t, r.IndexWords(r.t.Context()))
	}
}

func TestScreeningKeepsEveryHit(t *testing.T) {
	r := newRig(t)
	r.slowSessions(12, map[int]string{0: "of\nof\tOF", 1: "ofof of", 2: "o\x1b[1mf öf ｏｆ", 4: "of of", 5: "of\x1b]0;title\x07 of of"})
	r.ingest(Update{SessionID: "call", Batch: said(1, session.Message{Kind: session.Call, Input: `{"a": "of of", "b": "of"}`})})
	r.finds(slowPhrase, SearchFilter{Limit: 20}, "s05 5 tool_output", "s02 5 tool_output", "s00 5 tool_output", "call 1 tool_input")
	r.finds(slowPhrase, SearchFilter{Limit: 1}, "s05 5 tool_output", "s02 5 tool_output", "s00 5 tool_output", "call 1 tool_input")

	must(t, r.exec(t.Context(), "damage a chunk", `UPDATE chunks SET data = ? WHERE session = (SELECT key FROM sessions WHERE id = 's03')`, []byte("x")))
	if _, err := r.Search(t.Context(), SearchFilter{Query: search.Parse(slowPhrase), Limit: 20}); !errors.Is(err, errDamaged) {
		t.Errorf("a damaged chunk gives %v", err)
	}
}

// leaving is the context of a reader who leaves once the search has looked for them some times.
type leaving struct {
	context.Context
	looks atomic.Int64
	after int64
}

func (l *leaving) Err() error {
	if l.looks.Add(1) > l.after {
		return context.Canceled
	}
	return nil
}

func TestASearchStopsWhenItsReaderLeaves(t *testing.T) {
	const sessions = 8
	r := newRig(t)
	r.slowSessions(sessions, nil)
	looks := func(after int64) (int64, error) {
		reader := &leaving{Context: t.Context(), after: after}
		_, err := r.Search(reader, SearchFilter{Query: search.Parse(slowPhrase), Limit: 20})
		return reader.looks.Load(), err
	}
	all, err := looks(1 << 30)
	must(t, err)
	if chunks := int64(sessions * screenAfter / chunkSize); all < chunks {
		t.Fatalf("it looked for its reader %d times in %d chunks", all, chunks)
	}
	// Before screening, and during it.
	for _, after := range []int64{3, all / 2} {
		if n, err := looks(after); !errors.Is(err, context.Canceled) || n > after+maxScreeners+1 {
			t.Errorf("its reader left at look %d, and it ended at look %d with %v", after, n, err)
		}
	}
	equal(t, "searches that run", len(r.searches), 0)
}
