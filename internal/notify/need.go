package notify

import (
	"slices"
	"strings"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// What a session can need of the user.
const (
	needsAnswer = "answer"
	needsLook   = "look"  // at a result
	needsCheck  = "check" // on a turn that may be running away
	// needsClosing is a menu that the user opened, which is never sent.
	needsClosing = "closing"
)

// slack is how far apart two sources may date the same ask.
const slack = time.Second

// needOf returns what a row, which may be nil, needs. It is empty for nothing.
func needOf(row *live.Row) string {
	switch {
	case row == nil, row.SnoozedUntil != 0:
		return ""
	case row.Status == session.Done:
		return needsLook
	case row.Hint != "":
		return needsCheck
	case row.Status != session.Blocked:
		return ""
	case row.Reason == session.Dialog && row.Source != session.SourceHerdr: // Herdr calls every prompt a dialog
		return needsClosing
	default:
		return needsAnswer
	}
}

// mark is a session's need as it stood at one moment. An ask's id changes as better
// sources report it, so a new ask is recognised by its date; a known id only shows that it is not new.
type mark store.NotifyMark

func markOf(row *live.Row, now session.Time) *mark {
	m := &mark{SessionID: row.ID, Need: needOf(row), At: now, Asks: askIDs(row)}
	if len(row.Asks) > 0 {
		m.Source, m.Wording = row.Source, wordingOf(&row.Asks[0])
	}
	return m
}

// wordingOf is the same however a terminal wraps an ask.
func wordingOf(ask *session.Ask) string {
	return digest(strings.Join(strings.Fields(ask.Summary), ""))
}

func askIDs(row *live.Row) (ids []string) {
	for i := range row.Asks {
		ids = append(ids, row.Asks[i].ID)
	}
	if ids == nil && row.Ask != nil {
		ids = append(ids, row.Ask.ID)
	}
	return ids
}

// open reports whether row still has the need that m marks.
func (m *mark) open(row *live.Row) bool {
	if needOf(row) != m.Need {
		return false
	}
	return slices.ContainsFunc(askIDs(row), m.knows) || row.Since <= m.At.Add(slack) && m.newAsk(row) == nil
}

// newAsk returns the first ask that the same source has raised since m, or nil.
func (m *mark) newAsk(row *live.Row) *session.Ask {
	if len(row.Asks) == 1 && wordingOf(&row.Asks[0]) == m.Wording {
		return nil // one that is read off a screen gets a new id and date when the pane is resized
	}
	for i := range row.Asks {
		if ask := &row.Asks[i]; row.Source == m.Source && ask.At > m.At.Add(slack) && !m.knows(ask.ID) {
			return ask
		}
	}
	return nil
}

func (m *mark) knows(askID string) bool { return askID != "" && slices.Contains(m.Asks, askID) }
