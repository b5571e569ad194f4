package store

import "whowaits/internal/session"

// Commit is what one write changed.
type Commit struct {
	Changes []Change // one for each session
	// Regrouped holds the folders whose groups changed.
	Regrouped []string
	// Observed says that the write only stored what the live view had shown.
	Observed bool
	// Removed holds the listed sessions that the Retention took out, and Readmitted the
	// ids of those that it let back in, whose transcripts must be read again.
	Removed    []Removal
	Readmitted []string
	// Destroyed holds the ids of the sessions that are gone for good, of which no word may stay anywhere.
	Destroyed []string
	// Transcribed holds the ids of those that have gained messages which no original has yet.
	Transcribed []string

	index map[string]int // in Changes, by id
}

// Change is a session as a write left it. One that was removed has only its
// id, and that of the session which it was part of.
type Change struct {
	session.Record
	Was session.Session // zero if it is new
	// Catalog says that its membership or static details changed, which turns
	// and transcript growth alone never do.
	Catalog bool

	rewritten bool // messages that it had were dropped
}

// IsEdit reports whether the session got other labels, was removed, or moved to or from the top level.
func (c Change) IsEdit() bool {
	return c.Was.Labels != c.Labels || c.Was.Listed() && (!c.Listed() || c.Was.Nested != c.Nested)
}

// OnCommit has hear told of every later write, once it is committed and before the
// next begins. hear must not block or use the store. Call OnCommit once, before
// the store is shared.
func (s *Store) OnCommit(hear func(Commit)) { s.writer.committed = hear }

// noteChange adds to the commit that a session went from was to is. The result is
// good until the next call.
func (t *tx) noteChange(was *session.Session, is *session.Record) *Change {
	commit := &t.commit
	at, seen := commit.index[is.ID]
	if !seen {
		if commit.index == nil {
			commit.index = map[string]int{}
		}
		at = len(commit.Changes)
		commit.index[is.ID], commit.Changes = at, append(commit.Changes, Change{Was: *was})
	}
	c := &commit.Changes[at]
	c.Record, c.Catalog = *is, c.rewritten || catalogEntry(&c.Was) != catalogEntry(&is.Session)
	return c
}

// Records returns the sessions as c left them, and whether c changed the catalog.
func (c Commit) Records() (records []session.Record, catalog bool) {
	for i := range c.Changes {
		records, catalog = append(records, c.Changes[i].Record), catalog || c.Changes[i].Catalog
	}
	return records, catalog || len(c.Regrouped) > 0
}

func catalogEntry(s *session.Session) any {
	if !s.Listed() {
		return s.Labels
	}
	return [...]any{s.DisplayTitle(), s.Client, s.Directory, s.ProjectOr(s.Directory), s.Branch, s.ParentID, s.Nested, s.ForkedFrom, s.SourceMissing, s.Labels}
}
