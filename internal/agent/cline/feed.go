package cline

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	feedName = "cline sessions"
	// tries is how many failures in a row make an outage. A writer may be starting, or ending.
	tries = 5
)

// feed reports the running sessions, and takes answers, replies and stops for those of the hub.
//
// Cline's database names the sessions that may be open. One of them is live if a terminal has joined
// it in the hub, or else if a process runs it itself. The pid in its row settles neither: it may be the
// hub's, which outlives the terminal, or that of a process which ended before the session was resumed.
type feed struct {
	agent.FolderFeed
	hubFile  string
	folder   string // which holds a folder for each session
	programs func(hubAddress string) []program

	rows, events             changes
	rowFailures, hubFailures int
	rowFault                 error
	hub                      *hub // nil if none ran when we last asked
	hubFault                 atomic.Pointer[error]
	sessions                 map[string]*tracked // nil before the first read
}

// tracked is a session that is open in the database, or in the hub.
type tracked struct {
	row
	listed bool // it is open in the database
	opened bool // its row opened as we watched, and it has not been shown since
	// unplaced says that its row has changed since we looked for its holder, and woke that a turn began then.
	unplaced, woke bool
	// moved says that it has been in the hub, so the process that began it has let it go.
	moved bool
	// askUntil is when to stop asking the hub about it, unless it is there by then.
	askUntil time.Time

	inHub      *hubSession // nil if it is not there
	holder     program     // the process that runs it otherwise, if any
	dialog     *dialog     // what that process asks, if keys can answer it
	dialogRead bool

	// What was last shown:
	shown session.Status
	since session.Time
}

func newFeed(data, sessions string) *feed {
	dir := filepath.Join(data, "db")
	f := &feed{
		hubFile: filepath.Join(data, "locks", "hub", "production.json"), folder: sessions, programs: findPrograms,
		rows: changes{path: filepath.Join(dir, "sessions.db"), gap: 50 * time.Millisecond},
		// The hub logs each of its events there, such as that a terminal has left. We only watch the file change.
		events: changes{path: filepath.Join(dir, "hub-events-hub-production.db"), gap: hubGap},
	}
	f.FolderFeed = agent.FolderFeed{Label: feedName, Dir: dir, Read: f.read}
	return f
}

// Health implements agent.Feed.
func (f *feed) Health() agent.Health {
	h := f.FolderFeed.Health()
	if fault := f.hubFault.Load(); fault != nil && h.State != agent.Broken {
		h.State, h.Detail = agent.Broken, (*fault).Error()
		h.Fix = `run "cline hub stop" when no turn is under way, with CLINE_HUB_HOST unset; if that does not help, upgrade whowaits`
	}
	return h
}

func (f *feed) read() ([]session.Observation, error) {
	ctx := context.Background()
	changed, err := f.readRows(ctx)
	if err != nil {
		return nil, err
	}
	if f.hub != nil && !f.hub.process.Alive() {
		f.forgetHub()
	}
	programs := sync.OnceValue(func() []program {
		if f.hub == nil {
			return f.programs("")
		}
		return f.programs(f.hub.address)
	})
	if f.events.due() || changed {
		asked := f.followHub(ctx, programs)
		f.placeByPID()
		if asked {
			f.placeResumed(programs)
		}
		f.readDialogs()
	}
	return f.observe(), nil
}

// readRows takes in the database, and reports whether an open row is new or has changed.
func (f *feed) readRows(ctx context.Context) (changed bool, err error) {
	if f.rows.due() {
		var rows []row
		rows, err = readRows(ctx, f.rows.path)
		if err == nil {
			f.rowFailures, f.rowFault = 0, nil
			return f.track(rows), nil
		}
		f.rowFailures++
		f.rows.again()
		if f.rowFailures >= tries {
			f.rowFault = err
		}
	}
	return false, f.rowFault
}

func (f *feed) track(rows []row) (changed bool) {
	watched := f.sessions != nil
	if !watched {
		f.sessions = map[string]*tracked{}
	}
	open := make(map[string]bool, len(rows))
	for _, r := range rows {
		t := f.sessions[r.id]
		if t == nil {
			t = &tracked{row: row{status: session.Idle}, opened: watched}
			f.sessions[r.id] = t
		}
		if t.row != r {
			t.woke = t.woke || watched && t.status == session.Idle && r.status != session.Idle
			t.dialog, t.dialogRead = nil, false
			t.row, t.unplaced, t.askUntil, changed = r, true, time.Now().Add(rejoinTime), true
		}
		open[r.id] = true
	}
	for id, t := range f.sessions {
		t.listed = open[id]
		// Any Cline that lists the sessions closes the row of a resumed one, whose pid is dead.
		if !t.listed && t.inHub == nil {
			delete(f.sessions, id)
		}
	}
	return changed
}

// placeByPID finds the sessions that still run in the process that began them.
func (f *feed) placeByPID() {
	for _, t := range f.sessions {
		first := proc.Identity{PID: t.pid, AliveAt: time.UnixMilli(int64(t.started))}
		if !t.unplaced || t.moved || t.holder.PID != 0 || !first.Alive() {
			continue
		}
		if p, alive := programOf(t.pid); alive && !p.isHub {
			t.holder = p
		}
	}
}

// placeResumed finds the process of each session that was resumed outside the hub. That is the one which names
// it on its command line or, if we saw a turn begin, the only one in its folder that runs no other.
func (f *feed) placeResumed(programs func() []program) {
	for _, t := range f.sessions {
		if t.unplaced && t.listed && t.holder.PID == 0 && t.inHub == nil {
			var named, beside []program
			for _, p := range programs() {
				switch {
				case p.inHub || p.since > t.updated+startSlack || f.holds(p):
				case p.resumed == t.id:
					named = append(named, p)
				case t.woke && p.directory == resolved(t.directory):
					beside = append(beside, p)
				}
			}
			if len(named) > 0 {
				t.holder = named[len(named)-1]
			} else if len(beside) == 1 {
				t.holder = beside[0]
			}
		}
		t.unplaced, t.woke = false, false
	}
}

func (f *feed) holds(p program) bool {
	for _, t := range f.sessions {
		if t.holder.PID == p.PID {
			return true
		}
	}
	return false
}

// followHub brings the hub's sessions up to date, and reports whether it could. They outlast a failure or two.
func (f *feed) followHub(ctx context.Context, programs func() []program) bool {
	err := f.askHub(ctx, programs)
	if errors.Is(err, agent.ErrNoServer) {
		f.forgetHub()
		err = nil
	}
	if err == nil {
		f.hubFailures, f.events.gap = 0, hubGap
		f.hubFault.Store(nil)
		return true
	}
	f.hubFailures++
	f.events.again()
	if f.hubFailures < tries {
		return false
	}
	f.forgetHub()
	f.hubFault.Store(&err)
	f.events.gap = retryEvery
	return true
}

func (f *feed) forgetHub() {
	f.hub = nil
	for _, t := range f.sessions {
		t.inHub = nil
	}
}

// readDialogs learns what the sessions ask that run outside the hub, in a pane.
func (f *feed) readDialogs() {
	for _, t := range f.sessions {
		if t.status == session.Blocked && t.holder.pane.Kind != "" && !t.dialogRead {
			t.dialog, t.dialogRead = f.dialogOf(t.id, t.updated), true
		}
	}
}

// observation is that of a session outside the hub.
func (t *tracked) observation() session.Observation {
	o := session.Observation{Status: t.status, At: t.updated, HeldSince: t.holder.since, PID: t.holder.PID, Terminal: t.holder.pane}
	if t.dialog != nil {
		o.Route, o.Asks = agent.PaneRoute, []session.Ask{t.dialog.ask}
	}
	return o
}

func (f *feed) observe() (all []session.Observation) {
	for _, t := range f.sessions {
		if t.holder.PID != 0 && !t.holder.Alive() {
			t.holder = program{}
		}
		var o session.Observation
		switch {
		case t.inHub != nil:
			o = t.inHub.observation(f.hub)
		case t.holder.PID != 0:
			o = t.observation()
		default:
			t.shown = ""
			continue
		}
		// It cannot have been held before it began, and is named only once it has a prompt.
		o.HeldSince, o.ShowsLate, t.opened = max(o.HeldSince, t.started), t.opened, false
		// A row's date moves with its title and its totals, too.
		if o.Status != t.shown || o.Ask != nil {
			t.shown, t.since = o.Status, max(o.At, t.since)
		}
		if o.Status == session.Blocked {
			o.Reason = session.Permission
		}
		id := session.Excerpt(t.id, session.TitleLength)
		o.SessionID, o.Holder, o.Source, o.Client, o.Directory = id, id, session.SourceAgent, Name, session.Clean(t.directory)
		o.At, o.MissesQuestions = t.since, true
		all = append(all, o)
	}
	slices.SortFunc(all, func(a, b session.Observation) int { return strings.Compare(a.SessionID, b.SessionID) })
	return all
}
