package session

import "testing"

func TestAPlanIsSummarizedByItsFirstLine(t *testing.T) {
	for _, plan := range []string{"# Plan: per-country VAT\n\n## Steps\n1. Add rates", "\r\n## per-country VAT\r\nSteps", "per-country VAT"} {
		call := Message{Tool: "ExitPlanMode", Text: plan, Action: &Action{Kind: ActionPlan, Plan: plan}}
		if got := Summarize(&call); got != "Plan: per-country VAT" {
			t.Errorf("%q is summarized as %q", plan, got)
		}
	}
}
