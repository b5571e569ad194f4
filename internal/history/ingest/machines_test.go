package ingest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// twoMachines returns a and b, which share a database, and have a home each.
func twoMachines(t *testing.T) (a, b *rig) {
	location := filepath.Join(t.TempDir(), "shared.db")
	return newRigAt(t, agenttest.NewHome(t), location, "a"), newRigAt(t, agenttest.NewHome(t), location, "b")
}

func (r *rig) put(name string, parts ...string) {
	r.T.Helper()
	r.Write(name, parts...)
	r.sync()
}

// holds checks the only session that there is.
func (r *rig) holds(what, machine string, prompts ...string) {
	r.T.Helper()
	page := r.list()
	equal(r.T, what, []any{r.texts("s", session.Prompt), r.session("s").Machine.ID, page.Total, page.Clients[0].Prompts, page.Clients[0].Tokens},
		[]any{prompts, machine, 1, len(prompts), requests(int64(len(prompts)))})
}

func TestCopiesOfATranscriptAreOneSession(t *testing.T) {
	a, b := twoMachines(t)
	c := newClaude("s")
	one, two, three, four := c.Turn("one"), c.Turn("two"), c.Turn("three"), c.Turn("four")
	a.put(c.File(), one, two)
	b.put(c.File(), one)
	b.holds("a copy is behind", "a", "one", "two")
	b.put(c.File(), one, two)
	b.holds("it has caught up", "a", "one", "two")
	b.put(c.File(), one)
	b.holds("it fell back", "a", "one", "two")
	b.put(c.File(), one, two, three)
	b.holds("it is ahead", "a", "one", "two", "three")
	a.restart()
	a.put(c.File(), one, two, three, four)
	a.holds("the first goes on", "a", "one", "two", "three", "four")

	must(t, b.store.SavePresence(t.Context(), []session.Presence{{SessionID: "s", PID: 7}}))
	must(t, a.store.SavePresence(t.Context(), []session.Presence{{SessionID: "s", PID: 8}}))
	a.holds("it runs on the second", "b", "one", "two", "three", "four")
}

func TestTwoMachinesReadTheSameLinesAtOnce(t *testing.T) {
	a, b := twoMachines(t)
	c := newClaude("s")
	one, two := c.Turn("one"), c.Turn("two")
	b.Write(c.File(), one, two)
	b.restart()
	late, err := b.index.read(t.Context(), b.index.tree.queue.pop(), waveBytes, map[string]bool{})
	must(t, errors.Join(err, b.index.complete(&late)))
	a.put(c.File(), one)
	must(t, b.index.endCommit(t.Context(), b.index.beginCommit(t.Context(), []reading{late})))
	b.drain()
	b.holds("the later commit", "a", "one", "two")
}

func TestADatabaseThatIsBehindRewindsNothing(t *testing.T) {
	a, b := twoMachines(t)
	ahead, behind := a.OpenCode(), b.OpenCode()
	for _, o := range []*agenttest.OpenCode{ahead, behind} {
		o.Session("s")
		o.Turn("s", "one")
	}
	ahead.Turn("s", "two")
	a.sync()
	b.sync()
	equal(t, "behind", []any{b.texts("s", session.Prompt), b.texts("s", session.Notice)}, []any{[]string{"one", "two"}, []string{}})
	behind.Turn("s", "two")
	behind.Turn("s", "three")
	b.sync()
	equal(t, "ahead", b.texts("s", session.Prompt), []string{"one", "two", "three"})
}

func TestASourceIsMissingOnceNoMachineHasIt(t *testing.T) {
	a, b := twoMachines(t)
	c := newClaude("s")
	one := c.Turn("one")
	a.put(c.File(), one)
	b.put(c.File(), one)
	for i, r := range []*rig{b, a} {
		must(t, os.Remove(r.Path(c.File())))
		r.sync()
		equal(t, "missing", r.session("s").SourceMissing, i == 1)
	}
}

func TestSettingsHoldForOneMachineAndADeleteForAll(t *testing.T) {
	for name, strict := range map[string]store.Retention{
		"excluded": {Excluded: []string{"/src"}, Covering: func(string) string { return "/src" }},
		"expired":  {Period: time.Hour},
	} {
		for _, first := range []string{"strict", "lax"} {
			t.Run(name+" with "+first+" first", func(t *testing.T) {
				a, b := twoMachines(t)
				c := newClaude("s")
				one, two := c.Turn("one"), c.Turn("two")
				order := []*rig{a, b}
				if first == "lax" {
					order = []*rig{b, a}
				}
				for _, r := range order {
					r.put(c.File(), one)
				}
				_, err := a.store.Keep(t.Context(), strict)
				must(t, err)
				old, err := a.store.Old(t.Context())
				must(t, err)
				_, _, err = a.store.Expire(t.Context(), old, a.Connected)
				must(t, err)
				b.holds("after the settings", "b", "one")
				if name == "excluded" {
					a.put(c.File(), one, two)
					b.holds("the strict machine adds nothing", "b", "one")
				}
				b.put(c.File(), one, two)
				b.holds("the other goes on", "b", "one", "two")

				must(t, a.store.Delete(t.Context(), "s"))
				b.put(c.File(), one, two, c.Turn("three"))
				equal(t, "after a delete", b.list().Total, 0)
			})
		}
	}
}

func TestWhatOneMachineTurnsAwayAnotherStores(t *testing.T) {
	a, b := twoMachines(t)
	_, err := a.store.Keep(t.Context(), store.Retention{Excluded: []string{"/src"}, Covering: func(string) string { return "/src" }})
	must(t, err)
	c := newClaude("s")
	one := c.Turn("one")
	a.put(c.File(), one)
	b.put(c.File(), one)
	b.holds("stored", "b", "one")
}
