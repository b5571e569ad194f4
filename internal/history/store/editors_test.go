package store

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/session"
)

// editCall returns a call that edits some files, and its result.
func editCall(id string, at session.Time, files ...session.FileEdit) (call, result session.Message) {
	call = session.Message{Kind: session.Call, At: at, Tool: "Edit", CallID: id, Key: session.KeyOf(id), Action: session.EditAction(files...)}
	return call, session.Message{Kind: session.Result, At: at, CallID: id, Key: session.KeyOf(id, "result")}
}

// editing returns an update in which a session edits each file in turn.
func editing(id, directory string, at session.Time, files ...string) Update {
	u := Update{SessionID: id, Batch: turn(fmt.Sprint(id, at), at)}
	u.Batch.Details.Directory = directory
	for i, file := range files {
		call, result := editCall(fmt.Sprint(id, at, i), at, session.FileEdit{Path: file})
		u.Batch.Add(call)
		u.Batch.Add(result)
	}
	return u
}

// editors returns "ID>EDITOR#MESSAGE" for each session that is listed for a path.
func (r *rig) editors(path string) string {
	r.t.Helper()
	page, err := r.List(r.t.Context(), ListFilter{Limit: 100, Changed: path})
	must(r.t, err)
	equal(r.t, "total", page.Total, len(page.Sessions))
	var found []string
	for _, s := range page.Sessions {
		edit := page.Edits[s.ID]
		found = append(found, fmt.Sprint(strings.TrimSuffix(s.ID+">"+edit.SessionID, ">"+s.ID), "#", edit.MessageID))
	}
	return strings.Join(found, " ")
}

func (r *rig) place(id, project, worktree string) {
	r.t.Helper()
	_, err := r.edit(r.t.Context(), id, func(_ *tx, s *row) error {
		s.Place = session.Place{Project: project, Worktree: worktree}
		return nil
	})
	must(r.t, err)
}

func TestAFileIsFoundByAnySpelling(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	t.Setenv("USERPROFILE", "/home/ada")
	r, long := newRig(t), strings.Repeat("/袋鼠", 900)
	moved, result := editCall("move", 9, session.FileEdit{Path: "old.go", Note: session.NoteMovedTo + "lib/new.go"})
	r.ingest(
		editing("cart", shop, 1, shop+"/src/cart.ts"), editing("relative", shop+"/src", 2, "./../docs//a b.md"),
		editing("home", shop, 3, "~/.zshrc"), editing("windows", `c:\dev\app`, 4, `src\main.rs`, `D:\notes.txt`),
		editing("accent", shop, 5, "cafe\u0301.md"), editing("signs", shop, 6, "100%_done.md"),
		editing("nowhere", "", 7, "lost/file.c"), editing("long", shop, 8, long),
		editing("move", shop, 9), Update{SessionID: "move", Batch: said(9, moved, result)})
	for path, want := range map[string]string{
		"cart.ts": "cart#4", "src/cart.ts": "cart#4", "./src/cart.ts": "cart#4", "../src/cart.ts": "cart#4", `shop\src\cart.ts`: "cart#4",
		shop + "/src/cart.ts": "cart#4", "art.ts": "", "rc/cart.ts": "", "/src/cart.ts": "", "Cart.ts": "", "src": "", "/": "", ".": "", "..": "",
		shop + "/docs/a b.md": "relative#4", "/home/ada/.zshrc": "home#4", "~/.zshrc": "home#4",
		`C:\dev\app\src\main.rs`: "windows#4", "src/main.rs": "windows#4", "d:/notes.txt": "windows#6",
		"caf\u00e9.md": "accent#4", "cafe\u0301.md": "accent#4", "100%_done.md": "signs#4", "%": "", "c_rt.ts": "", "cart.ts\x00": "",
		"lost/file.c": "nowhere#4", long: "long#4", shop + "/old.go": "move#4", shop + "/lib/new.go": "move#4",
	} {
		equal(t, session.Cut(path, 40), r.editors(path), want)
	}
	r.ingest(editing("nowhere", "/found", 10))
	equal(t, "once its folder is known", r.editors("/found/lost/file.c"), "nowhere#4")
}

func TestAWholePathHoldsAcrossWorktrees(t *testing.T) {
	r := newRig(t)
	for i, s := range []struct{ id, project, top string }{
		{"main", shop, shop}, {"beside", shop, "/wt/caf\u00e9"}, {"inside", shop, shop + "/.worktrees/a"},
		{"blog", "/src/blog", "/src/blog"}, {"draft", "/src/blog", "/wt/draft"},
	} {
		r.ingest(editing(s.id, s.top+"/src", session.Time(i+1), "cart.ts", "deeper/src/cart.ts"))
		r.place(s.id, s.project, s.top)
	}
	for path, want := range map[string]string{
		shop + "/src/cart.ts": "inside#4 beside#4 main#4", "/wt/cafe\u0301/src/cart.ts": "inside#4 beside#4 main#4",
		shop + "/.worktrees/a/src/cart.ts": "inside#4 beside#4 main#4", "/wt/draft/src/cart.ts": "draft#4 blog#4",
		shop + "/cart.ts": "", "/elsewhere/src/cart.ts": "", "src/cart.ts": "draft#6 blog#6 inside#6 beside#6 main#6",
	} {
		equal(t, path, r.editors(path), want)
	}
}

func TestOnlyAnEditThatHappenedCounts(t *testing.T) {
	r := newRig(t)
	call, result := editCall("c", 1, session.FileEdit{Path: "asked.go"})
	failed, corrected := result, result
	failed.Failed, corrected.Action = true, session.EditAction(session.FileEdit{Path: shop + "/made.go"})
	read := call
	read.Action = &session.Action{Kind: session.ActionRead, Paths: []string{"asked.go"}}
	for name, c := range map[string]struct {
		messages []session.Message
		want     string
	}{
		"done": {[]session.Message{call, result}, "asked.go"}, "open": {[]session.Message{call}, ""},
		"failed": {[]session.Message{call, failed}, ""}, "failed late": {[]session.Message{call, result, failed}, ""},
		"read": {[]session.Message{read, result}, ""}, "corrected": {[]session.Message{call, corrected, result}, "made.go"},
	} {
		for cut := range c.messages {
			id := fmt.Sprint(name, cut)
			r.ingest(editing(id, shop, 1), Update{SessionID: id, Batch: said(1, c.messages[:cut]...)})
			r.ingest(Update{SessionID: id, Batch: said(1, c.messages[cut:]...)})
			for _, file := range []string{"asked.go", "made.go"} {
				equal(t, id+" "+file, r.editors(file) == id+"#4", file == c.want)
			}
			must(t, r.Delete(t.Context(), id))
			equal(t, "left of "+id, r.count("edits"), 0)
		}
	}
}

func TestEditsFollowForksAndSubagents(t *testing.T) {
	r := newRig(t)
	parent := editing("parent", shop, 1, "shared.go", "both.go")
	parent.Batch.Anchor(1)
	fork, sub, deep := parent, editing("sub", shop, 3, "sub.go", "shared.go"), editing("deep", shop, 4, "deep.go")
	fork.SessionID, sub.Batch.Details.ParentID, deep.Batch.Details.ParentID = "fork", "parent", "sub"
	r.ingest(fork, editing("fork", shop, 2, "both.go"), sub, deep)
	equal(t, "before the parent is read", r.editors("shared.go"), "sub#6 fork#4")
	r.ingest(parent)
	for path, want := range map[string]string{
		"shared.go": "parent#4", "both.go": "fork#11 parent#6", "sub.go": "parent>sub#4", "deep.go": "parent>deep#4",
	} {
		equal(t, path, r.editors(path), want)
	}
	page, err := r.List(t.Context(), ListFilter{Limit: 9, Parent: "parent", Changed: "deep.go"})
	must(t, err)
	equal(t, "among subagents", page.Edits, map[string]Edit{"sub": {session.EditRef{SessionID: "deep", MessageID: 4}, shop + "/deep.go"}})

	r.ingest(editing("other", "/src", 5, "shop/deep.go", "shop/both.go", "deep.go"), editing("apart", shop, 6, "apart.go"))
	shared, err := r.SharedEdits(t.Context(), map[string]string{"parent": shop, "fork": shop, "other": "/src", "apart": shop, "unknown": ""})
	must(t, err)
	three, two := []string{"fork", "other", "parent"}, []string{"other", "parent"}
	equal(t, "shared", shared, map[string][]session.SharedFile{
		"parent": {{Path: "both.go", EditedBy: three}, {Path: "deep.go", EditedBy: two}},
		"fork":   {{Path: "both.go", EditedBy: three}},
		"other":  {{Path: "shop/both.go", EditedBy: three}, {Path: "shop/deep.go", EditedBy: two}},
	})

	must(t, r.Delete(t.Context(), "parent"))
	equal(t, "once the parent is deleted", r.editors("shared.go"), "fork#4")
}

func TestEditsGoWhereTheirSessionGoes(t *testing.T) {
	archive := newRigAt(t, filepath.Join(t.TempDir(), "archive.db"), here)
	archive.ingest(editing("s", shop, 1, "first.go"))
	r, ctx := newRig(t), t.Context()
	_, err := r.Import(ctx, archive.Name(), func(Imported) {})
	must(t, err)
	equal(t, "imported", r.editors("first.go"), "s#4")

	again := editing("s", shop, 1, "second.go")
	again.Mode, again.Numbering = Replace, "[[101,1,1,0]]"
	r.ingest(again)
	equal(t, "replaced", []string{r.editors("first.go"), r.editors("second.go")}, []string{"", "s#104"})

	_, err = r.Keep(ctx, Retention{Excluded: []string{shop}, Covering: func(string) string { return shop }})
	must(t, err)
	equal(t, "hidden", r.count("edits"), 0)
	_, err = r.Keep(ctx, Retention{})
	must(t, err)
	equal(t, "let back in", r.editors("second.go"), "s#104")
}

func TestRebuildIndexesEdits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.db")
	old := newRigAt(t, path, here)
	old.ingest(editing("s", shop, 1, "cart.ts"))
	_, err := Rebuild(t.Context(), remainsAt(path), path+".new", here)
	must(t, err)
	equal(t, "rebuilt", newRigAt(t, path+".new", here).editors("cart.ts"), "s#4")
}

func TestHundredsOfEditorsAreFound(t *testing.T) {
	r := newRig(t)
	var updates []Update
	for i := range 300 {
		u := editing(fmt.Sprint("s", i), shop, session.Time(i+1), []string{"other.ts", "cart.ts"}[i%2])
		if i == 299 {
			u.Batch.Details.ParentID = "s298"
		}
		updates = append(updates, u)
	}
	r.ingest(updates...)
	page, err := r.List(t.Context(), ListFilter{Limit: 2, Changed: "cart.ts"})
	must(t, err)
	equal(t, "found", []any{page.Total, page.Edits["s298"].SessionID, page.Edits["s297"].SessionID}, []any{150, "s299", "s297"})
}

func TestEditorsArePagedCountedAndFiltered(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	for i := range 8 {
		u := editing(fmt.Sprint("s", i), shop, session.Time(i+1), []string{"cart.ts", "other.ts"}[i/6])
		u.Batch.Details.Client = []string{"claude", "codex"}[i%2]
		r.ingest(u)
	}
	_, err := r.Label(ctx, "s0", func(l *session.Labels) { l.PinnedAt = 1 })
	must(t, err)
	_, err = r.Label(ctx, "s1", func(l *session.Labels) { l.Archived = true })
	must(t, err)
	list := func(f ListFilter) string {
		f.Limit, f.Changed, f.Connected = 2, "cart.ts", map[string]bool{"s4": true, "s7": true}
		page, err := r.List(ctx, f)
		must(t, err)
		var out []string
		for _, part := range [][]session.Session{page.Connected, page.Pinned, page.Sessions} {
			for _, s := range part {
				out = append(out, page.Edits[s.ID].SessionID)
			}
			out = append(out, "|")
		}
		return fmt.Sprint(strings.Join(out, " "), " ", page.Total, page.More)
	}
	equal(t, "first", list(ListFilter{}), "s4 | s0 | s5 s3 | 4 true")
	equal(t, "second", list(ListFilter{Before: &Position{4, "s3"}}), "| | s2 s0 | 4 false")
	equal(t, "by client", list(ListFilter{Client: new("codex")}), "| | s5 s3 | 2 false")
	equal(t, "by text", list(ListFilter{Query: "s2"}), "| | s2 | 1 false")
	equal(t, "archived", list(ListFilter{Archived: true}), "| | s1 | 1 false")
}
