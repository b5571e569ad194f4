package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// results returns a batch of tool output, which quotes an original if the store has those.
func (r *rig) results(id string, at session.Time, texts ...string) session.Batch {
	r.t.Helper()
	b := said(at)
	var content []byte
	for _, text := range texts {
		raw, err := json.Marshal(text)
		must(r.t, err)
		quote := &session.Quote{Original: 1, Offset: int64(len(content)), Length: len(raw), Sum: session.QuoteSum(string(raw))}
		b.Add(session.Message{Kind: session.Result, At: at, Text: text, Quote: quote})
		content = append(content, raw...)
	}
	if r.Originals() != "" {
		kept, err := r.Originals().Session(id)
		must(r.t, err)
		must(r.t, kept.Begin(originals.Header{}).Append(content, originals.Complete))
	}
	return b
}

// leadsTo returns how many texts the index gives for a query.
func (r *rig) leadsTo(text string) int {
	r.t.Helper()
	q := search.Parse(text)
	found, err := get(r.t.Context(), r.Store, "find leads", func(t *tx) (*leads, error) { return t.leads(q.Keys()) })
	must(r.t, err)
	return found.count
}

func TestNewChunksAreNotReadBack(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "a", Batch: r.results("a", 1000, "wombat"+strings.Repeat(" ", chunkSize), "quokka")})
	must(t, r.exec(t.Context(), "make the chunks unreadable", `UPDATE chunks SET first_seq = 0`))
	must(t, r.IndexWords(t.Context()))
	equal(t, "leads", [2]int{r.leadsTo("wombat"), r.leadsTo("quokka")}, [2]int{1, 1})
	equal(t, "words that are still held", r.freshWords.size, 0)
}

func TestForgottenWordsAreReadBack(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "a", Batch: r.results("a", 1000, "wombat")})
	r.freshWords.clear()
	r.finds("wombat", SearchFilter{}, "a 1 tool_output")
}

func TestWordsOfAReplacedChunkAreNotUsed(t *testing.T) {
	location := newLocation(t)
	r := newRigAt(t, location, session.Machine{ID: "m", Name: "here"})
	other := newRigAt(t, location, session.Machine{ID: "m", Name: "here"})
	r.ingest(Update{SessionID: "a", Batch: said(1000, session.Message{Kind: session.Reply, Text: "wombat"})})
	other.ingest(Update{SessionID: "a", Mode: Replace, Batch: said(1000, session.Message{Kind: session.Reply, Text: "quokka"})})
	r.finds("quokka", SearchFilter{}, "a 1 reply")
}

func TestPreparedMessagesFollowTheStoredOnes(t *testing.T) {
	r := newRig(t)
	var want []string
	for i, sizes := range [][]int{{1}, {1, 1}, {openChunkSize}, {1}, {chunkSize, chunkSize, 1}, {1}} {
		u := Update{SessionID: "a", Batch: said(1000)}
		for j, size := range sizes {
			text := fmt.Sprint("w", i, "x", j, strings.Repeat(".", size))
			u.Batch.Add(session.Message{Kind: session.Reply, At: 1000, Text: text})
			want = append(want, text)
		}
		r.Prepare(&u)
		r.ingest(u)
		r.finds(fmt.Sprint("w", i, "x0"), SearchFilter{}, fmt.Sprint("a ", len(want)-len(sizes)+1, " reply"))
	}
	equal(t, "texts", r.texts("a"), want)
	equal(t, "chunks", r.count("chunks"), 6)
}

func TestWhatChangesAfterPrepareIsStored(t *testing.T) {
	r := newRig(t)
	cut := Update{SessionID: "cut", Batch: turn("wombat", 1000)}
	future := Update{SessionID: "future", Batch: turn("wombat", session.Now()+86_400_000)}
	r.Prepare(&cut)
	r.Prepare(&future)
	cut.Batch.Messages = cut.Batch.Messages[:1]
	r.ingest(cut, future)
	equal(t, "texts", r.texts("cut"), []string{"wombat"})
	page, err := r.Messages(t.Context(), MessageFilter{SessionID: "future", Limit: 1})
	must(t, err)
	equal(t, "whether it lies in the future", page.Messages[0].At > session.Now(), false)
}
