package live

import (
	"context"

	"whowaits/internal/session"
)

// located is the place of a folder. That is zero until Options.Locate has answered.
type located struct {
	directory string
	place     session.Place
}

// of returns the place, if it is that of this folder.
func (l located) of(directory string) session.Place {
	if l.directory != directory {
		return session.Place{}
	}
	return l.place
}

// place returns e's stored place, or else what was found of its folder.
func (e *entry) place() session.Place {
	place := e.record.Place
	if place.Project == "" {
		place = e.located.of(e.directory())
	}
	place.Project = place.ProjectOr(e.directory())
	return place
}

// locateLocked has a session that is shown with no stored place get one, whenever the disk answers.
func (h *Hub) locateLocked(e *entry) {
	directory := e.directory()
	if h.Locate == nil || e.row == nil || e.record.Project != "" || directory == "" || e.located.directory == directory {
		return
	}
	e.located = located{directory: directory}
	since := e.connectedAt
	go func() {
		place := h.Locate(context.Background(), directory, since)
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.entries[e.id] == e && e.located.directory == directory && !h.closed {
			e.located.place = place
			h.showLocked(e)
			h.noteUnsavedLocked(e)
			h.publishLocked()
		}
	}()
}
