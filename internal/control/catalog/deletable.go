package catalog

import (
	"context"
	"errors"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
)

// checkDeletable refuses a deletion that would leave the session's words behind, or take another's with it.
func (c *Catalog) checkDeletable(ctx context.Context, id string) error {
	record, err := c.Store.Record(ctx, id)
	if err == nil {
		err = c.checkNotInParent(ctx, &record.Session)
	}
	if err == nil {
		err = c.checkNotNeededByForks(ctx, &record.Session)
	}
	if errors.Is(err, session.ErrNotFound) { // a hosted session may be about to be stored
		return nil
	}
	return err
}

// checkNotInParent refuses a subagent that wrote to its parent's transcript. The parent's original
// holds that file whole, so the subagent's words would stay there, and in its exports and backups.
func (c *Catalog) checkNotInParent(ctx context.Context, s *session.Session) error {
	if s.ParentID == "" || !slices.ContainsFunc(logsOf(s.Client), func(l agent.Log) bool { return isPart(l, s.ID) }) {
		return nil
	}
	if _, err := c.Store.Record(ctx, s.ParentID); errors.Is(err, session.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return session.Refuse(session.Conflict, "kept_in_parent",
		"this subagent's messages are part of its parent's transcript, and would stay there; delete the session that started it").With("sessionId", s.ID)
}

// checkNotNeededByForks refuses a session whose transcript only we have, while a fork goes on from that file.
func (c *Catalog) checkNotNeededByForks(ctx context.Context, s *session.Session) error {
	if !s.SourceMissing || !slices.ContainsFunc(logsOf(s.Client), func(l agent.Log) bool { return l.Base != nil }) {
		return nil
	}
	const limit = 500
	forks, err := c.Store.Forks(ctx, s.ID, limit)
	for i := range forks {
		if fork := &forks[i]; fork.Inherited == 0 && fork.Client == s.Client && fork.ParentID != s.ID { // its subagents go with it
			return session.Refuse(session.Conflict, "needed_by_fork",
				"this is the only copy of the earlier turns of its fork %s, which could never be resumed without them; delete that fork first", fork.ID).With("sessionId", s.ID)
		}
	}
	return err
}

func logsOf(client string) []agent.Log {
	return all.Known().Find(func(a agent.Agent) bool { return a.Name == client }).Logs
}

// isPart reports whether the subagent with this id wrote to its parent's transcript in l.
func isPart(l agent.Log, id string) bool {
	if l.NewParser == nil {
		return false
	}
	d, divides := l.NewParser("", "").(agent.Divider)
	return divides && d.IsPart(id)
}
