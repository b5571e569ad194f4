package demo

import (
	"context"
	"slices"
	"time"

	"whowaits/internal/sys"
)

// A play is what an actor does after Start. It returns when its context ends.
type play func(context.Context)

// cast lists the live Claude Code sessions. Each open writes the first state and returns what
// follows, or nil for a session that stays as it is.
var cast = []struct {
	task task
	open func(*actor) play
}{
	{task{shop, "feature/cart", "Fix VAT rounding", "src/cart/vat.ts", ""}, awaitsPermission},
	{task{billing, "ledger", "Store the usage ledger", "billing/ledger.py", ""}, awaitsAnswer},
	{task{api, "auth/short-lived-tokens", "Replace the long-lived API keys with short-lived tokens, without breaking the clients that are already out there", "server/auth.go", ""}, awaitsApproval},
	{task{infra, "eu-region", "Add a second region", "regions.tf", ""}, awaitsEdit},
	{task{mobile, "release/4.2", "Prepare the 4.2 release", "app/Release.kt", ""}, awaitsAnswers},

	{task{infra, "upgrade", "Upgrade the cluster", "cluster.tf", ""}, hitsAPIError},
	{task{api, "webhooks", "Sign outgoing webhooks", "server/webhook.go", ""}, hitsUsageLimit},
	{
		task{shop, "feature/guest-checkout", "Let guests check out without an account, and offer to make one on the confirmation page", "src/checkout/guest.ts", "Guests can check out with only an email address."},
		finishes(34*time.Minute, "Orders that a guest placed earlier are not linked to the new account. Should I link them by email address, or leave them apart?"),
	},
	{
		task{docs, "faq", "Explain how refunds work", "guide/refunds.md", "The new page covers full refunds, partial ones, and how long each takes."},
		finishes(12*time.Minute, "The FAQ still gives the old 30-day limit. Shall I update it too?"),
	},
	{
		task{billing, "fix/leap-year", "Fix yearly plans that renew on 29 February", "billing/renewal.py", "A plan that began on a leap day now renews on 28 February."},
		finishes(6*time.Minute, "No stored invoice was affected, so this is ready to merge."),
	},

	{
		task{api, "retry", "Retry idempotent requests", "client/client.go", "Idempotent requests are retried three times, with jittered backoff."},
		works(25*time.Second, tempo{step: 7 * time.Second, rest: 6 * time.Second}),
	},
	{
		task{mobile, "sync", "Resolve sync conflicts", "app/Sync.kt", "Conflicting edits merge by field, and the newer one wins a tie."},
		works(45*time.Second, tempo{step: 5 * time.Second, rest: 5 * time.Second, approve: 8 * time.Second}),
	},
	{task{billing, "reports", "Speed up the monthly report", "billing/report.py", "One grouped query replaces a query per account."}, repeats},
	{task{shop, "chore/strict-types", "Turn on strict null checks across the storefront and fix what they find", "src/cart/line.ts", "Strict null checks are on, and the 41 errors that they found are fixed."}, followsList},

	{task{shop, "main", "Update the changelog", "CHANGELOG.md", "The changelog lists everything since the last release."}, sitsIdle},
	{task{docs, "i18n/de", "Translate the café example into German", "guide/de/example.md", "The example is translated, with prices in euros."}, sitsIdle},
}

// startTime is how long a turn that is to end unseen still runs: the daemon must see it running first.
const startTime = 3 * time.Second

func awaitsPermission(a *actor) play {
	at := a.begin(a.task.opening(true), 52*time.Minute)
	return a.ask(at, shell("VAT is now rounded once per order. The stored totals need a migration.", "npm run migrate", "Migrated 1,204 orders."),
		"permission prompt", "VAT is rounded once per order, and the stored totals are migrated.")
}

func awaitsAnswer(a *actor) play {
	t := a.task.opening(false)
	t.steps = t.steps[:2]
	return a.ask(a.begin(t, 3*time.Minute), questions("The schema depends on where the ledger lives.",
		question("Database", "Which database should hold the ledger?", false, "SQLite", "One file beside the service", "Postgres", "The shared server"),
	), "input needed", "The ledger has its schema and a first migration.")
}

const tokenPlan = `# Short-lived tokens

Keys never expire today, and 212 clients hold one. Both kinds must work for a release.

## Steps

1. Add ` + "`POST /tokens`" + `, which swaps a key for a token that lasts 15 minutes.
2. Accept either in ` + "`server/auth.go`" + `, and log which one was used.
3. Make the client fetch a token, and renew it a minute early.
4. Answer a bare key with a ` + "`Deprecation`" + ` header.

## Risks

| Risk | Answer |
|---|---|
| A client's clock is wrong | Send a lifetime, not a time |
| The signing key leaks | Keep two, and rotate them weekly |

Refusing bare keys is **not** part of this change.`

func awaitsApproval(a *actor) play {
	t := a.task.opening(false)
	t.steps = a.task.survey()
	return a.ask(a.begin(t, 17*time.Minute),
		step{say: "I have read enough to propose a plan.", tool: "ExitPlanMode", input: record{"plan": tokenPlan}, output: "The user approved the plan."},
		"permission prompt", "Tokens work beside keys, and the client renews its own. Shall I draft the notice to the key holders?")
}

func awaitsEdit(a *actor) play {
	t := a.task.opening(false)
	t.steps = t.steps[:2]
	return a.ask(a.begin(t, 8*time.Minute), a.task.edit("The service needs a region, and a third replica to span it."),
		"permission prompt", "The service runs in both regions.")
}

func awaitsAnswers(a *actor) play {
	return a.ask(a.begin(a.task.opening(false), 40*time.Second), questions("The build is ready. Two things are yours to decide.",
		question("Rollout", "How fast should 4.2 roll out?", false,
			"Staged", "10% today, and everyone in a week", "At once", "Everyone today", "Testers only", "Hold it on the beta track"),
		question("Stores", "Which stores should get it?", true,
			"Google Play", "Reviewed within a day", "F-Droid", "Built from the tag", "Our own site", "A signed APK"),
	), "input needed", "4.2 is tagged and submitted.")
}

// endsSoon is the part of a session whose turn t ended ago, as end writes it, and has not been seen.
func endsSoon(a *actor, t turn, ago time.Duration, end func(at time.Time)) play {
	at := a.begin(t, ago)
	return func(ctx context.Context) {
		if sys.Sleep(ctx, startTime) {
			end(at)
			a.report(at, "idle", "")
		}
	}
}

func hitsAPIError(a *actor) play {
	t := a.task.opening(false)
	t.steps = append(t.steps[:3], a.task.failedCheck())
	return endsSoon(a, t, 2*time.Minute, func(at time.Time) { a.apiError(at, 500, "API Error: 500 Internal server error") })
}

func hitsUsageLimit(a *actor) play {
	t := a.task.opening(false)
	t.steps = append(a.task.survey(), t.steps[2])
	reset := a.started.Add(3 * time.Hour).Truncate(time.Hour)
	return endsSoon(a, t, 21*time.Minute, func(at time.Time) {
		a.apiError(at, 429, "You've hit your limit · resets "+reset.UTC().Format("3pm")+" (UTC)")
	})
}

// finishes is the part of a session whose long reply ends with closing.
func finishes(ago time.Duration, closing string) func(*actor) play {
	return func(a *actor) play {
		t := a.task.opening(true)
		t.steps = slices.Concat([]step{a.task.todo(0)}, a.task.survey(), t.steps[2:], []step{a.task.todo(todoItems)})
		return endsSoon(a, t, ago, func(at time.Time) { a.reply(at, t.reply+"\n\n"+closing) })
	}
}

// followsList is the part of a session that is half way through its to-do list.
func followsList(a *actor) play {
	t := a.task.opening(false)
	t.steps = slices.Concat([]step{a.task.todo(0)}, a.task.survey(), []step{a.task.todo(1)}, t.steps[2:3], []step{a.task.todo(2)})
	last := a.task.check()
	id := a.call(a.begin(t, 0), last)
	return func(ctx context.Context) {
		if sys.Sleep(ctx, 5*time.Minute) {
			a.result(time.Now(), id, last)
			done := a.task.todo(todoItems)
			a.result(time.Now(), a.call(time.Now(), done), done)
			a.finish(t.reply)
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
