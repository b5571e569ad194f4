package store

import (
	"cmp"
	"time"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

// longestSpan is the longest span that is believed. A longer one comes of a wrong clock.
const longestSpan = 366 * 24 * time.Hour

// countMessages adds to r's figures the messages that follow its stored ones. own
// says which of them count; nil means all.
func (t *tx) countMessages(r *row, stored int, messages []session.Message, own []bool) {
	if len(messages) == 0 {
		return
	}
	p := t.pendingFor(r.ID)
	p.attribution = new(attributionOf(&r.Session))
	add := func(what measure, name string, m *session.Message, f figures) {
		p.added = append(p.added, cell{what, name, quarterOf(cmp.Or(m.At, r.FirstSeen)), f})
	}
	var model, name string // of the last Usage, since the next is mostly the same
	var band int64
	for i := range messages {
		switch m := &messages[i]; {
		case own != nil && !own[i]:
		case m.Kind == session.Usage && m.Tokens != nil:
			if m.Model != model || cost.Band(m.RequestSize) != band {
				model, band = m.Model, cost.Band(m.RequestSize)
				name = tokensName(model, band)
			}
			add(modelTokens, name, m, figures{m.Tokens.Input, m.Tokens.Output, m.Tokens.CacheRead, m.Tokens.CacheWrite, m.CacheWrite1h})
		case m.Kind == session.Call:
			add(toolCalls, session.Cut(m.Tool, session.TitleLength), m, figures{1})
		case m.Kind == session.Result && m.Failed:
			// A failure is dated by its call, so that a day's rate is of that day's calls.
			call, err := t.callOf(r.key, stored, messages[:i], m.CallID)
			t.fail(err)
			call = cmp.Or(call, m)
			add(toolCalls, session.Cut(call.Tool, session.TitleLength), call, figures{0, 1})
		}
	}
}

// countSpan adds to its session's figures the span that e ends.
func (t *tx) countSpan(e *spanEnd) { t.addFigures(e.sessionID, e.scope, t.cellsOf(e, t.machine.ID)) }

// addFigures adds cells to a session's figures, which count for the scope at until it has a row.
func (t *tx) addFigures(id string, at scope, cells totals) {
	s := attribution{place: place{scope: at}, machine: t.machine.ID}
	t.scan(`SELECT machine, client, directory, project, listed FROM sessions WHERE id = ?`, []any{id},
		&s.machine, &s.client, &s.directory, &s.project, &s.listed)
	s.place = placeOf(s.scope, s.project)
	p := t.pendingFor(id)
	p.attribution, p.added = &s, append(p.added, cells...)
}

// spanEnd is what a timeline entry says of the span before it.
type spanEnd struct {
	sessionID string
	scope
	at      session.Time
	status  session.Status
	ms      *int64 // nil if unknown
	reason  session.Reason
	command string
}

// cellsOf spreads a span over its quarters, less the time that its machine slept. It is counted in the one where it ends.
func (t *tx) cellsOf(e *spanEnd, machine string) (s totals) {
	end := quarterOf(e.at)
	switch {
	case e.status != session.Working && e.status != session.Blocked && e.status != session.Unknown:
		return nil
	case e.status == session.Unknown || e.ms == nil || *e.ms > longestSpan.Milliseconds():
		return totals{{timeSpent, "", end, figures{3: 1}}}
	}
	from, to := int64(e.at)-*e.ms, int64(e.at)
	sleeps := t.sleepsIn(machine, period{session.Time(from), e.at})
	for q := quarterOf(session.Time(from)); q <= end; q++ {
		part := period{session.Time(max(from, q*quarterMS)), session.Time(min(to, (q+1)*quarterMS))}
		ms := int64(part.ended-part.began) - part.asleepMS(sleeps)
		if ms == 0 && q < end {
			continue
		}
		if e.status == session.Working {
			s = append(s, cell{timeSpent, "", q, figures{ms}})
			continue
		}
		var waits int64
		if q == end {
			waits = 1
		}
		s = append(s, cell{timeSpent, "", q, figures{0, ms, waits}})
		if e.reason == session.Permission {
			s = append(s, cell{commandWait, e.command, q, figures{ms, waits}})
		}
	}
	return s
}
