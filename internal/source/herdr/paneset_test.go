package herdr

import (
	"testing"

	"whowaits/internal/session"
)

func claudeIs(status string, link *AgentSession) []Agent {
	return []Agent{{Pane: "w1:p1", Terminal: "term", Kind: "claude", Status: status, Session: link}}
}

func TestAReadWinsOnlyWhenNoEventExplainsIt(t *testing.T) {
	var b paneSet
	status := func() session.Status { return b.observations()[0].Status }
	b.rebuild(claudeIs("idle", nil))

	b.read(claudeIs("blocked", nil), 100)
	equal(t, "after a read that is ahead", []any{b.overrule(99), status()}, []any{false, session.Idle})
	b.hear(change{"w1:p1", "claude", "working", 150})
	equal(t, "after an event", []any{b.overrule(1000), status()}, []any{false, session.Working})

	b.read(claudeIs("blocked", nil), 200)
	b.hear(change{"w1:p1", "claude", "working", 250}) // a new title repeats the status
	b.read(claudeIs("blocked", nil), 900)
	equal(t, "with no event", []any{b.overrule(200), status(), b.observations()[0].At}, []any{true, session.Blocked, session.Time(200)})
}

func TestTheLinkToAnAgentsOwnSession(t *testing.T) {
	const id = "0b1f6c2e-7a54-4c1d-9e33-5d2f8a90c417"
	for link, want := range map[AgentSession]string{
		{"claude", "id", id}:                                           id,
		{"claude", "id", "ses_4Xy"}:                                    "ses_4Xy",
		{"claude", "path", "/p/" + id + ".jsonl"}:                      id,
		{"claude", "path", "/p/2026-03-01T12-00-00_" + id + ".jsonl"}:  id,
		{"claude", "path", "/p/" + id + "/subagents/agent-a1b2.jsonl"}: "",
		{"claude", "path", "/p/" + id + "_" + id + ".jsonl"}:           "",
		{"claude", "id", "../etc"}:                                     "",
		{"claude", "url", id}:                                          "",
		{"codex", "id", id}:                                            "",
	} {
		var b paneSet
		b.rebuild(claudeIs("idle", &link))
		if o := b.observations()[0]; o.Placeholder != (want == "") || !o.Placeholder && o.SessionID != want {
			t.Errorf("%v gave %q (placeholder: %t), want %q", link, o.SessionID, o.Placeholder, want)
		}
	}
}

func TestALateLinkKeepsTheTurnAndANestedRunDoesNotTakeIt(t *testing.T) {
	var b paneSet
	b.rebuild(claudeIs("idle", nil))
	b.hear(change{"w1:p1", "claude", "working", 100})
	for _, link := range []AgentSession{{"claude", "id", "own"}, {"codex", "id", "nested"}} {
		b.read(claudeIs("working", &link), 200)
		o := b.observations()[0]
		equal(t, "with the link "+link.Value, []any{o.SessionID, o.Placeholder, o.Started}, []any{"own", false, session.Time(100)})
	}
}
