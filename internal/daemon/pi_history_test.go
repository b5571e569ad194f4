package daemon

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

const piFolder = ".pi/agent/sessions/--home-dev-src-shop--/"

func piRecording(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "agent", "pi", "testdata", name+".jsonl"))
	must(t, err)
	return string(content)
}

func (r *rig) promptsOf(id string) (prompts []string) {
	for _, m := range r.api().Messages(id).Messages {
		if m.Kind == "prompt" {
			prompts = append(prompts, m.Text)
		}
	}
	return prompts
}

func TestPisCapturedSessions(t *testing.T) {
	var expected struct {
		Sessions []struct {
			Cwd         string
			ID          string `json:"session_id"`
			FirstPrompt string `json:"first_prompt"`
			Prompts     []string
			UserTurns   int `json:"user_turns"`
			Calls       int `json:"tool_calls"`
			Errors      int `json:"tool_errors"`
			Tokens      wire.Tokens
			RenamedTo   string `json:"renamed_to"`
			ForkedFrom  string `json:"forked_from"`
		}
	}
	data, err := os.ReadFile(filepath.Join(agenttest.Captures(), "pi", "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &expected))
	r := newRig(t)
	r.CopyCaptures("pi")
	r.start()
	for _, want := range expected.Sessions {
		got := r.api().Session(want.ID)
		equal(t, want.ID,
			[]any{orEmpty(got.Client), orEmpty(got.Directory), got.Title, orEmpty(got.ForkedFrom), r.promptsOf(want.ID), got.Prompts, got.Calls, got.Errors, got.Tokens},
			[]any{"pi", want.Cwd, cmp.Or(want.RenamedTo, want.FirstPrompt), want.ForkedFrom, want.Prompts, want.UserTurns, want.Calls, want.Errors, want.Tokens})
	}
	equal(t, "expected and listed", []int{len(expected.Sessions), len(r.api().Sessions().Sessions)}, []int{3, 3})
}

func TestAPiForkCountsOnlyItsOwnWithItsParentGone(t *testing.T) {
	r := newRig(t)
	r.Write(piFolder+"clone.jsonl", piRecording(t, "clone"))
	got := r.start().api().Session("01a2cae5-8668-7701-b8da-aca6be95c1eb")
	equal(t, "counts", []any{got.Prompts, got.Calls, got.Tokens}, []any{1, 0, wire.Tokens{Input: 112, Output: 22, CacheRead: 1000}})
}

func TestASessionCountsOnceWhenPiMigratesItsFile(t *testing.T) {
	const id, file = "5f0c7a52-1d0e-4b7b-9c55-0a3a5c1e2b10", piFolder + "old.jsonl"
	r, opened := newRig(t), piRecording(t, "format1-opened")
	r.Write(file, piRecording(t, "format1"))
	r.start().stop()
	r.Write(file, opened)
	r.start()
	equal(t, "prompts", r.promptsOf(id), []string{"Explain the checkout flow", "@/home/dev/src/shop/cart.ts And for gift cards?"})
	equal(t, "output", r.api().Session(id).Tokens.Output, 5+30)
	r.remove(file)
	equal(t, "what is put back", r.putBack(id), map[string]string{file: opened})
}

// Pi appends by path, so it makes a deleted file again without the header that it needs to open it.
func TestAPiTranscriptThatLostItsStartIsNotResumed(t *testing.T) {
	const id, file = "01a2cae5-7e60-7701-b8da-ac9e66beb943", piFolder + "tree.jsonl"
	r, whole := newRig(t), piRecording(t, "tree")
	cut := strings.Index(whole, `{"type":"message","id":"623bd353"`)
	r.Write(file, whole[:cut])
	r.start().stop()
	r.Write(file, whole[cut:])
	r.start()
	equal(t, "prompts", r.api().Session(id).Prompts, 5)
	r.transcriptIs(id, "lost", "has lost its start")
	r.remove(file)
	equal(t, "what is put back", r.putBack(id), map[string]string{file: whole})
}
