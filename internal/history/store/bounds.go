package store

import (
	"strings"

	"whowaits/internal/session"
)

// Lengths, in bytes, that keep each row of an index under PostgreSQL's 2,700. They
// hold on SQLite too, so that both store the same.
const (
	maxID         = 4*session.TitleLength + len("…") // a session with a longer one is not stored
	maxDirectory  = 1000
	maxSourceID   = 768
	maxSourceType = 64
)

// bound cuts what is indexed of s.
func bound(s *session.Session) {
	for _, path := range []*string{&s.Directory, &s.Project, &s.Worktree} {
		*path = cutBytes(*path, maxDirectory)
	}
	for _, id := range []*string{&s.ParentID, &s.JoinedTo, &s.ForkedFrom} {
		*id = cutBytes(*id, maxID)
	}
	s.SourceID = cutBytes(s.SourceID, maxSourceID)
	s.SourceType, s.Client = cutBytes(s.SourceType, maxSourceType), cutBytes(s.Client, maxID)
}

// cutBytes returns s, or its start and "…", in at most n bytes.
func cutBytes(s string, n int) string {
	s = session.Clean(s)
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n-len("…")], "") + "…"
}
