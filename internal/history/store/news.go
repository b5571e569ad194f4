package store

import (
	"context"
	"maps"

	"whowaits/internal/session"
)

// maxNews bounds the sessions and folders that News names.
const maxNews = 500

// News sums up some commits for the other daemons on a database.
type News struct {
	Catalog bool `json:"Catalog"` // see Change
	Edits   bool `json:"Edits"`   // see Change.IsEdit
	Removed bool `json:"Removed"` // a session went, with its timeline
	// Sessions have changed, and so have the lists of Folders. Many stands for any of either.
	Sessions map[string]bool `json:"Sessions"`
	Folders  map[string]bool `json:"Folders"`
	Many     bool            `json:"Many"`
}

// AnyNews stands for news that may have been missed.
func AnyNews() News { return News{Catalog: true, Edits: true, Removed: true, Many: true} }

// News returns what the other daemons must know of c.
func (c Commit) News() News {
	n := News{Sessions: map[string]bool{}, Folders: map[string]bool{}}
	for _, dir := range c.Regrouped {
		n.Catalog, n.Folders[dir] = true, true
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		if change.Catalog {
			n.Catalog, n.Folders[change.Was.Directory], n.Folders[change.Directory] = true, true, true
		}
		n.Edits, n.Removed = n.Edits || change.IsEdit(), n.Removed || change.FirstSeen == 0
		if !c.Observed {
			n.Sessions[change.ID] = true
		}
	}
	return n
}

// Empty reports whether n says nothing.
func (n *News) Empty() bool {
	return !n.Catalog && !n.Edits && !n.Removed && !n.Many && len(n.Sessions) == 0
}

// Add merges more into n.
func (n *News) Add(more News) {
	n.Catalog, n.Edits, n.Removed = n.Catalog || more.Catalog, n.Edits || more.Edits, n.Removed || more.Removed
	if n.Sessions == nil {
		n.Sessions, n.Folders = map[string]bool{}, map[string]bool{}
	}
	maps.Copy(n.Sessions, more.Sessions)
	maps.Copy(n.Folders, more.Folders)
	n.Many = n.Many || more.Many || len(n.Sessions)+len(n.Folders) > maxNews
	if n.Many {
		n.Sessions, n.Folders = nil, nil
	}
}

// Revisit tells hear how some sessions are stored now, and which of them the user has
// deleted. It takes the turn to write, so that hear is called in order with the hearer of
// OnCommit, under the same rules.
func (s *Store) Revisit(ctx context.Context, ids []string, hear func(records []session.Record, deleted []string)) error {
	list, args := listOf(ids)
	return s.change(ctx, "read what other machines changed", func(t *tx) error {
		records, err := t.records(`WHERE id IN `+list, args...)
		if err != nil {
			return err
		}
		deleted, err := selectAll[string](t, `SELECT id FROM tombstones WHERE cause = 'deleted' AND id IN `+list, args...)
		if err == nil {
			hear(records, deleted)
		}
		return err
	})
}

// OthersTimeline returns other machines' entries with ids from after+1 to upTo, newest first.
// Ids rise in the order of their commits. Of f it heeds Since and Limit.
func (s *Store) OthersTimeline(ctx context.Context, f session.TimelineFilter, after, upTo int64) ([]session.Transition, error) {
	matching := conditions{}.and(`e.ts >= ? AND e.id > ? AND e.id <= ? AND e.machine <> ?`, f.Since, after, upTo, s.machine.ID)
	return get(ctx, s, "read other machines' timeline", func(t *tx) ([]session.Transition, error) { return t.entries(matching, f.Limit) })
}
