package daemon

import (
	"context"
	"slices"
	"strings"

	"whowaits/internal/config"
	"whowaits/internal/history/store"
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

// hostArchive is the history, but for the write that must outlast an outage.
type hostArchive struct {
	*store.Store
	writer durableWriter
}

func (a hostArchive) Transcribe(ctx context.Context, id string, b session.Batch) error {
	return a.writer.Transcribe(ctx, id, b)
}
