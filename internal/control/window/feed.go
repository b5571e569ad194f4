package window

import (
	"cmp"
	"context"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// FeedName is the name of the windows among the feeds.
const FeedName = "our tmux windows"

// silence is how long the sources of a session may all be gone before its window counts as having left it.
const silence = 3 * time.Second

// Rebuild implements session.Sink.
func (ws *Windows) Rebuild(feed string, all []session.Observation) {
	ws.hear(feed, all)
	ws.Sink.Rebuild(feed, all)
}

// Update implements session.Sink.
func (ws *Windows) Update(feed string, all []session.Observation) {
	ws.hear(feed, all)
	ws.Sink.Update(feed, all)
}

func (ws *Windows) hear(feed string, all []session.Observation) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.others[feed] = all
	ws.refreshLocked()
}

// Run notices the agents that exit, and keeps the files up to date, until ctx ends.
func (ws *Windows) Run(ctx context.Context) {
	for running := true; running; {
		select {
		case <-ctx.Done():
			running = false
		case <-session.NextTick(session.Tick):
		}
		ws.passOnHangups()
		ws.mu.Lock()
		ws.refreshLocked()
		moved, ended := ws.moved, ws.ended
		ws.moved, ws.ended = nil, nil
		ws.mu.Unlock()
		for _, w := range moved {
			ws.save(w)
		}
		for _, w := range ended {
			_ = os.Remove(ws.file(w)) // or else the next daemon does
		}
	}
}

// passOnHangups ends the agents that have outlived a pane which the user closed.
func (ws *Windows) passOnHangups() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.all {
		if !w.inPane {
			w.inPane = proc.HasTerminal(w.Process.PID)
		} else if proc.LacksTerminal(w.Process.PID) {
			w.inPane = false
			w.signal(syscall.SIGHUP)
		}
	}
}

func (ws *Windows) refresh() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.refreshLocked()
}

func (ws *Windows) refreshLocked() {
	var open []*Window
	var says []session.Observation
	for _, w := range ws.all {
		if !w.Process.Alive() {
			ws.ended = append(ws.ended, w)
			continue
		}
		ws.followLocked(w, session.Now())
		open, says = append(open, w), append(says, w.observation())
	}
	ws.all = open
	if !reflect.DeepEqual(says, ws.said) {
		ws.said = says
		ws.Sink.Update(FeedName, says)
	}
}

// observation gives w a row from its first moment, so that a dialog which comes before the session can be seen.
func (w *Window) observation() session.Observation {
	id, placeholder := w.ID()
	return session.Observation{
		SessionID: id, Placeholder: placeholder, Source: session.SourceProcess, Holder: w.Name, HeldSince: w.Opened,
		Status: session.Unknown, Client: w.Client, Directory: w.Directory, PID: w.Process.PID, Terminal: w.Terminal,
		EndsUnrecorded: w.EndsUnrecorded,
	}
}

// followLocked keeps w on its session while any source tells of that, since an agent that it starts
// inherits its pane. Otherwise w moves to the session that is in its pane, as after /clear. A session
// that names no pane is never w's, since any terminal in the folder may have begun it.
func (ws *Windows) followLocked(w *Window, now session.Time) {
	var inPane []string
	for _, feed := range ws.others {
		for _, o := range feed {
			switch {
			case o.Client != w.Client || o.Placeholder:
			case o.SessionID == w.SessionID:
				w.heard, w.left = now, false
				return
			case o.Tentative:
			case w.holds(o.Terminal) && !w.postdates(cmp.Or(o.Terminal.PID, o.PID)):
				inPane = append(inPane, o.SessionID)
			}
		}
	}
	slices.Sort(inPane)
	if ids := slices.Compact(inPane); len(ids) == 1 {
		w.SessionID, w.heard = ids[0], now
		ws.moved = append(ws.moved, *w)
	}
	w.left = w.heard != 0 && now.Sub(w.heard) > silence
}

// holds reports whether t is w's pane, however much of its target t spells out.
func (w *Window) holds(t session.Terminal) bool {
	pane := func(target string) string { return target[strings.LastIndex(target, ".")+1:] }
	return t.Kind == session.Tmux && t.Socket == w.Terminal.Socket && pane(t.Target) == pane(w.Terminal.Target)
}

// postdates reports whether a process has ended, or began before w's. A new tmux server numbers
// its panes from zero again, so such a one may name w's pane and never have been in it.
func (w *Window) postdates(pid int) bool {
	const slack = 2 * time.Second // start times are known to a second or so
	return pid != 0 && pid != w.Process.PID && proc.StartedAt(pid).Add(slack).Before(proc.StartedAt(w.Process.PID))
}
