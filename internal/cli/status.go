package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/server/wire"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
)

const statusFormat = "{blocked} blocked, {done} finished, {working} working"

// placeholders are what a format may name. All but the last are counts.
var placeholders = []string{"blocked", "done", "working", "idle", "unknown", "snoozed", "total", "longest"}

// braces matches a placeholder, or a brace that is doubled to stand for itself.
var braces = lazyregexp.New(`\{\{|\}\}|\{[^{}]*\}?`)

func (a *app) statusCommand() *cobra.Command {
	var format string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print one line of counts, for a status line or a prompt",
		Long: "Print one line of counts, for a status line or a prompt. With no daemon it prints nothing.\n" +
			"While a machine or the shared database is out of reach, a count reads 2+, or ? for 0.\n\n" +
			"  {blocked} {done} {working} {idle} {unknown}   sessions with that status that are not snoozed\n" +
			"  {snoozed} {total}                             those that are, and all together\n" +
			"  {longest}                                     the longest wait, such as 52m; empty if none is blocked\n" +
			"  {{ }}                                         a brace",
		Example:           "  whowaits status\n  whowaits status --format '{blocked}/{working}'",
		Args:              takes(),
		PersistentPreRunE: withoutSettings,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := fillFormat(format, wire.LiveView{}); err != nil {
				return usageError{cmd, err}
			}
			if timeout <= 0 {
				return usageError{cmd, errors.New("--timeout must be more than 0")}
			}
			view, err := a.liveWithin(cmd.Context(), timeout)
			_, unanswered := errors.AsType[*net.OpError](err)
			switch {
			case errors.Is(err, datadir.ErrNoDaemon):
				return nil
			case unanswered, errors.Is(err, context.DeadlineExceeded):
				return exitCodeError(1) // a message would be in every prompt
			case err != nil:
				return err
			}
			line, err := fillFormat(format, view)
			printf(a.Stdout, "%s\n", line)
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", statusFormat, "the `TEXT` to print, with placeholders")
	cmd.Flags().DurationVar(&timeout, "timeout", 500*time.Millisecond, "print nothing and exit 1 if the daemon takes longer than this `DURATION`")
	return cmd
}

// liveWithin reads the live view, and gives up at the timeout even if a disk hangs.
func (a *app) liveWithin(ctx context.Context, timeout time.Duration) (wire.LiveView, error) {
	type answer struct {
		view wire.LiveView
		err  error
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	got := sys.Guarded(ctx, answer{err: context.DeadlineExceeded}, func() answer {
		if _, err := a.settings.Resolve(a.Getenv); err != nil {
			return answer{err: err}
		}
		c, err := a.connect()
		if err != nil {
			return answer{err: err}
		}
		view, err := c.Live(ctx)
		return answer{view, err}
	})
	return got.view, got.err
}

func fillFormat(format string, view wire.LiveView) (line string, err error) {
	counts := map[string]int{"total": len(view.Sessions)}
	for _, row := range view.Sessions {
		if row.SnoozedUntil != 0 {
			counts["snoozed"]++
		} else {
			counts[row.Status]++
		}
	}
	line = braces.ReplaceAllStringFunc(format, func(found string) string {
		name, closed := strings.CutSuffix(found[1:], "}")
		switch {
		case found == "{{" || found == "}}":
			return found[1:]
		case !closed || !slices.Contains(placeholders, name):
			err = fmt.Errorf("unknown placeholder %q; there are {%s}, and {{ and }} for braces", found, strings.Join(placeholders, "}, {"))
			return ""
		case name == "longest":
			return longestWait(view)
		default:
			return countText(counts[name], isPartial(view.Fleet))
		}
	})
	return line, err
}

// isPartial reports whether some machine's sessions are out of sight.
func isPartial(fleet *wire.Fleet) bool {
	return fleet != nil && (fleet.Outage != "" || slices.ContainsFunc(fleet.Machines, func(m wire.Machine) bool { return !m.Reachable }))
}

// countText writes a count as the dashboard's tab does.
func countText(n int, partial bool) string {
	switch {
	case !partial:
		return strconv.Itoa(n)
	case n == 0:
		return "?"
	default:
		return strconv.Itoa(n) + "+"
	}
}

// longestWait returns it in its largest unit, or "" if no wait has a known length.
func longestWait(view wire.LiveView) string {
	for _, row := range view.Sessions {
		if since := max(row.Since, row.WatchedSince); row.Status == "blocked" && row.SnoozedUntil == 0 && since != 0 {
			largest, _, _ := strings.Cut(duration(moment(view.Now).Sub(moment(since))), " ")
			return largest
		}
	}
	return ""
}
