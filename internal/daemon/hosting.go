package daemon

import (
	"context"
	"maps"
	"slices"
	"strings"

	"whowaits/internal/config"
	"whowaits/internal/control/host"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

func folders(h *config.Hosting) []session.Folder {
	all := make([]session.Folder, len(h.Workspaces))
	for i, w := range h.Workspaces {
		all[i] = session.Folder{Dir: w.Path, Trusted: w.Trusted}
	}
	return all
}

// childEnviron leaves out our own settings, which may hold secrets, and the pane
// that we happen to run in, which is not the child's.
func childEnviron(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "WHOWAITS_") || slices.Contains([]string{"TMUX_PANE", "HERDR_PANE_ID"}, name)
	})
}

// leftRunning returns the hosted sessions whose turns the last run left running. The hub's note of
// that lags by a moment, in which a turn may have ended, so one that the store saw end is left out.
func leftRunning(ctx context.Context, hub *live.Hub, history *store.Store) map[string]session.Time {
	running := hub.LeftRunning(host.FeedName)
	maps.DeleteFunc(running, func(id string, _ session.Time) bool {
		record, err := history.Record(ctx, id)
		return err != nil || record.Attention.Floor != 0 && !record.Attention.InTurn
	})
	return running
}

// hostArchive is the history, but for the write that must outlast an outage.
type hostArchive struct {
	*store.Store
	writer durableWriter
}

func (a hostArchive) Transcribe(ctx context.Context, id string, b session.Batch) error {
	return a.writer.Transcribe(ctx, id, b)
}
