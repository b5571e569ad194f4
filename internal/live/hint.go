package live

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

// longSilence is longer than agents let one command run by default.
const longSilence = 15 * time.Minute

// hint says why e, which is working, may be running away. If it does not, due is when
// silence would give a hint, or zero. A turn of which we read no transcript gives none.
func (e *entry) hint(now session.Time) (hint string, due session.Time) {
	var turns []session.Turn
	if e.record.Turn.Running && e.record.Turn.Heard > e.Closed {
		turns = append(turns, e.record.Turn)
	}
	for _, id := range slices.Sorted(maps.Keys(e.subagents.running)) {
		if turn := e.subagents.running[id]; turn.Heard > e.Closed {
			turns = append(turns, turn)
		}
	}
	if turns == nil {
		return "", 0
	}
	heard := max(e.span.start(now), e.subagents.ended) // a wait for the user is no silence
	for _, turn := range turns {
		if call, stuck := turn.Stuck(); stuck {
			what := session.CallLine(call.Summary, e.place().TopOr(e.directory()))
			return fmt.Sprintf("%s failed %d times in a row", session.Cut(what, session.TitleLength), call.Times), 0
		}
		heard = max(heard, turn.Heard)
	}
	if due = heard.Add(longSilence); now < due {
		return "", due
	}
	return fmt.Sprintf("Nothing recorded for over %.0f minutes", longSilence.Minutes()), 0
}

// hintLocked returns the hint of e, which is working, and arranges to look again when silence would give one.
func (h *Hub) hintLocked(e *entry) string {
	now := session.Now()
	hint, due := e.hint(now)
	if due != 0 && !e.hintAwaited {
		e.hintAwaited = true
		time.AfterFunc(min(due.Sub(now), longSilence), func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			e.hintAwaited = false
			if !h.closed && h.entries[e.id] == e {
				h.showLocked(e)
				h.publishLocked()
			}
		})
	}
	return hint
}
