package live

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	compareEvery = 2 * time.Second // at most
	namedFiles   = 3               // on a row
)

// MayEdit reports whether r's session is running and can change files, which the row of an MCP process cannot.
func (r *Row) MayEdit() bool { return r.Connected && r.Source != session.SourceMCP }

// compareEdits tells the rows of sessions that share a worktree which files another has edited too, until ctx ends.
func (h *Hub) compareEdits(ctx context.Context) {
	for h.uncompared.Await(ctx, nil) {
		var shared map[string][]session.SharedFile
		var err error
		if tops := h.sharedTops(); len(tops) > 0 {
			shared, err = h.SharedEdits(ctx, tops)
		}
		if err != nil {
			slog.Debug("cannot compare the edits of live sessions; will try again", "error", err)
			h.uncompared.Raise()
		} else {
			h.showShared(shared)
		}
		sys.Sleep(ctx, compareEvery)
	}
}

// sharedTops returns, by id, the top of the worktree of each session that is not alone in it.
func (h *Hub) sharedTops() map[string]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	tops, latest := map[string]string{}, map[string]string{}
	for id, e := range h.entries {
		if e.row == nil || !e.row.MayEdit() {
			continue
		}
		top := e.row.TopOr(e.row.Directory)
		if other, met := latest[top]; met {
			tops[id], tops[other] = top, top
		}
		latest[top] = id
	}
	return tops
}

func (h *Hub) showShared(shared map[string][]session.SharedFile) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, e := range h.entries {
		var paths []string
		for _, file := range shared[id][:min(len(shared[id]), namedFiles)] {
			paths = append(paths, file.Path)
		}
		if !slices.Equal(paths, e.sharedFiles) && !h.closed {
			e.sharedFiles = paths
			h.showLocked(e)
		}
	}
	h.publishLocked()
}
