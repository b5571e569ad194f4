package control

import (
	"context"

	"whowaits/internal/auth"
	"whowaits/internal/session"
	"whowaits/internal/workspace/gitdiff"
)

const readingGit = "git_changes"

// gitRequest is the argument of readingGit.
type gitRequest struct {
	Directory string        `json:"Directory"`
	Scope     session.Scope `json:"Scope"`
	Path      string        `json:"Path"`
}

// GitChanges reads a session's folder, on the machine that has it. That shows files which no
// transcript has, so it takes an operator.
func (c *Controller) GitChanges(ctx context.Context, by auth.Device, s *session.Session, scope session.Scope, path string) (session.Changes, error) {
	on, directory := s.Machine, s.Directory
	if row := c.Hub.Row(s.ID); row != nil && row.Machine.ID != on.ID { // it has been resumed elsewhere
		on, directory = row.Machine, row.Directory
	}
	other := &on
	if c.Relay == nil || on.ID == c.Hub.Machine.ID {
		other = nil
	}
	return call[session.Changes](ctx, c, by, other, readingGit, s.ID, gitRequest{directory, scope, path})
}

func (c *Controller) gitChanges(ctx context.Context, _ auth.Device, _ string, r gitRequest) (session.Changes, error) {
	return gitdiff.Reader{Environ: c.Starter.Git.Environ, Excludes: c.Excludes}.Read(ctx, r.Directory, r.Scope, r.Path)
}
