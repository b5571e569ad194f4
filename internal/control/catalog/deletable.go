package catalog

import (
	"context"
	"errors"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
)

// checkDeletable refuses a subagent that wrote to its parent's transcript. The parent's original
// holds that file whole, so the subagent's words would stay there, and in its exports and backups.
func (c *Catalog) checkDeletable(ctx context.Context, id string) error {
	record, err := c.Store.Record(ctx, id)
	if err == nil && record.ParentID != "" && sharesTranscripts(record.Client) {
		_, err = c.Store.Record(ctx, record.ParentID)
		if err == nil {
			return session.Refuse(session.Conflict, "kept_in_parent",
				"this subagent's messages are part of its parent's transcript, and would stay there; delete the session that started it").With("sessionId", id)
		}
	}
	if errors.Is(err, session.ErrNotFound) { // a hosted session may be about to be stored
		return nil
	}
	return err
}

// sharesTranscripts reports whether an agent's subagents write to their parent's transcript.
func sharesTranscripts(client string) bool {
	logs := all.Known().Find(func(a agent.Agent) bool { return a.Name == client }).Logs
	return slices.ContainsFunc(logs, func(l agent.Log) bool {
		if l.NewParser == nil {
			return false
		}
		_, divides := l.NewParser("", "").(agent.Divider)
		return divides
	})
}
