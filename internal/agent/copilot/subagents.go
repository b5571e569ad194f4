package copilot

import (
	"slices"
	"strings"

	"whowaits/internal/session"
)

// subagents is what a session's parser remembers for the subagents that write to its file.
type subagents struct {
	_ struct{} `cbor:",toarray"`
	// Began is when the session did. What is dated earlier was copied by a fork.
	Began session.Time
	// Start is the session's first record, and Moved the latest that gave its branch again.
	Start, Moved []byte
	Running      []string
}

// longestContext, in bytes, is the longest record that is remembered.
const longestContext = 4 << 10

// Divide implements agent.Divider. A subagent gets the records that bear its agentId, and those
// of the session that say where it runs and that its process has ended.
func (p *parser) Divide(line string, give func(sessionID, line string)) (own bool) {
	if p.isSubagent() || !strings.Contains(line, `"agentId"`) && !strings.Contains(line, `"session.`) {
		return true
	}
	r, s := readRecord(line, nil), &p.Subagents
	if r.agentID == "" {
		s.follow(r, line, give)
		return true
	}
	if r.agentID == p.id || r.agentID != session.Excerpt(r.agentID, session.TitleLength) || r.at < s.Began {
		return false
	}
	running := slices.Contains(s.Running, r.agentID)
	switch {
	case r.kind == "subagent.completed" || r.kind == "subagent.failed":
		s.Running = slices.DeleteFunc(s.Running, func(id string) bool { return id == r.agentID })
	case !running && len(s.Running) < maxOpen && (r.kind == "subagent.started" || r.kind == "user.message"):
		s.Running = append(s.Running, strings.Clone(r.agentID))
	}
	if r.kind == "subagent.started" {
		give(r.agentID, string(s.Start))
		give(r.agentID, string(s.Moved))
	}
	give(r.agentID, line)
	return false
}

// IsPart implements agent.Divider.
func (*parser) IsPart(string) bool { return true }

// follow takes a record of the session itself.
func (s *subagents) follow(r *record, line string, give func(sessionID, line string)) {
	if r.kind == "session.shutdown" || r.kind == "session.resume" {
		for _, id := range s.Running {
			give(id, line)
		}
		s.Running = nil
	}
	if r.kind == "session.start" {
		s.Began = session.ParseTime(r.text("startTime"))
	}
	switch {
	case len(line) > longestContext:
	case r.kind == "session.start":
		s.Start = []byte(line)
	case r.kind == "session.resume" || r.kind == "session.context_changed":
		s.Moved = []byte(line)
	}
}

// subagent reads the records that begin and end a subagent.
func (p *parser) subagent(r *record) {
	switch {
	case !p.isSubagent():
	case r.kind == "subagent.started":
		r.batch.Details.Merge(session.Details{ParentID: r.text("parentId"), Title: r.text("agentDescription"), Model: r.text("model")})
	case r.kind == "subagent.failed":
		if p.InTurn {
			p.failure(r, r.text("error"))
		}
	case r.data.Get("cancelled").Bool():
		p.interrupt(r, "Interrupted by the user")
	default:
		p.endTurn(r, session.Completed, 0)
	}
}
