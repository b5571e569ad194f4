package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// actions puts each stored action of a session on a line.
func (r *rig) actions(id string) (lines []string) {
	r.T.Helper()
	stored, err := r.store.Conversation(r.T.Context(), id, 0)
	must(r.T, err)
	for _, m := range stored.Said {
		if a := m.Action; a != nil {
			plan, _, _ := strings.Cut(a.Plan, "\n")
			parts := slices.Concat([]string{string(m.Kind), string(a.Kind), a.Command, plan}, a.Paths)
			for _, e := range a.Edits {
				for _, h := range e.Hunks {
					lines := "\n" + h.Lines
					parts = append(parts, e.Note, fmt.Sprintf("@%d,%d +%d -%d", h.Old, h.New, strings.Count(lines, "\n+"), strings.Count(lines, "\n-")))
				}
			}
			lines = append(lines, strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(parts, " "), "/home/dev/shop/", "")), " "))
		}
	}
	return lines
}

func TestRecordedCallsGetTheirActions(t *testing.T) {
	edit := func(line int) string {
		return fmt.Sprintf("call read cart.ts; call edit cart.ts @0,0 +2 -1; result edit cart.ts @%d,%[1]d +2 -1; call edit rates.ts written whole @0,1 +3 -0"+
			"; result edit rates.ts new @0,1 +3 -0", line)
	}
	for name, want := range map[string][]string{
		"claude":   {"call plan # Plan: per-country VAT", edit(3), "call todo; result todo"},
		"codex":    {"call edit cart.ts rates.ts @0,0 +1 -1 new @0,1 +1 -0; result edit cart.ts rates.ts @5,5 +1 -1 new @0,1 +1 -0", "call todo"},
		"gemini":   {edit(3), "call todo"},
		"qwen":     {edit(3), "call todo"},
		"opencode": {edit(2), "call todo"},
	} {
		r := newRig(t)
		must(t, os.CopyFS(r.Path(""), os.DirFS(filepath.Join(agenttest.Captures(), "..", "actions", name))))
		r.sync()
		var got []string
		for _, s := range r.list().Sessions {
			got = append(got, strings.Join(r.actions(s.ID), "; "))
		}
		slices.Sort(got)
		equal(t, name, got, want)
	}
}

// actionless is a parser from before there were actions.
type actionless struct {
	agent.Parser `cbor:"-"`
}

func (p *actionless) Parse(line string, b *session.Batch) {
	p.Parser.Parse(line, b)
	for i := range b.Messages {
		b.Messages[i].Action = nil
	}
}

func TestStoredCallsGetActionsAndKeepTheirIDs(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.upgrade = func(claude *agent.Agent) {
		sound := claude.Logs[0].NewParser
		claude.ParserVersion--
		claude.Logs[0].NewParser = func(path, id string) agent.Parser { return &actionless{sound(path, id)} }
	}
	r.put(c.File(), c.User("go"), c.Bash("a", "ls"), c.Result("a", "out", false), c.Reply("ok"))
	r.sync()
	equal(t, "actions before", len(r.actions("s")), 0)
	r.upgrade = nil
	r.restart()
	r.sync()
	equal(t, "actions", r.actions("s"), []string{"call command ls"})
	equal(t, "ids that moved", r.session("s").Numbering, "")

	own := session.Batch{Details: session.Details{Client: "claude"}, Messages: []session.Message{{Kind: session.Call, Tool: "Bash", Input: `{"command":"ls"}`}}}
	r.index.addActions(&own)
	equal(t, "the command in our own lines", own.Messages[0].Action.Command, "ls")
}
