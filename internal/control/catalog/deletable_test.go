package catalog

import (
	"errors"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestASubagentInItsParentsTranscriptIsDeletedOnlyWithIt(t *testing.T) {
	r := newRig(t)
	for _, s := range []struct{ id, client, parent string }{
		{"top", "copilot", ""}, {"child", "copilot", "top"}, {"grandchild", "copilot", "child"}, {"orphan", "copilot", "unread"},
		{"other", "claude", ""}, {"with a file of its own", "claude", "other"},
	} {
		b := r.say("go", 1)
		b.Details.Client, b.Details.ParentID = s.client, s.parent
		r.index(s.id, b)
	}
	stored := func(id string) bool { _, err := r.Store.Record(t.Context(), id); return err == nil }
	for _, id := range []string{"child", "grandchild"} {
		refusal, _ := errors.AsType[*session.Refusal](r.Delete(t.Context(), id))
		agenttest.Equal(t, id, []bool{refusal != nil && refusal.Code == "kept_in_parent", stored(id)}, []bool{true, true})
	}
	for _, id := range []string{"orphan", "with a file of its own", "top"} {
		must(t, r.Delete(t.Context(), id))
	}
	agenttest.Equal(t, "it outlasts its parent", stored("grandchild"), false)
}

func TestTheOnlyCopyOfAForksEarlierTurnsOutlastsTheFork(t *testing.T) {
	r := newRig(t)
	for _, s := range []struct{ id, client, forkOf, parent string }{
		{"parent", "codex", "", ""}, {"fork", "codex", "parent", ""}, {"subagent", "codex", "parent", "parent"},
		{"still with Codex", "codex", "", ""}, {"its fork", "codex", "still with Codex", ""},
		{"copied", "claude", "", ""}, {"copy", "claude", "copied", ""},
	} {
		b := r.say(s.id, 1)
		b.Details.Client, b.Details.DeclaredFork, b.Details.ParentID = s.client, s.forkOf, s.parent
		r.index(s.id, b)
	}
	must(t, r.Store.ForgetFiles(t.Context(), nil, []string{"parent", "copied"}))
	refusal, _ := errors.AsType[*session.Refusal](r.Delete(t.Context(), "parent"))
	agenttest.Equal(t, "refused", refusal != nil && refusal.Code == "needed_by_fork", true)
	for _, id := range []string{"still with Codex", "copied", "fork", "parent"} {
		must(t, r.Delete(t.Context(), id))
	}
}
