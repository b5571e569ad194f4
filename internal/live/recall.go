package live

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"whowaits/internal/session"
)

// How long a rebuild waits for what the store knows of its sessions: at the start, and later.
const startLimit, reconnectLimit = 2 * time.Second, 100 * time.Millisecond

// past is what the store knows of a session.
type past struct {
	record    session.Record
	subagents []session.Record
	newest    []session.Transition
}

func (h *Hub) readPast(ctx context.Context, id string) (p past) {
	const subagentLimit = 64
	record, err := h.Store.Record(ctx, id)
	p.record = record
	if err == nil {
		p.subagents, err = h.Store.Subagents(ctx, id, subagentLimit)
	}
	if err == nil && h.Recording {
		p.newest, err = h.Store.Timeline(ctx, session.TimelineFilter{SessionID: id, Machine: h.Machine.ID, Limit: 1})
	}
	if err != nil && !errors.Is(err, session.ErrNotFound) && ctx.Err() == nil {
		slog.Warn("showing a session without its past", "session", id, "error", err)
	}
	return p
}

// recallFirst gives their pasts to the sessions of a rebuild, before they are
// shown: their spans and unseen results go on from where the last run left them.
func (h *Hub) recallFirst(feed string, all []session.Observation) {
	h.mu.Lock()
	limit := reconnectLimit
	if h.awaited[feed] {
		limit = startLimit
	}
	var unknown []*entry
	for _, o := range all {
		if e := h.entries[o.SessionID]; e == nil || !e.recalled {
			e = h.entryLocked(o.SessionID)
			e.awaited, unknown = true, append(unknown, e) // from here on it gets every commit
		}
	}
	h.mu.Unlock()
	if len(unknown) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for _, e := range unknown {
		p := h.readPast(ctx, e.id)
		if ctx.Err() != nil { // the rest get theirs later
			return
		}
		h.mu.Lock()
		if !e.recalled && e.Attention == (session.Attention{}) {
			e.Attention, e.endedAt = p.record.Attention, p.record.EndedAt
		}
		e.recall(&p)
		h.mu.Unlock()
	}
}

// recallLaterLocked has a session that is shown already get its past, whenever the store answers.
func (h *Hub) recallLaterLocked(e *entry) {
	e.recalled = true
	go func() {
		p := h.readPast(context.Background(), e.id)
		h.mu.Lock()
		defer h.mu.Unlock()
		if p.record.ID == "" || h.entries[e.id] != e {
			return
		}
		e.recall(&p)
		e.Watermark = max(e.Watermark, p.record.Attention.Watermark)
		if p.record.Attention.Outcome.MidTurn() && e.evidence().replaces(p.record.PID) {
			e.Closed = max(e.Closed, p.record.Attention.Closed) // the transcript still shows the turn that died
		}
		h.refreshLocked(e, caughtUp)
		h.publishLocked()
	}()
}

// recall gives e what it lacks. Whatever has arrived meanwhile is newer.
func (e *entry) recall(p *past) {
	e.recalled = true
	if glimpsed := e.record.Turn; !e.hasRecord || e.record.FirstSeen == 0 && p.record.FirstSeen != 0 {
		e.record = p.record
		if e.glimpsed {
			e.record.Turn = glimpsed
		}
	}
	for i := range slices.Backward(p.subagents) {
		if _, newer := e.subagents.running[p.subagents[i].ID]; !newer {
			e.subagents.note(&p.subagents[i])
		}
	}
	if e.newest != nil {
		e.newest.Title = cmp.Or(e.newest.Title, e.title())
	} else if len(p.newest) > 0 {
		e.newest = &p.newest[0]
	}
}
