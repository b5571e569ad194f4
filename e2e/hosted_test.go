//go:build e2e

package e2e

import (
	"slices"
	"testing"
)

// Every agent goes through the same hosted session: a turn with an approval, close, load,
// a second session, and kill -9 of the daemon. Its hooks and its transcript tell of all that too.
func TestEveryHostedAgent(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent agent
		forks bool
	}{{gemini, false}, {qwen, false}, {opencode, true}, {opencode2, true}, {claude, true}, {codex, true}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			s := stay{installed: installForHosting(t, tc.agent)}
			s.d = s.host()
			bystanders := s.residents()
			s.id = s.create()
			s.awaitOnlyRow("idle")

			s.approveCommand()
			s.awaitHooks()
			s.awaitRecord(toolTurn, toolPrompt)
			s.close()
			s.d.awaitOnlyHistory(s.id)
			equal(t, "the live state after close", []string(nil), s.d.liveState(s.project).texts("sessions.#.sessionId"))

			s.d.post("/session/"+s.id+"/load", map[string]any{"cwd": s.project})
			s.awaitOnlyRow("idle")
			s.converse(loadedPrompt)
			s.awaitOnlyRow("done completed")
			both := slices.Concat(toolTurn, plainTurn(loadedPrompt))
			s.awaitRecord(both, toolPrompt, loadedPrompt)

			// The second session keeps the agent's process alive, which must not keep the first.
			other := s.second(tc.forks)
			s.close()
			s.d.awaitAbsence(s.id)
			other.prompt("Think for a long time [hang]")
			other.awaitOnlyRow("working")
			s.checkTimeline("idle", "working", "blocked permission", "working", "done completed", "idle", "gone",
				"idle", "working", "done completed", "idle", "gone")

			s.model.awaitScript("hang")
			s.killDaemon(bystanders)
			// A new daemon says when it has read every file, so no second copy can still be on its way.
			s.d = s.host()
			s.awaitRecord(both, toolPrompt, loadedPrompt)
			s.checkListed(s.id, other.id)
		})
	}
}
