package api

import (
	"context"
	"slices"
	"strings"

	"whowaits/internal/live"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const mostSharedFiles = 100

// sharers returns the other live sessions that run in the worktree of s, or have edited a file that s has.
func (a *API) sharers(ctx context.Context, s *session.Session) (sharers []wire.Sharer, err error) {
	// An MCP process serves a session, and does no work of its own.
	others := slices.DeleteFunc(a.Hub.View().Rows, func(r *live.Row) bool {
		return !r.Connected || r.Source == session.SourceMCP || r.Machine.ID != s.Machine.ID || r.ID == s.ID || r.ID == s.ParentID
	})
	if len(others) == 0 {
		return nil, nil
	}
	edited, err := a.Store.SharedEdits(ctx, s, wire.List(others, func(r *live.Row) string { return r.ID }))
	if err != nil {
		return nil, err
	}
	top := s.TopOr(s.Directory)
	for _, r := range others {
		files := edited[r.ID]
		sharer := wire.Sharer{
			ID: r.ID, Title: r.Title, Client: r.Client, SameFolder: top != "" && r.TopOr(r.Directory) == top,
			Files: append([]string{}, files[:min(len(files), mostSharedFiles)]...),
		}
		if sharer.SameFolder || len(sharer.Files) > 0 {
			sharers = append(sharers, sharer)
		}
	}
	slices.SortFunc(sharers, func(a, b wire.Sharer) int { return strings.Compare(a.ID, b.ID) })
	return sharers, nil
}
