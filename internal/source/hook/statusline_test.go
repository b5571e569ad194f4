package hook

import (
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestRepeatedFiguresOfAStatusLineAreNoNewer(t *testing.T) {
	short, long := session.Window{Minutes: 300, Percent: 100}, session.Window{Minutes: 10080, Percent: 31}
	var f lineFile
	for i, step := range []struct {
		what     string
		progress int64
		windows  []session.Window
		want     session.Time
	}{
		{"the first", 5, []session.Window{short, long}, 1},
		{"a redrawing", 5, []session.Window{short, long}, 1},
		{"a window has reset", 5, []session.Window{long}, 1},
		{"a cleared conversation", 0, []session.Window{long}, 1},
		{"a response", 2, []session.Window{long}, 5},
		{"a refusal", 2, []session.Window{short, long}, 6},
		{"a response with no windows", 3, nil, 6},
	} {
		f.take(agent.LineReading{SessionID: "s", Progress: step.progress, Windows: step.windows}, session.Time(i+1))
		agenttest.Equal(t, step.what, f.WindowsAt, step.want)
	}
}
