package herdr

import (
	"cmp"

	"whowaits/internal/session"
)

// pathLength bounds a folder's name, in characters.
const pathLength = 4096

// pane is what we know of the agent in one pane.
type pane struct {
	record      Agent  // as last read; its status may be older or newer than ours
	sessionID   string // the agent's own; empty if the pane names none
	placeholder string // also the source's name, since it survives a move

	status session.Status // in Herdr's sense, so Done is one
	at     session.Time   // when we saw status begin; zero if we found it so
	seq    uint64         // Herdr's stamp on status; zero if unknown
	// doubted is when a read first differed from the events; zero if none does.
	doubted session.Time
	ask     *session.Ask // the dialog on its screen, if we know it

	inTurn         bool
	started, ended session.Time // each is zero unless we saw it happen
}

// statusOf reads one of Herdr's statuses. One that is new to us is Unknown.
func statusOf(text string) session.Status {
	switch status := session.Status(text); status {
	case session.Working, session.Blocked, session.Done, session.Idle:
		return status
	default:
		return session.Unknown
	}
}

// opensTurn reports whether entering status would start a turn.
func (p *pane) opensTurn(status session.Status) bool {
	return status == session.Working && !p.inTurn
}

// enter moves p to a status that began at the given time, which may be unknown.
// A turn ends in done or in idle, as the user's focus has it.
func (p *pane) enter(status session.Status, at session.Time) {
	switch {
	case p.opensTurn(status):
		p.inTurn, p.started, p.ended = true, at, 0
	case p.inTurn && (status == session.Done || status == session.Idle):
		p.inTurn, p.ended = false, at
	}
	p.status, p.at, p.seq, p.doubted, p.ask = status, at, 0, 0, nil
}

// restart is enter, but first forgets what p has been through.
func (p *pane) restart(status session.Status, at session.Time) {
	p.inTurn, p.started, p.ended = false, 0, 0
	p.enter(status, at)
}

// describe takes a fresh record, and reports whether the agent has left one
// session for another.
func (p *pane) describe(record Agent) (switched bool) {
	p.record = record
	if record.Session != nil && record.Session.Agent != record.Kind {
		return false // a nested run of another agent has taken the link over
	}
	before := p.sessionID
	p.sessionID = record.Session.id()
	return before != "" && before != p.sessionID
}

// agrees reports whether the record shows nothing that the events have not. A
// wait with another stamp is another wait.
func (p *pane) agrees() bool {
	return statusOf(p.record.Status) == p.status && (p.status != session.Blocked || p.seq == 0 || p.seq == p.record.Seq)
}

func (p *pane) observation(herdrSession string) session.Observation {
	r := &p.record
	qualify := func(id string) string { return session.Excerpt(session.Qualify(herdrSession, id), session.TitleLength) }
	o := session.Observation{
		SessionID: cmp.Or(p.sessionID, p.placeholder), Placeholder: p.sessionID == "",
		Source: session.SourceHerdr, Holder: p.placeholder,
		Status: p.status, At: p.at, Started: p.started, Ended: p.ended,
		Client:    session.Excerpt(r.Kind, session.TitleLength),
		Directory: session.Cut(session.Clean(cmp.Or(r.ForegroundDir, r.Dir)), pathLength),
		Title:     session.Excerpt(cmp.Or(r.Title, r.TerminalTitle, r.Name), session.TitleLength),
		Terminal:  session.Terminal{Kind: session.Herdr, Target: qualify(r.Pane)},
		Workspace: qualify(r.Workspace),
	}
	switch p.status {
	case session.Blocked:
		o.Reason = session.Dialog
		if p.ask != nil {
			o.Asks = []session.Ask{*p.ask}
		}
	case session.Done:
		o.Status, o.Unseen = session.Idle, true
	}
	return o
}
