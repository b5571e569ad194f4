package live

import (
	"maps"

	"whowaits/internal/session"
)

// contextOf returns how full e's context is, in percent, or nil if that is not known. told is its status line's word.
func (e *entry) contextOf(told session.ContextFill) *int {
	if recorded := e.record.Turn.Context; recorded.At > told.At {
		told = recorded
	}
	if !told.Known {
		return nil
	}
	return &told.Percent
}

// SetContexts takes all that status lines say of the contexts of running sessions. The hub keeps the map.
func (h *Hub) SetContexts(all map[string]session.ContextFill) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if maps.Equal(all, h.contexts) || h.closed {
		return
	}
	before := h.contexts
	h.contexts = all
	for id, e := range h.entries {
		if before[id] != all[id] {
			h.showLocked(e)
		}
	}
	h.publishLocked()
}
