package codex

import (
	"slices"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// By default a terminal's title is "NAME | PROJECT", behind one of these while a turn runs.
var (
	askingTitle  = lazyregexp.New(`^\[ [!.] \] Action Required`)
	workingTitle = lazyregexp.New(`^[\x{2800}-\x{28ff}] `)
)

func titleStatus(title string) session.Status {
	switch {
	case askingTitle.MatchString(title):
		return session.Blocked
	case workingTitle.MatchString(title):
		return session.Working
	default:
		return session.Unknown
	}
}

// titleNames allows for a long name, which ends in "...".
func titleNames(title, name string) bool {
	parts := strings.Split(workingTitle.ReplaceAllString(title, ""), " | ")
	first, _, _ := strings.Cut(name, " | ")
	return name != "" && slices.ContainsFunc(parts[:len(parts)-1], func(part string) bool {
		start, cut := strings.CutSuffix(part, "...")
		return part == first || cut && start != "" && strings.HasPrefix(first, start)
	})
}
