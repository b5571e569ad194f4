package copilot

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	sessionsFolder = "session-state"
	// openSessionsFile says, of each session that is open in a terminal, whether it works. Entries outlive kill -9.
	openSessionsFile = "open-sessions-state.json"
	// settleTime is how long an ask must be open to be a wait. With nobody to ask, Copilot CLI settles it at once.
	settleTime = 300 * time.Millisecond
)

// statusFolder reads the status of the sessions that processes hold.
type statusFolder struct {
	lockFinder
	open map[string]openSession  // by id
	held map[string]*heldSession // by the path of the lock
}

// openSession is an entry of openSessionsFile.
type openSession struct {
	working bool
	at      session.Time
}

// heldSession is one process's hold on one session. A process may have several.
type heldSession struct {
	lock
	began    session.Time // of the process
	pane     session.Terminal
	activity *activity

	title, directory string
}

func newStatusFolder(home string) *statusFolder {
	return &statusFolder{lockFinder: lockFinder{home: home, settled: map[string]time.Time{}}, held: map[string]*heldSession{}}
}

func newStatusFeed(home string) agent.Feed {
	return &agent.FolderFeed{Label: "copilot session files", Dir: home, Read: newStatusFolder(home).read, Silent: true}
}

func (s *statusFolder) read() (all []session.Observation, err error) {
	found, err := s.find()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(s.held, func(_ string, h *heldSession) bool { return !h.held() })
	for _, l := range found {
		if s.held[l.path] == nil {
			s.held[l.path] = &heldSession{
				lock: l, began: session.TimeOf(proc.StartedAt(l.process.PID)), pane: session.TerminalOf(proc.Getenv(l.process.PID)),
				activity: newActivity(l.path, session.TimeOf(l.taken)),
			}
		}
	}
	if len(s.held) > 0 {
		s.readOpenSessions()
	}
	for _, path := range slices.Sorted(maps.Keys(s.held)) {
		h := s.held[path]
		h.readWorkspace()
		h.activity.refresh()
		all = append(all, h.observe(s.open[sessionOf(path)]))
	}
	return all, nil
}

// readOpenSessions keeps what it last read while the file is half written.
func (s *statusFolder) readOpenSessions() {
	data, err := agent.ReadFile(filepath.Join(s.home, openSessionsFile), agent.MaxStateFile)
	if err == nil && !agent.ValidObject(string(data)) || proc.Shortage(err) {
		return
	}
	s.open = map[string]openSession{}
	for id, entry := range gjson.ParseBytes(data).ForEach {
		if working := entry.Get("working"); working.IsBool() {
			s.open[id.Str] = openSession{working.Bool(), session.ParseTime(entry.Get("refreshedAt").Str)}
		}
	}
}

func (h *heldSession) readWorkspace() {
	data, _ := agent.ReadFile(filepath.Join(filepath.Dir(h.path), "workspace.yaml"), agent.MaxStateFile)
	if directory := yamlString(string(data), "cwd"); directory != "" {
		h.directory = strings.Clone(session.Clean(directory))
		h.title = session.Excerpt(yamlString(string(data), "name"), session.TitleLength)
	}
}

// observe returns what is known of h. A session that no terminal has is left to its transcript, but for its asks.
func (h *heldSession) observe(entry openSession) session.Observation {
	o := session.Observation{
		SessionID: session.Excerpt(sessionOf(h.path), session.TitleLength), Source: session.SourceAgent, Holder: h.path,
		HeldSince: h.activity.since, Status: session.Unknown, Client: Name, Directory: h.directory, Title: h.title, PID: h.process.PID,
	}
	inTerminal := entry.at != 0 && entry.at >= h.began // or else an earlier process left the entry
	if inTerminal {
		o.Status, o.At, o.Terminal = session.Idle, entry.at, h.pane
	}
	if inTerminal && entry.working {
		// The entry is written late, at times after the turn, and must not make that look like a new one.
		o.Status, o.At = session.Working, max(h.activity.moved, o.HeldSince)
	}
	w := h.activity.oldest()
	if w == nil || o.Status == session.Idle && w.ask.At < entry.at || session.Now().Sub(w.ask.At).Abs() < settleTime {
		return o
	}
	o.Status, o.Reason, o.At = session.Blocked, w.ask.Kind, max(w.ask.At, h.activity.moved)
	o.Ask = &session.Ask{ID: w.ask.ID, Kind: w.ask.Kind, Summary: w.ask.Summary, Options: w.ask.Options, Action: w.ask.Action.Brief()}
	// The terminal shows one ask at a time, the oldest.
	if w.step != nil && o.Terminal.Kind == session.Tmux && o.Terminal.Socket != "" {
		o.Asks, o.Route = []session.Ask{w.ask}, agent.PaneRoute
	}
	return o
}
