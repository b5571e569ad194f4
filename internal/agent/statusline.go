package agent

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// LineFlag tells "whowaits hook" that its input is that of a status line.
const LineFlag = "--status-line"

// StatusLine says how an agent gives its state to a command whose output it shows.
type StatusLine struct {
	// Setting names the object in Hooks.File that has the command.
	Setting string
	// Read says what the command's input means. It dates nothing.
	Read func(payload gjson.Result) LineReading
}

// LineReading is what a status line was told.
type LineReading struct {
	SessionID string              `json:"session_id"`
	Context   session.ContextFill `json:"context"`
	Windows   []session.Window    `json:"windows"`
	// Progress rises with each response of the model, and so tells new figures from repeated ones.
	Progress int64 `json:"progress"`
}

// Window returns a usage window whose figures are within bounds.
func Window(percent gjson.Result, minutes int64, resetAt session.Time) session.Window {
	const year = 366 * 24 * 60
	return session.Window{Minutes: int(min(minutes, year)), Percent: min(max(percent.Num, 0), 100), ResetAt: max(resetAt, 0)}
}
