package client

import (
	"context"
	"fmt"
	"net/url"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// Changes returns the files that a session changed or, given the path of one, that file with its diff.
func (c *Client) Changes(ctx context.Context, id string, scope session.Scope, path string) (wire.Changes, error) {
	return get[wire.Changes](ctx, c, sessionPath(id)+"/changes", url.Values{"scope": {string(scope)}, "path": {path}})
}

// Counts says how much has changed, such as "2 files, +10 -3".
func Counts(files, added, removed int) string {
	return fmt.Sprintf("%s, +%d -%d", session.Plural(files, "file"), added, removed)
}

// TurnLine says what a finished turn did. It is empty for nil.
func TurnLine(t *session.TurnSummary) string {
	if t == nil {
		return ""
	}
	var files, tests string
	if t.Files > 0 {
		files = Counts(t.Files, t.Added, t.Removed)
	}
	if t.Tests != "" {
		tests = "tests " + t.Tests
	}
	return JoinKnown(", ", files, tests)
}
