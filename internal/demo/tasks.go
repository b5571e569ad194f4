package demo

import "path"

// A project is a made-up repository, with what its tools print.
type project struct {
	name    string
	check   string
	passing string
	failing string
}

// A task is what one session is about.
type task struct {
	project *project
	branch  string
	title   string
	file    string
	result  string
}

func (t task) directory() string { return "/demo/" + t.project.name }
func (t task) path() string      { return path.Join(t.directory(), t.file) }

var (
	shop = &project{
		name: "shop", check: "npm test",
		passing: "Test Files  14 passed (14)\n     Tests  212 passed (212)",
		failing: "FAIL  src/cart/total.test.ts\nAssertionError: expected 1999 to be 2000\n     Tests  1 failed | 211 passed (212)",
	}
	api = &project{
		name: "api", check: "go test ./...",
		passing: "ok  \tapi/client\t0.412s\nok  \tapi/server\t1.087s",
		failing: "--- FAIL: TestDo (0.02s)\n    client_test.go:58: got status 500, want 200\nFAIL\tapi/client\t0.431s",
	}
	billing = &project{
		name: "billing", check: "pytest -q",
		passing: "96 passed in 3.41s",
		failing: "FAILED tests/test_invoice.py::test_total - assert 41.99 == 42.00\n1 failed, 95 passed in 3.52s",
	}
	docs = &project{
		name: "docs", check: "make test",
		passing: "318 links checked, 0 broken",
		failing: "guide/index.md:41: broken link to setup.md\n318 links checked, 1 broken",
	}
	infra = &project{
		name: "infra", check: "make test",
		passing: "Success! The configuration is valid.",
		failing: "Error: Reference to undeclared input variable \"region\"",
	}
	mobile = &project{
		name: "mobile", check: "./gradlew test",
		passing: "BUILD SUCCESSFUL in 48s",
		failing: "StateTest > survivesRotation FAILED\nBUILD FAILED in 51s",
	}
)

// pastTasks are the finished sessions, newest first.
var pastTasks = []task{
	{api, "rate-limit", "Limit requests per API key", "server/limit.go", "Each key now gets a token bucket, and a refusal carries `Retry-After`."},
	{shop, "feature/coupons", "Stop coupons from stacking", "src/cart/coupon.ts", "Only the best coupon applies now, and the cart says which one won."},
	{billing, "main", "Prorate mid-month upgrades", "billing/proration.py", "Upgrades are charged by the day, counted in the account's own time zone."},
	{docs, "main", "Document the webhook signature", "guide/webhooks.md", "The page shows how to verify a signature, with one worked example."},
	{infra, "backups", "Keep database backups for 35 days", "database.tf", "Retention is 35 days, and snapshots are copied to a second region."},
	{mobile, "fix/login", "Fix the login loop after a password reset", "app/Login.kt", "A stale refresh token caused the loop. A reset clears it now."},
	{api, "main", "Find the goroutine leak in the poller", "server/poller.go", "The ticker outlived its context. The poller now stops with the server."},
	{shop, "feature/search", "Debounce the search box", "src/search/box.tsx", "Typing waits 250 ms, and a late answer can no longer replace a newer one."},
	{billing, "dunning", "Retry failed card payments", "billing/dunning.py", "A failed payment is retried after 1, 3 and 7 days."},
	{shop, "main", "Lazy-load product images", "src/product/gallery.tsx", "Images below the fold load on scroll, which halves the first download."},
	{api, "pagination", "Move the orders list to cursors", "server/orders.go", "Pages follow `(created, id)`, so a new order no longer repeats a row."},
	{infra, "main", "Alert on a full disk", "alerts.tf", "An alert fires when a disk would fill within six hours."},
	{mobile, "dark-mode", "Add a dark theme", "app/Theme.kt", "The app follows the system theme, and all text keeps its contrast."},
	{docs, "quickstart", "Shorten the quick start", "guide/start.md", "The quick start is five commands and fits on one screen."},
	{billing, "main", "Explain the duplicate invoice", "billing/jobs.py", "Two workers took the same job. A unique key on the period prevents it."},
	{shop, "a11y", "Make checkout usable by keyboard", "src/checkout/form.tsx", "Focus follows the form's order and moves to the first error."},
	{api, "main", "Add request ids to the logs", "server/log.go", "Every line carries the request id, which is also sent back in a header."},
	{infra, "ci-cache", "Cache modules in CI", "ci/pipeline.tf", "Modules are cached by the lock file's hash."},
	{mobile, "offline", "Queue edits while offline", "app/Outbox.kt", "Edits wait in an outbox and are sent in order on reconnect."},
	{shop, "main", "Fix the flaky cart test", "src/cart/cart.test.ts", "The test raced a timer. It uses a fake clock now."},
	{billing, "currency", "Support currencies without cents", "billing/money.py", "Amounts use each currency's own exponent, so ¥ has no decimals."},
	{api, "timeouts", "Set timeouts on outgoing calls", "client/transport.go", "Every outgoing call has a deadline taken from its request."},
	{docs, "main", "Write the upgrade notes", "guide/upgrade.md", "The notes list three breaking changes, each with its fix."},
	{infra, "main", "Renew certificates automatically", "certs.tf", "Certificates renew 30 days early, and a failure raises an alert."},
	{shop, "feature/wishlist", "Add a wish list", "src/wishlist/store.ts", "The list is kept locally and merges into the account at sign-in."},
	{mobile, "main", "Speed up the cold start", "app/Startup.kt", "Analytics and the image cache now start after the first frame."},
	{api, "openapi", "Generate the OpenAPI document", "server/spec.go", "The document is built from the handlers, and a test keeps it current."},
	{billing, "main", "Export invoices as CSV", "billing/export.py", "The export streams its rows, so its memory use stays flat."},
	{shop, "main", "Show delivery dates in the cart", "src/cart/delivery.ts", "Each line shows a date that skips weekends and holidays."},
	{docs, "search", "Add redirects for the moved pages", "redirects.md", "All 23 moved pages redirect to their new addresses."},
	{infra, "staging", "Scale staging down at night", "staging.tf", "Staging runs one replica outside working hours."},
	{api, "main", "Drain connections on shutdown", "server/serve.go", "Open requests get 20 seconds to finish before the process exits."},
	{mobile, "push", "Open the right screen from a notification", "app/Links.kt", "A notification opens its order, and Back leads to the list."},
	{billing, "refunds", "Allow partial refunds", "billing/refund.py", "Refunds can be partial and never add up to more than was paid."},
	{shop, "main", "Trim the JavaScript bundle", "vite.config.ts", "The date library is gone and the editor loads on demand."},
	{api, "health", "Split liveness from readiness", "server/health.go", "Readiness checks the database; liveness checks nothing but the process."},
	{docs, "main", "Write a glossary", "guide/glossary.md", "The glossary defines 18 terms, each linked from its first use."},
	{infra, "main", "Move the state to remote storage", "backend.tf", "The state is remote, versioned and locked during a run."},
}
