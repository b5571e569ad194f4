// Package window runs agents in tmux, where they outlive the daemon, and is the source that says
// which session each of those panes holds. A file for each pane carries that over a restart.
package window

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	atomicfile "github.com/natefinch/atomic"

	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

// Window is a pane that we opened for an agent.
type Window struct {
	Name      string           `json:"name"` // of its tmux session
	Client    string           `json:"client"`
	Directory string           `json:"directory"`
	Terminal  session.Terminal `json:"terminal"`
	Process   proc.Identity    `json:"process"`
	Opened    session.Time     `json:"opened"`
	// SessionID is empty until an agent that chooses its own id has told it.
	SessionID string `json:"session_id"`
	// EndsUnrecorded is that of the agent's Launch.
	EndsUnrecorded bool `json:"ends_unrecorded,omitempty"`

	inPane bool         // the process had its terminal when we last looked
	heard  session.Time // when another source last told of the session
	left   bool         // they have all ceased to, so the pane may show another by now
}

// ID returns the id of w's row in the live view, and whether that is made up.
func (w *Window) ID() (id string, placeholder bool) {
	if w.SessionID == "" || w.left {
		return w.Name, true
	}
	return w.SessionID, false
}

// Attach returns the shell command that shows w.
func (w *Window) Attach() string { return tmux.AttachCommand(w.Terminal) }

// Options says how windows are opened.
type Options struct {
	Dir     string   // holds their files
	Environ []string // for the agents, and for a tmux server if none runs
	Sink    session.Sink
}

// Windows are those that are open. As a Sink, it passes on what the other feeds say.
type Windows struct {
	Options
	// settleTime is how long a new agent is watched, for a sign of its session or for its exit. One
	// that gives neither is slow, has no hooks, or shows a dialog.
	settleTime time.Duration
	versions   sync.Map // what each build of a program printed for --version

	mu     sync.Mutex // held while the Sink is told
	all    []*Window
	others map[string][]session.Observation // by feed
	said   []session.Observation
	// Run brings the files of these up to date, since a feed must not wait for the disk.
	moved []Window
	ended []*Window
}

const fileSuffix = ".json"

// New returns the windows that earlier daemons left open, and tells the sink of them.
func New(o Options) *Windows {
	ws := &Windows{Options: o, settleTime: 5 * time.Second, others: map[string][]session.Observation{}}
	entries, _ := os.ReadDir(o.Dir) // it is made for the first window
	for _, entry := range entries {
		w, path := &Window{}, filepath.Join(o.Dir, entry.Name())
		data, err := os.ReadFile(path)
		if err == nil && json.Unmarshal(data, w) == nil && w.Name+fileSuffix == entry.Name() && w.Process.Alive() {
			ws.all, ws.said = append(ws.all, w), append(ws.said, w.observation())
		} else if err == nil {
			_ = os.Remove(path)
		}
	}
	o.Sink.Rebuild(FeedName, ws.said)
	return ws
}

// All returns the open windows.
func (ws *Windows) All() (all []Window) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.all {
		all = append(all, *w)
	}
	return all
}

// exitTime is how long an agent has to exit by itself when its window is closed.
const exitTime = 5 * time.Second

// Close ends the agent in the window that holds a session, and so the window. It returns once that has exited.
func (ws *Windows) Close(ctx context.Context, sessionID string) error {
	all := ws.All()
	i := slices.IndexFunc(all, func(w Window) bool { id, _ := w.ID(); return id == sessionID })
	if i < 0 {
		return session.Refuse(session.Conflict, "not_ours", "whowaits did not start this session, or it has ended")
	}
	w := &all[i]
	w.signal(syscall.SIGHUP)
	for began := time.Now(); w.Process.Alive(); {
		if time.Since(began) > exitTime {
			w.signal(syscall.SIGKILL)
		}
		if !sys.Sleep(ctx, lookEvery) {
			return session.Refuse(session.TimedOut, "still_running", "process %d has not exited", w.Process.PID)
		}
	}
	ws.refresh()
	return nil
}

// lookEvery is how often an agent is looked at while it starts or exits.
const lookEvery = 50 * time.Millisecond

func (ws *Windows) file(w *Window) string { return filepath.Join(ws.Dir, w.Name+fileSuffix) }

// save only logs a failure: the agent runs all the same, and is ours until we stop.
func (ws *Windows) save(w Window) {
	data, err := json.Marshal(w)
	if err == nil {
		err = atomicfile.WriteFile(ws.file(&w), bytes.NewReader(data))
	}
	if err != nil {
		slog.Warn("cannot note a tmux window, so it cannot be closed after a restart", "window", w.Name, "error", err)
	}
}
