package catalog

import (
	"cmp"
	"slices"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// announce passes a commit on. It runs before the next write begins, so the hub
// never gets an older record after a newer one.
func (c *Catalog) announce(commit store.Commit) {
	c.Committed(commit)
	for _, removed := range commit.Removed {
		c.Hub.Forget(removed.ID)
	}
	if slices.ContainsFunc(commit.Changes, store.Change.IsEdit) {
		c.edits.Add(1)
	}
	moved := map[string]bool{}
	for _, dir := range commit.Regrouped {
		moved[dir] = true
	}
	for i := range commit.Changes {
		if change := &commit.Changes[i]; c.changesLists(&change.Was, &change.Session) {
			moved[change.Was.Directory], moved[change.Directory] = true, true
		}
	}
	if records, catalog := commit.Records(); !commit.Observed && (len(records) > 0 || catalog) {
		c.Hub.Stored(records, catalog)
	}
	for dir := range moved {
		c.Workspaces.Bump(dir)
	}
	c.hearing.Lock()
	defer c.hearing.Unlock()
	for _, hear := range c.hearers {
		hear(commit)
	}
}

// OnCommit has hear told of each later commit, once the hub and the versions have it. It must not block.
func (c *Catalog) OnCommit(hear func(store.Commit)) {
	c.hearing.Lock()
	defer c.hearing.Unlock()
	c.hearers = append(c.hearers, hear)
}

// Learn moves the versions for what another machine has committed.
func (c *Catalog) Learn(news store.News) {
	if news.Removed {
		c.Sweep()
	}
	if news.Edits {
		c.edits.Add(1)
	}
	if !news.Catalog {
		return
	}
	c.Hub.Stored(nil, true)
	for _, w := range c.Workspaces.All() {
		if news.Many || news.Folders[w.Dir] {
			c.Workspaces.Bump(w.Dir)
		}
	}
}

// Edits differs once any session has had its labels changed, or been removed. Unlike new
// activity, that can happen anywhere in a list. It moves before the version does.
func (c *Catalog) Edits() int64 { return c.edits.Load() }

// entry is what a workspace's lists show of a session, less what a turn changes.
type entry struct {
	directory, parent, name string
	sourceType, sourceID    string
	labels                  session.Labels
	nested                  bool
}

func entryOf(s *session.Session) entry {
	labels := s.Labels
	labels.UserName = "" // it counts only if the session then goes by another name
	return entry{s.Directory, s.ParentID, s.GivenName(), s.SourceType, s.SourceID, labels, s.Nested}
}

// changesLists reports whether a session that went from was to is shows otherwise
// in its workspace's lists.
func (c *Catalog) changesLists(was, is *session.Session) bool {
	before, after := entryOf(was), entryOf(is)
	if before == after && was.Listed() == is.Listed() && was.DisplayTitle() == is.DisplayTitle() {
		return false
	}
	if !c.IsLive(is.ID, cmp.Or(is.Directory, was.Directory)) {
		return was.Listed() || is.Listed()
	}
	// A live session is in the lists before anything is stored of it, and its first
	// prompt is part of a turn.
	if before.directory == "" {
		before.directory = after.directory
	}
	return before != after
}

// IsLive reports whether a session is hosted, or held by another process in dir.
func (c *Catalog) IsLive(id, dir string) bool {
	return c.Host.Hosts(id) || slices.ContainsFunc(c.Hub.HeldIn(dir), func(row *live.Row) bool { return row.ID == id })
}
