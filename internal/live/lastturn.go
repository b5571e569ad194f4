package live

import (
	"context"
	"log/slog"
	"time"

	"whowaits/internal/session"
)

// lastTurn is what the store says of a session's latest turn.
type lastTurn struct {
	summary session.TurnSummary
	started session.Time // of the turn that it sums up
	asked   storedState  // when it was last asked for
	reading bool
}

// storedState differs once more of a session's work has been stored.
type storedState struct{ messages, subagentCommits int }

// addLastTurnLocked gives a finished row the summary of its turn. If that may be out of date,
// it is read in the background, and the row shown again.
func (h *Hub) addLastTurnLocked(e *entry, row *Row) {
	turn, last := &e.record.Turn, &e.lastTurn
	// A source may tell of a turn's end while the transcript still shows the turn before.
	if h.SumUpTurn == nil || row.Status != session.Done || !turn.Running && (turn.Ended <= e.Floor || e.Outcome.MidTurn()) {
		return
	}
	if last.started == turn.Started && last.summary != (session.TurnSummary{}) {
		row.LastTurn = new(last.summary)
	}
	if stored := (storedState{e.record.Messages, e.subagents.commits}); stored != last.asked && e.record.Calls > 0 && !last.reading {
		last.asked, last.reading = stored, true
		go h.sumUp(e)
	}
}

func (h *Hub) sumUp(e *entry) {
	h.summing.Lock()
	defer h.summing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	summary, started, err := h.SumUpTurn(ctx, e.id)
	if err != nil {
		slog.Debug("showing a finished session without its changes", "session", e.id, "error", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	e.lastTurn.summary, e.lastTurn.started, e.lastTurn.reading = summary, started, false
	if !h.closed && h.entries[e.id] == e {
		h.showLocked(e)
		h.publishLocked()
	}
}
