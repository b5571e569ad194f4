package copilot

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestRecordedEdits(t *testing.T) {
	const shop = "/home/dev/src/shop/"
	cart := session.FileEdit{Path: shop + "cart.ts", Hunks: []session.Hunk{{
		Old: 1, New: 1, Lines: " import x from \"x\";\n \n-export const vat = 0.2;\n+export const vat = rates.DE;\n \texport const y = 1;\n",
	}}}
	rates := session.FileEdit{Path: shop + "rates.ts", Note: session.NoteNew, Hunks: []session.Hunk{{New: 1, Lines: "+export const rates = { DE: 0.19 };\n"}}}
	for id, want := range map[string][]session.FileEdit{
		"44dc9f7b": {rates, cart},
		"37145e31": {
			cart, rates,
			{Path: shop + "old.ts", Note: session.NoteDeleted, Hunks: []session.Hunk{{Old: 1, Lines: "-old\n"}}},
			{Path: shop + "a.ts", Note: session.NoteMovedTo + shop + "b.ts", Hunks: []session.Hunk{{Old: 1, New: 1, Lines: "-a\n+b\n"}}},
		},
	} {
		var got []session.FileEdit
		for _, m := range parseRecording(t, id).Messages {
			if m.Kind == session.Result && m.Action != nil {
				got = append(got, m.Action.Edits...)
			}
		}
		agenttest.Equal(t, id, got, want)
	}
}

func TestADiffOfAFileThatIsNotListedIsNotUsed(t *testing.T) {
	if a := applied("diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,1 +1,1 @@\n-a\n+b\n", gjson.Parse(`[{"path":"/y"}]`), false); a != nil {
		t.Errorf("got %+v", a)
	}
}

func TestCalls(t *testing.T) {
	type meaning struct {
		Kind    session.ActionKind
		Summary string
		Edits   int
		Options []string
		OwnPlan bool
	}
	for _, test := range []struct {
		tool, input string
		want        meaning
	}{
		{"bash", `{"command":"ls","description":"List"}`, meaning{Kind: session.ActionCommand, Summary: "bash: ls"}},
		{"view", `{"path":"/a"}`, meaning{Kind: session.ActionRead, Summary: "view: /a"}},
		{"rg", `{"pattern":"vat"}`, meaning{Kind: session.ActionSearch, Summary: "rg: vat"}},
		{"edit", `{"path":"/a","old_str":"x","new_str":"y"}`, meaning{Kind: session.ActionEdit, Summary: "edit: /a", Edits: 1}},
		{"create", `{"path":"/a","file_text":"x"}`, meaning{Kind: session.ActionEdit, Summary: "create: /a", Edits: 1}},
		{"create", `{"path":"/h/session-state/s/plan.md","file_text":"x"}`, meaning{Kind: session.ActionEdit, Summary: "create: /h/session-state/s/plan.md", Edits: 1, OwnPlan: true}},
		{"apply_patch", "*** Begin Patch\n*** Delete File: a\n*** End Patch", meaning{Kind: session.ActionEdit, Summary: "apply_patch: a", Edits: 1}},
		{"apply_patch", `"*** Begin Patch\n*** Delete File: a\n*** End Patch"`, meaning{Kind: session.ActionEdit, Summary: "apply_patch: a", Edits: 1}},
		{"exit_plan_mode", `{"summary":"# VAT\n\n1. Rates"}`, meaning{Kind: session.ActionPlan, Summary: "Plan: VAT"}},
		{
			"ask_user", `{"message":"Which?","requestedSchema":{"properties":{"db":{"oneOf":[{"const":"pg","title":"Postgres"},{"const":"lite"}]}}}}`,
			meaning{Kind: session.ActionQuestion, Summary: "Which?", Options: []string{"Postgres", "lite"}},
		},
		{"ask_user", `{"message":"Both?","requestedSchema":{"properties":{"a":{"enum":["x"]},"b":{"enum":["y"]}}}}`, meaning{Kind: session.ActionQuestion, Summary: "Both?"}},
	} {
		m := callOf("id", test.tool, test.input)
		agenttest.Equal(t, test.input, meaning{m.Action.Kind, session.Summarize(&m), len(m.Action.Edits), m.Options, m.Action.OwnPlan}, test.want)
	}
}
