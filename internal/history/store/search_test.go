package store

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

func said(at session.Time, messages ...session.Message) session.Batch {
	b := session.Batch{Details: session.Details{Client: "claude", Directory: shop, Branch: "main"}}
	for _, m := range messages {
		m.At = at
		b.Add(m)
	}
	return b
}

// hits returns "ID SEQ KIND" for each hit on all the pages.
func (r *rig) hits(text string, f SearchFilter) (hits []string) {
	r.t.Helper()
	for f.Query, f.Limit = search.Parse(text), cmp.Or(f.Limit, 2); ; {
		page, err := r.Search(r.t.Context(), f)
		must(r.t, err)
		for _, hit := range page.Hits {
			hits = append(hits, strings.TrimSpace(fmt.Sprint(hit.Session.ID, " ", hit.Seq, " ", search.KindNames[hit.Kind], " ", hit.Tool)))
		}
		if !page.More {
			return hits
		}
		f.After = page.After
		if f.SessionID == "" {
			f.Before = &page.Before
		}
	}
}

// finds checks a search before the index has the latest words, and after.
func (r *rig) finds(text string, f SearchFilter, want ...string) {
	r.t.Helper()
	equal(r.t, text+" before indexing", r.hits(text, f), want)
	must(r.t, r.IndexWords(r.t.Context()))
	equal(r.t, "backlog", r.WordBacklog(), 0)
	equal(r.t, text, r.hits(text, f), want)
}

func TestSearchFilters(t *testing.T) {
	r := newRig(t)
	other := said(3000, session.Message{Kind: session.Reply, Text: "wombat"})
	other.Details = session.Details{Client: "codex", Directory: "/src/shopping/web", Branch: "fix"}
	r.ingest(
		Update{SessionID: "a", Batch: said(1000,
			session.Message{Kind: session.Call, Tool: "Bash", CallID: "c", Input: `{"command":"grep\nwombat"}` + strings.Repeat(" ", chunkSize)},
			session.Message{Kind: session.Result, CallID: "c", Text: "wom\x1b[1mbat"})},
		Update{SessionID: "a", Batch: said(2000, session.Message{Kind: session.Prompt, Text: "a wombat"})},
		Update{SessionID: "b", Batch: other},
	)
	const a, b = "a 3 prompt", "b 1 reply"
	r.finds("wombat", SearchFilter{}, b, a)
	r.finds("wombat", SearchFilter{SessionID: "a"}, "a 1 tool_input Bash", "a 2 tool_output Bash", a)
	r.finds("wombat", SearchFilter{Kinds: search.ToolOutput.Set()}, "a 2 tool_output Bash")
	r.finds("wombat", SearchFilter{Kinds: search.Title.Set()}, "a 0 title")
	r.finds("wombat", SearchFilter{SessionID: "a", Kinds: search.Title.Set()}, "a 0 title")
	r.finds("wombat", SearchFilter{SessionID: "b", Kinds: search.Title.Set()})
	r.finds("wombat", SearchFilter{Client: new("codex")}, b)
	r.finds("wombat", SearchFilter{Branch: "main"}, a)
	r.finds("wombat", SearchFilter{Project: shop + "/"}, a)
	r.finds("wombat", SearchFilter{Project: "shopping"}, b)
	r.finds("wombat", SearchFilter{Project: "/"}, b, a)
	r.finds("wombat", SearchFilter{Project: "/shop"})
	r.finds("wombat", SearchFilter{Until: 2000}, "a 1 tool_input Bash")
	r.finds("wombat", SearchFilter{Since: 2000, Until: 3000}, a)
	r.finds("grep", SearchFilter{Since: 2000})
	r.finds("command", SearchFilter{})
	r.finds(`" -- *`, SearchFilter{})

	projects, branches, err := r.Facets(t.Context(), shop, 10)
	must(t, err)
	equal(t, "facets", [][]string{projects, branches}, [][]string{{"/src/shopping/web", shop}, {"main"}})
}

func TestSearchFollowsNamesAndDeletion(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "a", Batch: turn("wombat", 1000)})
	for _, name := range []string{"quokka", "numbat"} {
		_, err := r.Label(t.Context(), "a", func(f *session.Labels) { f.UserName = name })
		must(t, err)
		r.finds(name, SearchFilter{}, "a 0 title")
	}
	r.finds("quokka", SearchFilter{})
	must(t, r.Delete(t.Context(), "a"))
	r.finds("wombat", SearchFilter{})
	r.finds("numbat", SearchFilter{})

	// Later batches take its words out of the index.
	for _, id := range []string{"b", "c"} {
		r.ingest(Update{SessionID: id, Batch: turn("bilby", 2000)})
		must(t, r.IndexWords(t.Context()))
	}
	equal(t, "postings, and texts that they may name in vain", [2]int{r.count("postings"), r.count("dropped_texts")}, [2]int{1, 0})
	r.finds("bi*", SearchFilter{}, "c 1 prompt", "b 1 prompt")
}

func TestCopiedMessagesAreFoundInTheOriginal(t *testing.T) {
	r := newRig(t)
	original, fork := turn("wombat", 1000), turn("wombat", 1000)
	original.Anchor(1)
	fork.Anchor(1)
	fork.Details.DeclaredFork = "a"
	fork.Messages, fork.Last = append(fork.Messages, turn("quokka", 2000).Messages...), 2000
	r.ingest(Update{SessionID: "a", Batch: original}, Update{SessionID: "fork", Batch: fork})
	r.finds("wombat", SearchFilter{}, "a 1 prompt")
	r.finds("quokka", SearchFilter{}, "fork 4 prompt")
	r.finds("wombat", SearchFilter{SessionID: "fork"}, "fork 1 prompt", "fork 2 tool_input", "fork 3 reply")
}

func TestCopiedMessagesAreFoundOnceAsAncestorsGo(t *testing.T) {
	r := newRig(t)
	copies := map[string][]session.Message{}
	for i, s := range []struct{ id, parent, word string }{{"a", "", "wombat"}, {"b", "a", "quokka"}, {"c", "b", "bilby"}, {"d", "b", "numbat"}} {
		b := turn(s.word, session.Time(1000*(i+1)))
		b.Anchor(1)
		b.Details.DeclaredFork, b.Messages = s.parent, slices.Concat(copies[s.parent], b.Messages)
		for _, m := range b.Messages {
			m.Origin = s.id
			copies[s.id] = append(copies[s.id], m)
		}
		r.ingest(Update{SessionID: s.id, Batch: b})
	}
	for _, step := range [][3]string{{"b", "a", "c"}, {"a", "c", "c"}, {"c", "d", "d"}} {
		must(t, r.Delete(t.Context(), step[0]))
		r.finds("wombat", SearchFilter{}, step[1]+" 1 prompt")
		r.finds("quokka", SearchFilter{}, step[2]+" 4 prompt")
	}
}

func TestTextThatChangesWhileItIsIndexed(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "a", Batch: turn("wombat", 1000)})
	var batch wordBatch
	must(t, r.read(t.Context(), func(x *tx) (err error) {
		batch, err = x.nextWords(&search.Batch{}, &freshWords{})
		return err
	}))
	r.ingest(Update{SessionID: "a", Batch: turn("quokka", 2000)})
	must(t, r.write(t.Context(), func(x *tx) error { return x.writeWords(&batch) }))
	r.finds("quokka", SearchFilter{}, "a 4 prompt")
	r.finds("wombat", SearchFilter{}, "a 1 prompt")
}

func TestSearchWithManyLeads(t *testing.T) {
	r := newRig(t)
	var updates []Update
	var want []string
	for i := range fewLeads/2 + 1 {
		id := fmt.Sprintf("s%03d", i)
		updates, want = append(updates, Update{SessionID: id, Batch: turn("wombat", session.Time(1000+i/3))}), append(want, id+" 1 prompt")
	}
	r.ingest(updates...)
	slices.Reverse(want)
	r.finds("wombat", SearchFilter{Limit: 100}, want...)
}

// Whatever was appended, rewritten and indexed, a search finds what reading everything finds.
func TestSearchEqualsReadingEverything(t *testing.T) {
	r := newRig(t)
	words := rapid.SampledFrom([]string{"red", "fox", "foxes", "red_fox", "Réd", "麒麟", "麒", "a/b"})
	line := rapid.Map(rapid.SliceOfN(words, 1, 3), func(w []string) string { return strings.Join(w, " ") })
	kinds := rapid.SampledFrom([]session.Kind{session.Prompt, session.Reply, session.Result})
	stored := map[string][]string{}
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(rt *rapid.T) {
		id := rapid.SampledFrom([]string{"a", "b"}).Draw(rt, "id")
		text := line.Draw(rt, "text") + strings.Repeat(" ", rapid.SampledFrom([]int{0, 0, 0, 0, openChunkSize}).Draw(rt, "padding"))
		restart := rapid.IntRange(0, 5).Draw(rt, "restart") == 3
		r.ingest(Update{SessionID: id, Mode: map[bool]Mode{true: Replace}[restart], Batch: said(1000, session.Message{Kind: kinds.Draw(rt, "kind"), Text: text})})
		if restart {
			stored[id] = nil
		}
		stored[id] = append(stored[id], text)
		if rapid.Bool().Draw(rt, "index") {
			must(t, r.IndexWords(t.Context()))
		}
		query := rapid.SampledFrom([]string{"", `"`}).Draw(rt, "quote") + line.Draw(rt, "query")
		q := search.Parse(query)
		var got, want []string
		for i, text := range stored[id] {
			if _, found := q.Find(text); found {
				want = append(want, fmt.Sprint(i+1))
			}
		}
		for _, hit := range r.hits(query, SearchFilter{SessionID: id}) {
			got = append(got, strings.Fields(hit)[1])
		}
		equal(t, query, got, want)
	})
}
