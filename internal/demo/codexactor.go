package demo

import (
	"context"
	"encoding/json"
	"time"

	"whowaits/internal/sys"
)

// codexCast lists the live Codex sessions. The last call of each one's first turn runs for left.
var codexCast = []struct {
	task task
	left time.Duration
}{
	{task{docs, "main", "Rewrite the install page", "guide/install.md", "Rewrote the install page around one command, with a section for each system."}, startTime},
	{task{infra, "cost/spot-runners", "Move the CI runners to spot instances", "ci/runners.tf", "Runners use spot instances, and fall back to on-demand ones."}, 4 * time.Minute},
	{task{mobile, "a11y/large-text", "Keep the order screen readable at the largest text size", "app/OrderScreen.kt", "Rows wrap instead of clipping, up to twice the usual size."}, 6 * time.Minute},
	{task{api, "main", "Profile the orders endpoint", "server/orders.go", "Most of the time went to encoding. The response is streamed now."}, 9 * time.Minute},
}

// codexWorks is the part of a Codex session that is known by its hooks, and has one turn.
func codexWorks(d *disk, hook Hook, t task, now time.Time, left time.Duration) play {
	opening := t.opening(true)
	last := opening.steps[len(opening.steps)-1]
	opening.steps = opening.steps[:len(opening.steps)-1]
	start := now.Add(-opening.duration())
	c := newCodexFile(d, t, start)
	at := writeSteps(c, start, opening)
	c.title(at, t.title)
	id := c.call(at, last)
	return func(ctx context.Context) {
		fire := func(event string) {
			payload, _ := json.Marshal(record{"hook_event_name": event, "session_id": c.id, "cwd": t.directory(), "turn_id": c.turnID})
			hook(ctx, "codex", payload)
		}
		fire("UserPromptSubmit")
		if sys.Sleep(ctx, left) {
			c.result(time.Now(), id, last)
			c.reply(time.Now(), opening.reply)
			fire("Stop")
		}
	}
}
