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
	others := slices.DeleteFunc(a.Hub.View().Rows, func(r *live.Row) bool {
		return !r.MayEdit() || r.Machine.ID != s.Machine.ID || r.ID == s.ID || r.ID == s.ParentID
	})
	if len(others) == 0 {
		return nil, nil
	}
	slices.SortFunc(others, func(a, b *live.Row) int { return strings.Compare(a.ID, b.ID) })
	tops := map[string]string{s.ID: s.TopOr(s.Directory)}
	for _, r := range others {
		tops[r.ID] = r.TopOr(r.Directory)
	}
	shared, err := a.Store.SharedEdits(ctx, tops)
	if err != nil {
		return nil, err
	}
	for _, r := range others {
		sharer := wire.Sharer{ID: r.ID, Title: r.Title, Client: r.Client, SameFolder: tops[r.ID] != "" && tops[r.ID] == tops[s.ID], Files: []string{}}
		for _, file := range shared[s.ID] {
			if slices.Contains(file.EditedBy, r.ID) && len(sharer.Files) < mostSharedFiles {
				sharer.Files = append(sharer.Files, file.Path)
			}
		}
		if sharer.SameFolder || len(sharer.Files) > 0 {
			sharers = append(sharers, sharer)
		}
	}
	return sharers, nil
}
