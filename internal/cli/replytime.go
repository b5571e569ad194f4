package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const replyTimes = "reset (of the limit that it hit), 15:00, 90m or 'YYYY-MM-DD 15:00'"

// replyTime returns the epoch seconds that --not-before names for a session.
func replyTime(cmd *cobra.Command, c *client.Client, id, text string) (float64, error) {
	if text != "reset" {
		at, ok := parseReplyTime(text, time.Now())
		if !ok && !at.IsZero() {
			return 0, usageError{cmd, fmt.Errorf("--not-before is %q, which has passed", text)}
		} else if !ok {
			return 0, usageError{cmd, fmt.Errorf("--not-before is %q; give a time to come, as %s", text, replyTimes)}
		}
		return session.TimeOf(at).Seconds(), nil
	}
	view, err := c.Live(cmd.Context())
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(view.Sessions, func(row wire.Live) bool { return row.ID == id && row.ResetAt != 0 })
	if i < 0 {
		return 0, errors.New("the session has not stopped at a limit whose reset is known; give --not-before a time")
	}
	return view.Sessions[i].ResetAt, nil
}

// parseReplyTime reads a delay, a date with a time, or the next moment at which the clock shows a time.
// It is ok if that has not passed, and zero if text is none of these.
func parseReplyTime(text string, now time.Time) (at time.Time, ok bool) {
	if delay, err := time.ParseDuration(text); err == nil {
		return now.Add(delay), delay >= 0
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		for day := now.Day(); !at.After(now); day++ {
			at = time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, now.Location())
		}
		return at, true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, at.After(now)
		}
	}
	return at, false
}
