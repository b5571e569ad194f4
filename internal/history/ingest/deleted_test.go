package ingest

import "testing"

func TestADeletedSessionIsNotReadAgain(t *testing.T) {
	r := newRig(t)
	c, o := newClaude("in-a-file"), r.OpenCode()
	o.Session("in-a-database")
	speak := func() {
		r.Append(c.File(), c.Turn("go"))
		o.Turn("in-a-database", "go")
		r.sync()
	}
	speak()
	equal(t, "before", r.list().Total, 2)
	must(t, r.store.Delete(t.Context(), "in-a-file"))
	must(t, r.store.Delete(t.Context(), "in-a-database"))
	speak()
	r.restart()
	speak()
	equal(t, "after", []any{r.list().Total, r.index.tree.progress().Complete}, []any{0, true})
}
