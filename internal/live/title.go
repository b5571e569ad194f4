package live

import (
	"maps"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

const (
	// titleLag is how long a terminal's title may take to follow a hook, or a change of session.
	titleLag = 10 * time.Second
	// longCall is longer than an agent that misses permissions waits for a command before it calls again.
	longCall = 35 * time.Second
)

// titleLooks is what the title of a session's pane has shown.
type titleLooks struct {
	status        session.Status // at the latest look; Unknown if there was no title to go by
	since, latest session.Time   // the first and the last look with that status
	asked, worked session.Time   // the last looks that showed Blocked and Working
	leftPID       int            // the Terminal.PID of its pane, if the title names another session
	namedOther    bool           // at the latest look
}

// TitleQuery is a session of which the title of its pane could tell more than its sources do.
type TitleQuery struct {
	SessionID, Client string
	Pane              session.Terminal // zero if it has none to itself
	PID               int
	// Name is what its agent calls it. If the pane may have gone to another session, OtherNames has theirs.
	Name       string
	OtherNames []string
}

// TitleQueries returns the sessions for which NoteTitle should be called now.
func (h *Hub) TitleQueries() (all []TitleQuery) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.entries {
		pane := e.doubtedPane(session.Now())
		moved := pane.Kind != ""
		if !e.connected || !moved && !e.doubtsStatus() {
			continue
		}
		q := TitleQuery{SessionID: e.id, Client: e.client(), Pane: e.reported.Terminal, PID: e.reported.PID, Name: e.reported.Title}
		for _, other := range h.entries {
			switch {
			case other == e || !other.connected || other.client() != q.Client:
			case moved:
				q.OtherNames = append(q.OtherNames, other.reported.Title)
			case other.reported.Terminal == q.Pane:
				q.Pane = session.Terminal{}
			}
		}
		if moved {
			q.Pane = pane
		}
		all = append(all, q)
	}
	return all
}

// NoteTitle takes what a pane's title shows: a status, which may be Unknown, and whether it names another session.
func (h *Hub) NoteTitle(q *TitleQuery, status session.Status, namesOther bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[q.SessionID]
	if e == nil {
		return
	}
	before := e.looks
	e.looks.note(status, session.Now())
	e.looks.leftPID = 0
	// It takes two looks, since a title may show a session's own new name before we have heard it.
	if namesOther && before.namedOther {
		e.looks.leftPID = q.Pane.PID
	}
	e.looks.namedOther = namesOther
	if e.status == session.Blocked && status != session.Working && status == before.status && e.looks.leftPID == before.leftPID {
		return // a wait goes on, perhaps for hours
	}
	h.refreshLocked(e, caughtUp) // like a transcript, it may tell of what happened before we watched
	h.publishLocked()
}

func (l *titleLooks) note(status session.Status, now session.Time) {
	if status != l.status {
		l.status, l.since = status, now
	}
	l.latest = now
	switch status {
	case session.Blocked:
		l.asked = now
	case session.Working:
		l.worked = now
	default:
	}
}

// doubtedPane returns the pane that may just have gone from e to another session, or zero.
func (e *entry) doubtedPane(now session.Time) session.Terminal {
	for _, o := range e.observations {
		if o.PaneDoubted != 0 && (now < o.PaneDoubted.Add(titleLag) || e.looks.latest < o.PaneDoubted || e.looks.namedOther && e.looks.leftPID == 0) {
			return o.Terminal
		}
	}
	return session.Terminal{}
}

// doubtsStatus reports whether e's status rests on a source that can miss the start or the end of a wait.
func (e *entry) doubtsStatus() bool {
	switch {
	case e.dismissed:
		return false
	case e.status == session.Unknown:
		return e.record.Turn.Running || len(e.subagents.running) > 0
	case e.source == session.SourceTranscript:
		return e.status == session.Working || e.status == session.Blocked
	default:
		return e.source == session.SourceHook && slices.ContainsFunc(slices.Collect(maps.Values(e.observations)), missesApproval)
	}
}

// missesApproval reports whether o is a hook's ask that the terminal decides.
func missesApproval(o session.Observation) bool {
	return o.Source == session.SourceHook && o.Status == session.Blocked && o.Reason == session.Permission && len(o.Asks) == 0
}

// pastApproval ends a hook's wait once the title shows work again. That takes two looks, since a
// denial shows work for a moment too. A title that has not shown the ask may be yet to.
func (ev *evidence) pastApproval(o session.Observation) session.Observation {
	l := &ev.looks
	shown := l.asked > o.At
	if !missesApproval(o) || l.status != session.Working || l.latest == l.since || !shown && l.latest < o.At.Add(titleLag) {
		return o
	}
	o.Status, o.Reason, o.Ask = session.Working, "", nil
	if shown {
		o.At = l.since
	}
	return o
}

// withUnrecordedWait corrects a transcript that shows work, since none records a request for permission.
// The title tells of one. With no title to go by, a call that may be one and has long been open leaves the status unknown.
func (ev *evidence) withUnrecordedWait(o session.Observation) session.Observation {
	l := &ev.looks
	if o.Status != session.Working || l.latest < o.Started {
		return o
	}
	open := slices.Clone(ev.turn.Open)
	for _, turn := range ev.subagents.running {
		if turn.Started >= o.Started {
			open = append(open, turn.Open...)
		}
	}
	aside := slices.ContainsFunc(open, func(c session.OpenCall) bool { return c.Purpose == session.AskingAside })
	stalled := slices.ContainsFunc(open, func(c session.OpenCall) bool { return mayAsk(&c) && c.At.Add(longCall) < l.latest })
	missed := slices.ContainsFunc(ev.observations, func(o session.Observation) bool { return o.MissesPermissions })
	// A result since the latest look may be the answer to what that showed, unless an older call is still open.
	unanswered := l.asked > ev.turn.Resumed ||
		l.asked > ev.turn.AsideEnded && slices.ContainsFunc(open, func(c session.OpenCall) bool { return c.At < l.asked })
	switch {
	case aside: // see withQuestion
	case l.status == session.Blocked && unanswered:
		o.Status, o.Reason, o.At = session.Blocked, session.Permission, l.since
		if len(open) == 1 && open[0].At > l.worked {
			o.At = min(l.since, open[0].At)
		}
	case l.status == session.Unknown && missed && stalled:
		o.Status = session.Unknown
	case l.status != session.Blocked && l.asked > o.At:
		o.At = l.since
	}
	return o
}

func mayAsk(c *session.OpenCall) bool {
	a := c.Action
	return a != nil && (a.Kind == session.ActionCommand || a.Kind == session.ActionEdit || strings.HasPrefix(a.Tool, "mcp__"))
}

// mayBeApproved reports whether e shows a hook's wait for a tool whose start nothing would tell us of.
func (e *entry) mayBeApproved() bool {
	if e.ask != nil && e.ask.Action != nil && (e.ask.Action.Kind == session.ActionCommand || e.ask.Action.Kind == session.ActionEdit) {
		return false // a command is found among the processes, and an edit ends at once
	}
	return e.source == session.SourceHook && e.reason == session.Permission && e.looks.status == session.Unknown
}
