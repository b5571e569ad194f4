package daemon

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func TestEveryCapturedSession(t *testing.T) {
	var expected struct {
		Sessions []struct {
			Agent, Cwd  string
			ID          string `json:"session_id"`
			Branch      string `json:"git_branch"`
			FirstPrompt string `json:"first_prompt"`
			Prompts     []string
			UserTurns   int `json:"user_turns"`
			Calls       int `json:"tool_calls"`
			Errors      int `json:"tool_errors"`
			Tokens      wire.Tokens
			RenamedTo   string `json:"renamed_to"`
			ForkedFrom  string `json:"forked_from"`
			SubagentOf  string `json:"subagent_of"`
		}
	}
	data, err := os.ReadFile(filepath.Join(agenttest.Captures(), "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &expected))
	r := newRig(t)
	r.CopyCaptures("claude", "codex", "gemini", "qwen", "opencode")
	r.start()

	checked, topLevel := 0, []string{}
	for _, want := range expected.Sessions {
		checked++
		if want.SubagentOf == "" {
			topLevel = append(topLevel, want.ID)
		}
		t.Run(want.Agent+"/"+want.ID, func(t *testing.T) {
			path := "/api/agents/" + want.ID
			got := decode[wire.Session](t, r.do("GET", path, ""))
			equal(t, "details",
				[]string{orEmpty(got.Client), orEmpty(got.Directory), orEmpty(got.Branch), orEmpty(got.ForkedFrom), orEmpty(got.ParentID)},
				[]string{want.Agent, want.Cwd, want.Branch, want.ForkedFrom, want.SubagentOf})
			equal(t, "counts", []any{got.Prompts, got.Calls, got.Errors, got.Tokens}, []any{want.UserTurns, want.Calls, want.Errors, want.Tokens})
			if want.RenamedTo != "" {
				equal(t, "title", got.Title, want.RenamedTo)
			}

			prompts, first := []string{}, ""
			for _, m := range slices.Backward(decode[wire.MessagePage](t, r.do("GET", path+"/messages", "")).Messages) {
				if m.Role == "user" {
					first = m.Text
				}
				if m.Kind == "prompt" {
					prompts = slices.Insert(prompts, 0, m.Text)
				}
			}
			equal(t, "prompts", []any{prompts, first}, []any{want.Prompts, want.FirstPrompt})

			calls := decode[wire.CallPage](t, r.do("GET", path+"/calls", "")).Calls
			all := len(calls)
			equal(t, "calls and errors", []int{all, len(slices.DeleteFunc(calls, func(c wire.Call) bool { return c.OK }))}, []int{want.Calls, want.Errors})
			if want.SubagentOf != "" {
				equal(t, "under its parent", ids(decode[wire.SessionPage](t, r.do("GET", "/api/agents?parent="+want.SubagentOf, "")).Sessions), []string{want.ID})
			}
		})
	}
	equal(t, "sessions checked", checked, 59)
	equal(t, "listed", slices.Sorted(slices.Values(ids(r.api().Sessions("limit=500").Sessions))), slices.Sorted(slices.Values(topLevel)))
	equal(t, "imported history is never live", r.live().Sessions, []wire.Live{})
}
