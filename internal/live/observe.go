package live

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"whowaits/internal/session"
)

// recallTimeout bounds how long a new session waits for what the store knows of it.
const recallTimeout = 2 * time.Second

// Rebuild implements session.Sink.
func (h *Hub) Rebuild(feed string, all []session.Observation) { h.observe(feed, all, rebuilt) }

// Update implements session.Sink.
func (h *Hub) Update(feed string, all []session.Observation) { h.observe(feed, all, observed) }

func (h *Hub) observe(feed string, all []session.Observation, why cause) {
	memories := h.recall(h.claim(all))

	h.mu.Lock()
	defer h.mu.Unlock()
	for e, m := range memories {
		m.restore(e)
	}
	now := session.Now()
	touched := h.replaceLocked(feed, all, why, now)
	touched = append(touched, h.linkLocked()...)
	for _, o := range all {
		e := h.entries[o.SessionID]
		e.claims--
		if len(e.observations) == 0 {
			touched = append(touched, e)
		}
	}
	for _, e := range touched {
		if why == rebuilt {
			e.rebuiltAt = now
		}
		h.refreshLocked(e, why)
		h.Nudge(e.id)
	}
	if h.awaited[feed] {
		delete(h.awaited, feed)
		h.change.header = true
		if len(h.awaited) == 0 {
			close(h.ready)
		}
	}
	h.publishLocked()
}

// replaceLocked makes all the witnesses of a feed, and returns the entries that this touches.
func (h *Hub) replaceLocked(feed string, all []session.Observation, why cause, now session.Time) (touched []*entry) {
	before, after := h.feeds[feed], make(map[string]string, len(all))
	latest := make(map[string]session.Observation, len(all))
	for _, o := range all {
		if o.At > now {
			o.At = 0 // a date from a clock that is ahead says nothing
		}
		if o.Source == session.SourceHerdr {
			o = h.notePaneLocked(observationKey{feed, o.Holder}, o)
		}
		after[o.Holder], latest[o.Holder] = o.SessionID, o
	}
	for holder, id := range before {
		e, key := h.entries[id], observationKey{feed, holder}
		switch {
		case after[holder] == id:
			continue
		case after[holder] == "":
			delete(h.panes, key)
		case e.placeholder && !latest[holder].Placeholder && latest[holder].Client == e.observations[key].Client:
			h.mergePlaceholderLocked(e, h.entries[after[holder]])
		case why == observed:
			e.SeenAt = max(e.SeenAt, e.ResultAt) // the user left it for another, in the same terminal
		}
		if e.observations[key].Ended > e.parting.Ended {
			e.parting = e.observations[key]
		}
		delete(e.observations, key)
		touched = append(touched, e)
	}
	for _, o := range all {
		o = latest[o.Holder]
		e, key := h.entries[o.SessionID], observationKey{feed, o.Holder}
		last := e.observations[key]
		overtaken := o.At != 0 && o.At < last.At && last.At <= now
		if why == rebuilt || !overtaken && !reflect.DeepEqual(last, o) {
			if last.Unseen && !o.Unseen && o.Status == session.Idle {
				e.SeenAt = max(e.SeenAt, e.ResultAt) // the user looked at the pane
			}
			e.observations[key], e.placeholder = o, o.Placeholder
			touched = append(touched, e)
		}
	}
	h.feeds[feed] = after
	return touched
}

// claim makes an entry for each observed session and keeps it from being retired.
// From here on it gets every commit. It returns those that need recalling.
func (h *Hub) claim(all []session.Observation) (strangers []*entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range all {
		e := h.entryLocked(o.SessionID)
		e.claims++
		if !e.recalled {
			strangers = append(strangers, e)
		}
	}
	return strangers
}

// memory is what the store knows of a session.
type memory struct {
	record    session.Record
	subagents []session.Record
	newest    []session.Transition
}

func (h *Hub) recall(strangers []*entry) map[*entry]*memory {
	const subagentLimit = 64
	memories := make(map[*entry]*memory, len(strangers))
	if len(strangers) == 0 {
		return memories
	}
	ctx, cancel := context.WithTimeout(context.Background(), recallTimeout)
	defer cancel()
	for _, e := range strangers {
		m := &memory{}
		var err error
		if m.record, err = h.Store.Record(ctx, e.id); err == nil {
			m.subagents, err = h.Store.Subagents(ctx, e.id, subagentLimit)
		}
		if err == nil && h.Recording {
			m.newest, err = h.Store.Timeline(ctx, session.TimelineFilter{SessionID: e.id, Machine: h.Machine.ID, Limit: 1})
		}
		if err != nil && !errors.Is(err, session.ErrNotFound) {
			slog.Warn("showing a session without its past", "session", e.id, "error", err)
		}
		memories[e] = m
	}
	return memories
}

// restore gives e what it lacks. Whatever arrived during the recall is newer.
func (m *memory) restore(e *entry) {
	if e.recalled {
		return
	}
	e.recalled = true
	if !e.hasRecord {
		e.record = m.record
	}
	if e.Attention == (session.Attention{}) {
		e.Attention, e.endedAt = m.record.Attention, m.record.EndedAt
	}
	for i := range slices.Backward(m.subagents) {
		if _, newer := e.subagents.running[m.subagents[i].ID]; !newer {
			e.subagents.note(&m.subagents[i])
		}
	}
	if len(m.newest) > 0 {
		e.newest = &m.newest[0]
	}
}
