package ingest

import (
	"fmt"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/pi"
	"whowaits/internal/session"
)

func TestARequestThatPiRetriesStaysInItsTurn(t *testing.T) {
	r := newRig(t)
	r.upgrade = func(a *agent.Agent) { *a = pi.New(r.env) }
	const file = ".pi/agent/sessions/shop/p.jsonl"
	r.Write(file, `{"type":"session","id":"p","cwd":"/src/shop","timestamp":"2026-03-01T12:00:00Z"}`+"\n")
	count := 0
	add := func(entries ...string) session.Turn {
		for _, fields := range entries {
			count++
			r.Append(file, fmt.Sprintf(`{"id":"%d","parentId":"%d","timestamp":"2026-03-01T12:00:%02dZ",%s}`+"\n", count, count-1, count, fields))
		}
		r.sync()
		return r.session("p").Turn
	}
	const message = `"type":"message","message":`
	failed := add(message+`{"role":"user","content":"Add the rates"}`,
		message+`{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"write","arguments":{"path":"rates.ts","content":"x\n"}}]}`,
		message+`{"role":"toolResult","toolCallId":"a","toolName":"write","content":"Written"}`,
		message+`{"role":"assistant","stopReason":"error","errorMessage":"Overloaded"}`)
	equal(t, "before the retry", failed.Outcome, session.Failed)
	turn := add(`"type":"context_edit","targetId":"4"`)
	equal(t, "while it waits", []any{turn.Started, turn.Running, turn.Outcome}, []any{failed.Started, true, session.Outcome("")})
	turn = add(message + `{"role":"assistant","stopReason":"stop","content":"Done."}`)
	equal(t, "at its end", []any{turn.Started, turn.Running, turn.Outcome}, []any{failed.Started, false, session.Completed})
	equal(t, "the turn's changes", r.changes("p", session.ScopeTurn), written("rates.ts"))
}
