package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var branchCounter = lazyregexp.New(`\(\d+\)$`)

// branchName is what the branches that are counted together have in common.
type branchName struct{ dir, stem string }

// Branch makes a live copy of an idle session, if its agent can. The copy is called
// name, or else as the original, with a counter. Branch also returns the original's name.
func (h *Host) Branch(ctx context.Context, id, name string) (joined Attachment, original string, err error) {
	var o *opening
	var parent *hosted
	var past Replay
	err = h.with(id, func(s *hosted) (err error) {
		switch {
		case !s.child.can.fork:
			return session.Refuse(session.Invalid, "branch_unsupported", "%s cannot branch a session", s.child.agent)
		case len(s.pending) > 0 || s.running != nil:
			return session.Refuse(session.Conflict, "branch_while_prompt_active", "a session cannot be branched during a turn").With("sessionId", id)
		}
		o, err = h.admitLocked(ctx, s.ws)
		if err == nil {
			id, parent, past, original, o.child = s.id, s, s.replayLocked(), s.name, s.child
			s.forks++
			s.child.users++
		}
		return err
	})
	if err != nil {
		return Attachment{}, "", err
	}
	defer o.finish()
	err = o.request("session/fork", id, "session_restore_timeout", "branch the session")
	h.mu.Lock()
	parent.forks--
	parent.advanceLocked()
	h.mu.Unlock()
	if err == nil {
		err = h.Flush(o.ctx) // a branch inherits what is stored of its original
	}
	if err != nil {
		return Attachment{}, "", err
	}
	if original == "" {
		record, _ := h.record(o.ctx, id) // without it the id will do
		original = cmp.Or(record.DisplayTitle(), id)
	}
	name = h.nameBranch(o.ws.Dir, cmp.Or(name, original))
	events, _, more := past.Events(0)
	joined, err = o.register(session.Hosting{ForkedFrom: id, Name: name, SourceType: parent.sourceType, SourceID: parent.sourceID}, func(s *hosted) {
		s.name, s.namedByUser, s.sourceType, s.sourceID = name, true, parent.sourceType, parent.sourceID
		// Some agents replay a fork and others do not, so its history is the original's.
		s.history = history{partial: more}
		for _, e := range events {
			if e.Type == "session_update" {
				s.history.add(s.publishLocked(&Event{Type: e.Type, Data: updateData(s.id, gjson.GetBytes(e.Data, "update").Raw)}), "", "")
			}
		}
	})
	return joined, original, err
}

func (h *Host) nameBranch(dir, name string) string {
	key := branchName{dir, session.Cut(branchCounter.ReplaceAllString(name, ""), session.TitleLength)}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.branches[key]++
	return fmt.Sprintf("%s(%d)", key.stem, h.branches[key])
}
