package catalog

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestWhatMovesTheRevisionOfAHostedSession(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	retitle := func() { _, err := r.Store.Retitle(ctx, "s", "A title"); must(t, err) }
	rename := func(name string) func() { return func() { _, err := r.Rename(ctx, "s", name); must(t, err) } }
	for _, step := range []struct {
		what  string
		do    func()
		moves int64
	}{
		{"it is about to be live", func() { r.host("s", 1000) }, 0},
		{"it is pinned with nothing said", func() { _, err := r.Organize(ctx, "s", Organization{Pinned: new(true)}); must(t, err) }, 1},
		{"our copy begins", func() { must(t, r.Store.Transcribe(ctx, "s", r.say("ours", 2000))) }, 0},
		{"its first turn ends", func() { r.endTurn("s", 3000) }, 0},
		{"its transcript replaces our copy", func() {
			b := r.say("theirs", 2000)
			b.Details.Branch, b.Details.Model, b.Details.Client = "main", "opus", "claude"
			r.index("s", b)
		}, 0},
		{"the agent gives a title", retitle, 1},
		{"and gives it again", retitle, 0},
		{"the user gives the same name", rename("A title"), 0},
		{"and another", rename("Mine"), 1},
		{"and gives it again", rename("Mine"), 0},
		{"a title in the transcript is outranked", func() { r.index("s", session.Batch{Details: session.Details{Title: "Other"}}) }, 0},
		{"a branch is stored", func() {
			must(t, r.Store.NoteHosting(ctx, session.Hosting{SessionID: "fork", Directory: r.ws.Dir, CreatedAt: 4000, ForkedFrom: "s", Name: "Fork(1)"}))
		}, 1},
		{"its transcript grows after it closed", func() { must(t, r.Host.Close(ctx, "s", "")); r.index("s", r.say("more", 5000)) }, 0},
	} {
		before := r.ws.Version().Revision
		step.do()
		agenttest.Equal(t, step.what, r.ws.Version().Revision-before, step.moves)
	}
	agenttest.Equal(t, "names told", r.namesTold(), []string{"A title", "Mine"})
}
