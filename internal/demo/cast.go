package demo

import (
	"context"
	"slices"
	"time"

	"whowaits/internal/sys"
)

// A play is what an actor does after Start. It returns when its context ends.
type play func(context.Context)

// cast lists the live sessions. Each open writes the first state and returns what
// follows, or nil for a session that stays as it is.
var cast = []struct {
	task task
	open func(*actor) play
}{
	{task{shop, "feature/cart", "Fix VAT rounding", "src/cart/vat.ts", ""}, awaitsPermission},
	{task{billing, "ledger", "Store the usage ledger", "billing/ledger.py", ""}, awaitsAnswer},
	{task{infra, "upgrade", "Upgrade the cluster", "cluster.tf", ""}, hitsAPIError},
	{task{shop, "main", "Update the changelog", "CHANGELOG.md", "The changelog lists everything since the last release."}, sitsIdle},
	{
		task{docs, "main", "Rewrite the install page", "guide/install.md", "Rewrote the install page around one command, with a section for each system."},
		works(2*time.Second, tempo{step: 4 * time.Second, rest: 2 * time.Minute}),
	},
	{
		task{api, "retry", "Retry idempotent requests", "client/client.go", "Idempotent requests are retried three times, with jittered backoff."},
		works(25*time.Second, tempo{step: 7 * time.Second, rest: 6 * time.Second}),
	},
	{
		task{mobile, "sync", "Resolve sync conflicts", "app/Sync.kt", "Conflicting edits merge by field, and the newer one wins a tie."},
		works(9*time.Second, tempo{step: 5 * time.Second, rest: 5 * time.Second, approve: 8 * time.Second}),
	},
	{
		task{billing, "reports", "Speed up the monthly report", "billing/report.py", "One grouped query replaces a query per account."},
		repeats,
	},
}

func awaitsPermission(a *actor) play {
	at := a.begin(a.task.opening(true), 52*time.Minute)
	return a.ask(at, shell("VAT is now rounded once per order. The stored totals need a migration.", "npm run migrate", "Migrated 1,204 orders."),
		"permission prompt", "VAT is rounded once per order, and the stored totals are migrated.")
}

func awaitsAnswer(a *actor) play {
	t := a.task.opening(false)
	t.steps = t.steps[:2]
	return a.ask(a.begin(t, 3*time.Minute), step{
		say: "The schema depends on where the ledger lives.", tool: "AskUserQuestion", output: "The user answered.",
		input: record{"questions": []record{{
			"question": "Which database should hold the ledger?", "header": "Database", "multiSelect": false,
			"options": []record{
				{"label": "SQLite", "description": "One file beside the service"},
				{"label": "Postgres", "description": "The shared server"},
			},
		}}},
	}, "input needed", "The ledger has its schema and a first migration.")
}

func hitsAPIError(a *actor) play {
	t := a.task.opening(false)
	t.steps = append(t.steps[:3], a.task.failedCheck())
	a.begin(t, 0)
	return func(ctx context.Context) {
		if sys.Sleep(ctx, 3*time.Second) {
			a.apiError(time.Now(), 500, "API Error: 500 Internal server error")
			a.report(time.Now(), "idle", "")
		}
	}
}

func sitsIdle(a *actor) play {
	t := a.task.opening(false)
	at := a.begin(t, 20*time.Minute)
	a.reply(at, t.reply)
	a.report(at, "idle", "")
	return nil
}

// repeats is the part of a session that runs a failing check again and again before it passes.
func repeats(a *actor) play {
	t := a.task.opening(false)
	t.steps = append(t.steps[:3], slices.Repeat([]step{a.task.failedCheck()}, 6)...)
	last := a.task.check()
	id := a.call(a.begin(t, 0), last)
	return func(ctx context.Context) {
		if sys.Sleep(ctx, 90*time.Second) {
			a.result(time.Now(), id, last)
			a.finish(t.reply)
			a.carryOn(ctx, tempo{step: 11 * time.Second, rest: 9 * time.Second})
		}
	}
}

// works is the part of a session whose last tool call runs for left, and which
// then takes follow-up prompts.
func works(left time.Duration, pace tempo) func(*actor) play {
	return func(a *actor) play {
		t := a.task.opening(a.seat%2 == 1)
		last := t.steps[len(t.steps)-1]
		t.steps = t.steps[:len(t.steps)-1]
		id := a.call(a.begin(t, 0), last)
		return func(ctx context.Context) {
			if sys.Sleep(ctx, left) {
				a.result(time.Now(), id, last)
				a.finish(t.reply)
				a.carryOn(ctx, pace)
			}
		}
	}
}
