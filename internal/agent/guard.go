package agent

import (
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"whowaits/internal/session"
)

var panics = rate.Sometimes{Interval: time.Minute}

// Guard runs parse, which adds one record to b. If that panics, it takes back what was added
// and reports false, so that a fault of ours costs that record alone.
func Guard(b *session.Batch, parse func()) (ok bool) {
	had := len(b.Messages)
	defer func() {
		if cause := recover(); cause != nil {
			b.Messages = b.Messages[:had]
			b.Spills = slices.DeleteFunc(b.Spills, func(s session.Spill) bool { return s.Message >= had })
			panics.Do(func() {
				slog.Error("a parser failed on a record, which is skipped", "agent", b.Details.Client, "panic", cause, "stack", string(debug.Stack()))
			})
		}
	}()
	parse()
	return true
}
