package ingest

import (
	"errors"
	"log/slog"
)

const (
	// The index waits while the disk has less than indexMargin free, besides what the
	// transcripts that are not read yet will take as originals. Those go on down to leastRoom.
	indexMargin = 8 << 20
	leastRoom   = 512 << 10
)

var errNoRoom = errors.New("the disk has no room for originals")

// checkRoom decides whether this round may add to the index, or only to the originals.
func (ix *Index) checkRoom() error {
	if ix.away { // only what changes now; the rest is where it was
		ix.originalsOnly, ix.tree.queue.lowest = true, urgent
		return nil
	}
	if !ix.originalsOnly && !ix.tree.hasWork() {
		return nil
	}
	const packing = 3 // transcripts pack better than this
	free := ix.free()
	ix.originalsOnly = ix.store.Room() != nil || free < indexMargin+ix.tree.owed/packing
	ix.tree.queue.lowest = later
	if ix.originalsOnly {
		ix.tree.queue.lowest = backlog
	}
	if free < leastRoom && ix.tree.queue.len() > 0 {
		return errNoRoom
	}
	return nil
}

// starve notes whether the last round found no room at all, and says so once.
func (ix *Index) starve(err error) {
	starved := errors.Is(err, errNoRoom)
	if starved && !ix.starved {
		slog.Error("new parts of transcripts cannot be kept until the disk has room", "error", err)
	}
	ix.starved = starved
}
