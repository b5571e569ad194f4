package host

import (
	"cmp"
	"context"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/workspace"
)

// An agent may go on replaying after it has answered a load, as Gemini does. A replay
// counts as over after a quiet spell, or after maxSpells that were not.
const (
	quietSpell = 100 * time.Millisecond
	maxSpells  = 50
)

// Restore attaches to a session, and first makes it live if it is only stored.
// Without history, an agent that can is spared its replay.
func (h *Host) Restore(ctx context.Context, id string, r Request, history bool) (Attachment, error) {
	joined, o, err := h.joinOrAdmit(ctx, r, func() (claim, error) { return h.storedLocked(id, r.Workspace) })
	if o == nil {
		return joined, err
	}
	defer o.finish()
	record, err := h.restorable(o.ctx, id, r.Workspace)
	if err != nil {
		return Attachment{}, cmp.Or(context.Cause(o.ctx), err)
	}
	agent, err := h.agentOf(&record, r.Agent)
	if err == nil && agent.acp.LoadDelay != nil {
		sys.Sleep(o.ctx, agent.acp.LoadDelay(record.CreatedAt(), h.Now())) // acquireChild sees if that was cut short
	}
	if err == nil {
		err = o.acquireChild(agent)
	}
	if err == nil {
		// A terminal may have taken the session while the agent started.
		record, err = h.restorable(o.ctx, id, r.Workspace)
	}
	if err == nil {
		err = o.restore(id, history)
	}
	if err == nil {
		err = o.configure(r)
	}
	if err != nil {
		return Attachment{}, cmp.Or(context.Cause(o.ctx), err)
	}
	o.session.createdAt = cmp.Or(record.CreatedAt(), o.session.createdAt)
	return o.register(session.Hosting{}, func(s *hosted) {
		// It may have been renamed while the agent was at work.
		if !s.namedByUser {
			s.name, s.namedByUser = record.GivenName(), record.UserName != ""
		}
		s.sourceType, s.sourceID = record.SourceType, record.SourceID
	})
}

func (h *Host) storedLocked(id string, ws *workspace.Workspace) (claim, error) {
	switch s := h.findLocked(id); {
	case h.retiring[id] > 0:
		return claim{}, beingArchived(id)
	case s != nil && s.closing:
		return claim{wait: s.gone}, nil
	case s != nil && s.id != id:
		return claim{}, movedTo(id, s)
	case s != nil && s.ws.Dir != ws.Dir:
		return claim{}, elsewhere(id, s.ws.Dir)
	case s != nil:
		return claim{live: s}, nil
	case h.takenLocked(id):
		return claim{}, session.Refuse(session.Conflict, "restore_in_progress", "the session is being restored").With("sessionId", id).Retry(retryLater)
	case h.leaving[id] != nil:
		return claim{wait: h.leaving[id].released}, nil
	default:
		return claim{restoring: id}, nil
	}
}

func (h *Host) restoringLocked(id string) *opening {
	for o := range h.openings {
		if o.restoring == id && id != "" {
			return o
		}
	}
	return nil
}

func (h *Host) restorable(ctx context.Context, id string, ws *workspace.Workspace) (session.Record, error) {
	record, err := h.record(ctx, id)
	switch {
	case err != nil:
	case h.Machine != "" && record.Machine.ID != h.Machine:
		err = session.OnOtherMachine(id, record.Machine)
	case workspace.Canonical(record.Directory) != ws.Dir:
		err = elsewhere(id, record.Directory)
	case record.Archived:
		err = session.Refuse(session.Conflict, "session_archived", "the session is archived; unarchive it first").With("sessionId", id)
	case record.ParentID != "":
		err = session.Refuse(session.Invalid, "invalid_session_id", "a subagent cannot be continued; continue its parent, %s", record.ParentID)
	default:
		err = h.checkFree(ctx, &record)
	}
	if err == nil && h.Resumable != nil {
		err = h.Resumable(ctx, id)
	}
	return record, err
}

// agentOf returns the agent that was asked for, or else the one that last hosted the
// session if that is still defined, or else the one that ran it in a terminal.
func (h *Host) agentOf(record *session.Record, asked string) (Agent, error) {
	if asked != "" {
		return h.choose(asked)
	}
	for _, name := range []string{record.HostedBy, record.Client} {
		if h.Settings.Agents[name] != nil || slices.Contains(h.Presets.Names(), name) {
			return h.choose(name)
		}
	}
	return Agent{}, session.Refuse(session.Invalid, "unknown_agent", "the session is one of %q, which whowaits cannot start; add it with --define-agent",
		cmp.Or(record.HostedBy, record.Client))
}

func (o *opening) restore(id string, history bool) error {
	h, can := o.host, o.child.can
	if !can.load && !can.resume {
		return session.Refuse(session.Invalid, "restore_unsupported", "%s cannot continue a stored session", o.child.agent)
	}
	replays := can.load && (history || !can.resume)
	h.mu.Lock()
	o.session = o.bindLocked(id)
	o.session.history.partial = !replays
	h.mu.Unlock()
	if !replays {
		return o.request("session/resume", id, "session_restore_timeout", "restore the session")
	}
	err := o.request("session/load", id, "session_restore_timeout", "restore the session")
	for seen, spells := int64(-1), 0; err == nil && spells < maxSpells; spells++ {
		h.mu.Lock()
		newest := o.session.ring.lastID
		h.mu.Unlock()
		if newest == seen {
			break
		}
		seen = newest
		sys.Sleep(o.ctx, quietSpell)
		err = context.Cause(o.ctx)
	}
	return err
}

func beingArchived(id string) error {
	return session.Refuse(session.Conflict, "session_archiving", "the session is being archived or deleted").With("sessionId", id).Retry(retryLater)
}

func elsewhere(id, dir string) error {
	return session.Refuse(session.Conflict, "session_workspace_conflict", "the session belongs to another folder, %s", dir).With("sessionId", id)
}
