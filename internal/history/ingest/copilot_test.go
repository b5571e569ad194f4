package ingest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/copilot"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// The sessions of Copilot CLI's "recorded" home.
const (
	asGPT         = "37145e31-9275-4cff-9114-0c5b24c8896e"
	asClaude      = "44dc9f7b-0b54-450c-88f3-43281ae77631"
	itsFork       = "1b091a43-5409-4a18-94f6-09223759cd75"
	itsChild      = "de032bfd-9f2c-481c-83ca-554426dabfd3"
	itsGrandchild = "6cd2c3b7-00a3-4d88-8ac0-2a82bd20423f"
)

const copilotData = "../../agent/copilot/testdata"

// newCopilotRig returns a machine with one of Copilot CLI's recorded homes.
func newCopilotRig(t *testing.T, home string) *rig {
	t.Helper()
	r := newRig(t)
	r.upgrade = func(a *agent.Agent) { *a = copilot.New(r.env) }
	must(t, os.CopyFS(r.Dir, os.DirFS(filepath.Join(copilotData, home))))
	return r
}

// claudeEvents is the transcript that holds the subagents.
const claudeEvents = ".copilot/session-state/" + asClaude + "/events.jsonl"

func (r *rig) content(name string) string {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(name))
	must(r.T, err)
	return string(content)
}

func TestCopilotCapturesHaveTheirCounts(t *testing.T) {
	type counts struct {
		ID          string `json:"session_id"`
		Directory   string `json:"cwd"`
		Branch      string `json:"git_branch"`
		FirstPrompt string `json:"first_prompt"`
		Prompts     []string
		Turns       int `json:"user_turns"`
		Calls       int `json:"tool_calls"`
		Errors      int `json:"tool_errors"`
		Tokens      map[string]int64
		Renamed     string `json:"renamed_to"`
		ForkedFrom  string `json:"forked_from"`
		Parent      string `json:"subagent_of"`
	}
	r := newCopilotRig(t, "captured")
	r.sync()
	var expected []counts
	must(t, json.Unmarshal([]byte(r.content("expected.json")), &expected))
	equal(t, "expected sessions", len(expected), 4)
	equal(t, "sessions at the top", len(r.list().Sessions), 3)
	for _, want := range expected {
		s := r.session(want.ID)
		got := counts{
			ID: s.ID, Directory: s.Directory, Branch: s.Branch, FirstPrompt: s.FirstPrompt, Prompts: []string{},
			Turns: s.Prompts, Calls: s.Calls, Errors: s.Errors, ForkedFrom: s.ForkedFrom, Parent: s.ParentID,
			Tokens: map[string]int64{"input": s.Tokens.Input, "cache_read": s.Tokens.CacheRead, "cache_write": s.Tokens.CacheWrite, "output": s.Tokens.Output},
		}
		for _, m := range r.messages(s.ID) {
			if m.Kind == session.Prompt && m.Seq > s.Inherited {
				got.Prompts = append(got.Prompts, m.Text)
			}
		}
		if want.Renamed != "" {
			got.Renamed = s.DisplayTitle()
		}
		equal(t, "session", got, want)
		equal(t, "skipped", r.skipped(s.ID), store.Skipped{})
	}
}

// mockTokens returns what the mock model reported, as Anthropic does, for the requests with these numbers.
func mockTokens(numbers ...int64) (sum session.Tokens) {
	for _, n := range numbers {
		sum = sum.Plus(session.Tokens{Input: 100 + n, Output: 10 + n, CacheRead: 1000, CacheWrite: 50})
	}
	return sum
}

func checkCopilotFamily(t *testing.T, r *rig) {
	t.Helper()
	type facts struct {
		Parent, Branch    string
		Tokens            session.Tokens
		Missing, Unending bool
	}
	for id, want := range map[string]facts{
		asClaude:      {Tokens: mockTokens(6, 7, 8, 9, 10, 11, 12, 13, 18, 24)},
		itsChild:      {Tokens: mockTokens(14, 15, 17), Parent: asClaude},
		itsGrandchild: {Tokens: mockTokens(16), Parent: itsChild},
		itsFork:       {Tokens: mockTokens(22, 23, 25, 26, 27, 28, 29, 30)},
	} {
		s := r.session(id)
		want.Branch = "feature/cart"
		equal(t, id, facts{s.ParentID, s.Branch, s.Tokens, s.SourceMissing, s.Turn.Running}, want)
	}
	equal(t, "the subagent's replies", r.texts(itsChild, session.Reply), []string{"There are two files."})
	equal(t, "sessions at the top", len(r.list().Sessions), 3)
}

func TestSubagentsInTheirParentsFileCountOnce(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	whole := r.content(claudeEvents)
	r.Write(claudeEvents)
	for i, piece := range slices.Collect(slices.Chunk([]byte(whole), 1500)) {
		r.Append(claudeEvents, string(piece))
		if i%4 == 0 {
			r.restart()
		}
		r.sync()
	}
	checkCopilotFamily(t, r)

	kept, err := r.kept.Session(itsChild)
	must(t, err)
	r.upgrade = func(a *agent.Agent) { *a = copilot.New(r.env); a.ParserVersion++ }
	r.restart()
	r.sync()
	checkCopilotFamily(t, r)
	again, err := r.kept.Session(itsChild)
	must(t, err)
	equal(t, "the subagent's original, once all is read again", again.Stamp(), kept.Stamp())

	// A new database gets them from the originals alone.
	must(t, os.RemoveAll(r.Path(".copilot")))
	other := newRig(t)
	other.kept, other.upgrade = r.kept, func(a *agent.Agent) { *a = copilot.New(other.env) }
	other.sync()
	equal(t, "tokens", other.session(itsChild).Tokens, mockTokens(14, 15, 17))
	equal(t, "parent", other.session(itsGrandchild).ParentID, itsChild)
}

func TestADeletedSubagentIsNotTakenFromItsParentAgain(t *testing.T) {
	for _, deleted := range []string{itsChild, asClaude} {
		r := newCopilotRig(t, "recorded")
		whole := r.content(claudeEvents)
		half := strings.Index(whole, "Grandchild task")
		r.Write(claudeEvents, whole[:half])
		r.sync()
		must(t, r.store.Delete(t.Context(), deleted))
		r.Append(claudeEvents, whole[half:])
		r.sync()
		r.sync()
		for _, id := range []string{itsChild, itsGrandchild} {
			_, err := r.store.Record(t.Context(), id)
			kept, keptErr := r.kept.Session(id)
			must(t, keptErr)
			if err == nil || len(kept.Originals) > 0 {
				t.Errorf("with %s deleted, %s has %d originals, and its record gives %v", deleted, id, len(kept.Originals), err)
			}
		}
	}
}

func TestALineCannotAddToASessionThatHasItsOwnFile(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	r.sync()
	before := r.session(asGPT)
	r.Append(claudeEvents, `{"type":"user.message","data":{"content":"stray"},"agentId":"`+asGPT+`","id":"x","timestamp":"2026-12-31T07:01:00Z"}`+"\n")
	r.sync()
	equal(t, "messages", r.session(asGPT).Messages, before.Messages)
}

func TestACopilotForkWithoutItsParentCountsOnlyItsOwn(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	must(t, os.RemoveAll(filepath.Dir(r.Path(claudeEvents))))
	r.sync()
	fork := r.session(itsFork)
	equal(t, "parent", fork.ForkedFrom, asClaude)
	equal(t, "tokens", fork.Tokens, mockTokens(22, 23, 25, 26, 27, 28, 29, 30))
	equal(t, "first prompt", fork.FirstPrompt, "Try vouchers")
}

func TestARewindOfCopilotLosesNothing(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	r.sync()
	whole := r.content(claudeEvents)
	var left []string
	for line := range strings.Lines(whole[:strings.LastIndex(whole, `{"type":"user.message"`)]) {
		if !strings.HasPrefix(line, `{"type":"model.`) {
			left = append(left, line)
		}
	}
	r.Write(claudeEvents, strings.Join(left, ""),
		`{"type":"session.info","data":{"infoType":"rewind"},"id":"w","timestamp":"2026-12-31T07:00:59Z"}`+"\n",
		`{"type":"user.message","data":{"content":"Again"},"id":"x","timestamp":"2026-12-31T07:01:00Z"}`+"\n",
		`{"type":"abort","data":{},"id":"y","timestamp":"2026-12-31T07:01:01Z"}`+"\n")
	r.sync()
	equal(t, "the last prompts", r.texts(asClaude, session.Prompt)[4:], []string{"Slow down [error:401]", "Again"})
	messages := r.messages(asClaude)
	again := slices.IndexFunc(messages, func(m session.Numbered) bool { return m.Text == "Again" })
	equal(t, "what follows the undone turn", messages[again-1].Text, "Conversation rewound")
	checkCopilotFamily(t, r)
}

func TestCopilotsEditsAreChanges(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	r.sync()
	equal(t, "as Claude", r.changes(asClaude, session.ScopeSession), []string{"modified cart.ts +1 -1", "added rates.ts +1 -0"})
	equal(t, "as GPT", r.changes(asGPT, session.ScopeSession), []string{"renamed b.ts +1 -1", "modified cart.ts +1 -1", "deleted old.ts +0 -1", "added rates.ts +1 -0"})
}

func TestATitleFileNamesItsSession(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	r.sync()
	equal(t, "title", r.session(asClaude).Name, `Rates: a "table" #1`)
	equal(t, "transcripts", r.index.tree.progress(), session.Progress{Done: 3, Total: 3, Complete: true})

	name := ".copilot/session-state/" + asClaude + "/workspace.yaml"
	r.Write(name, "name: VAT\n")
	r.sync()
	equal(t, "after a rename", r.session(asClaude).Name, "VAT")
	must(t, os.Remove(r.Path(name)))
	r.sync()
	s := r.session(asClaude)
	equal(t, "without the file", []any{s.Name, s.SourceMissing}, []any{"VAT", false})
}

func TestNothingIsKeptOfCopilotInAnExcludedFolder(t *testing.T) {
	r := newCopilotRig(t, "recorded")
	_, err := r.store.Keep(t.Context(), store.Retention{Excluded: []string{"/home/dev/src"}, Covering: func(string) string { return "/home/dev/src" }})
	must(t, err)
	r.Write(".copilot/session-state/unprompted/workspace.yaml", "cwd: /home/dev/src/shop\nname: secret\n")
	r.sync()
	for _, id := range []string{asClaude, itsChild, "unprompted"} {
		if s, err := r.store.Record(t.Context(), id); err == nil {
			t.Errorf("%s is stored, as %q", id, s.DisplayTitle())
		}
	}
	stamps, err := r.kept.Stamps()
	must(t, err)
	equal(t, "originals", len(stamps), 0)
}
