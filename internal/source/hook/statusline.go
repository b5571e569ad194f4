package hook

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

const (
	// lineTime is the longest that the user's own status line waits for us.
	lineTime = 500 * time.Millisecond
	// keepLine is how long a dead process's lineFile waits for a daemon. Its windows have reset by then.
	keepLine = 8 * 24 * time.Hour
	// lineEvery is how often the daemon looks at them.
	lineEvery = 4 * session.Tick
)

// lineFile is what one process of an agent has told its status line. It holds no text of a session.
type lineFile struct {
	Process proc.Identity `json:"process"`
	Client  string        `json:"client"`
	Home    string        `json:"home"` // the agent's folder, which stands for an account
	agent.LineReading
	WindowsAt session.Time `json:"windows_at"`
}

// linesOf returns the folder that has a lineFile for each process, named after its pid.
func linesOf(data string) folder { return folder(filepath.Join(data, "status", "lines")) }

// take adds a reading. An agent repeats its last figures whenever it draws the line, which makes them no newer.
func (f *lineFile) take(r agent.LineReading, now session.Time) {
	responded := r.Progress > f.Progress
	changed := slices.ContainsFunc(r.Windows, func(w session.Window) bool { return !slices.Contains(f.Windows, w) })
	if len(r.Windows) > 0 && (responded || changed) {
		f.WindowsAt = now
	} else {
		r.Windows = f.Windows
	}
	r.Context.At = f.Context.At
	if responded || r.Context != f.Context || r.SessionID != f.SessionID {
		r.Context.At = now
	}
	f.LineReading = r
}

// RecordLine records the input of a status line. It returns within a short time whatever happens.
func (r *Recorder) RecordLine(ctx context.Context, in io.Reader) {
	ctx, cancel := context.WithTimeout(ctx, lineTime)
	defer cancel()
	_ = sys.Guarded(ctx, errCrashed, func() error { return r.recordLine(ctx, in) }) // the next drawing tries again
}

func (r *Recorder) recordLine(ctx context.Context, in io.Reader) error {
	payload, err := io.ReadAll(io.LimitReader(in, maxPayload))
	if err != nil || r.Agent.Hooks.StatusLine == nil || !agent.ValidObject(string(payload)) {
		return errBadEvent
	}
	reading, dir := r.Agent.Hooks.StatusLine.Read(gjson.ParseBytes(payload)), linesOf(r.Data)
	reading.SessionID = session.Excerpt(reading.SessionID, session.TitleLength)
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	return dir.locked(ctx, r.Process.PID, func(path string) error {
		var f lineFile
		if readJSON(path, &f) != nil || f.Process.Start != r.Process.Start {
			f = lineFile{Process: r.Process, Client: r.Agent.Name, Home: r.Agent.Home}
			dir.sweepLines()
		}
		f.take(reading, session.Now())
		return writeJSON(path, f)
	})
}

// sweepLines keeps the folder small while no daemon runs.
func (f folder) sweepLines() {
	entries, _ := os.ReadDir(string(f)) // the next process tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepLine {
			_ = os.Remove(filepath.Join(string(f), entry.Name())) // a process that still runs writes it anew
		}
	}
}

// Lines passes on what the agents tell their status lines.
type Lines struct {
	Data   string
	Agents agent.Set
	// SetContexts takes those of all running sessions, and SaveLimits the newest readings.
	SetContexts func(map[string]session.ContextFill)
	SaveLimits  func(context.Context, []session.Limit) error

	saved map[string]session.Time // the WindowsAt that is stored, by path
}

// Run reads them until ctx ends.
func (l *Lines) Run(ctx context.Context) {
	for {
		l.read(ctx)
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(lineEvery):
		}
	}
}

func (l *Lines) read(ctx context.Context) {
	dir := string(linesOf(l.Data))
	entries, _ := os.ReadDir(dir) // it is there only once a status line has run
	contexts, dates := map[string]session.ContextFill{}, map[string]session.Time{}
	var limits []session.Limit
	var dead []string
	for _, entry := range entries {
		var f lineFile
		path := filepath.Join(dir, entry.Name())
		if !strings.HasSuffix(path, processSuffix) || readJSON(path, &f) != nil {
			continue
		}
		if !f.Process.Alive() {
			dead = append(dead, path)
		} else if f.Context.At > contexts[f.SessionID].At {
			contexts[f.SessionID] = f.Context
		}
		dates[path] = f.WindowsAt
		if f.WindowsAt != l.saved[path] && len(f.Windows) > 0 {
			limits = session.WithLimit(limits, session.Limit{Client: f.Client, Folder: l.folderOf(&f), At: f.WindowsAt, Windows: f.Windows})
		}
	}
	l.SetContexts(contexts)
	if len(limits) > 0 {
		if err := l.SaveLimits(ctx, limits); err != nil {
			slog.Debug("cannot store the usage windows yet", "error", err)
			return
		}
	}
	l.saved = dates
	for _, path := range dead {
		removeProcessFile(path)
	}
}

// folderOf returns the session.Limit's Folder. One that the settings do not name is still another account's.
func (l *Lines) folderOf(f *lineFile) string {
	known := l.Agents.Find(func(a agent.Agent) bool { return a.Name == f.Client && a.Home == f.Home })
	if known.Name == "" {
		return f.Home
	}
	return known.Folder
}
