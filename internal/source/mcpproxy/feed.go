package mcpproxy

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	markerSuffix = ".json"
	// keepLogs is how long a log outlasts its last line. The history keeps its own copy.
	keepLogs = 30 * 24 * time.Hour
	// pruneEvery is also how long the index gets to read old logs after a start.
	pruneEvery = time.Hour
)

func newFeed(dir folder) agent.Feed {
	pruned := time.Now()
	return &agent.FolderFeed{Label: "mcp wrappers", Dir: dir.running(), Read: func() ([]session.Observation, error) {
		if time.Since(pruned) > pruneEvery {
			pruned = time.Now()
			dir.prune(time.UnixMilli(int64(session.Surely().Add(-keepLogs))))
		}
		return dir.observe()
	}}
}

// observe reports the wrappers that have a marker file, and removes the markers of dead ones.
func (f folder) observe() ([]session.Observation, error) {
	entries, err := os.ReadDir(f.running())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []session.Observation
	for _, entry := range entries {
		id, isMarker := strings.CutSuffix(entry.Name(), markerSuffix)
		if !isMarker || !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(f.running(), entry.Name())
		r, err := firstRecord(path)
		if proc.Shortage(err) {
			return nil, err
		} else if err != nil {
			continue
		}
		if !r.Process.Alive() {
			_ = os.Remove(path) // if it stays, it is only read again
			continue
		}
		all = append(all, session.Observation{
			SessionID: id, Source: session.SourceMCP, Holder: id, HeldSince: r.At, Status: session.Unknown, At: r.At,
			Client: session.Clean(r.Client), Directory: session.Clean(r.Directory), Title: session.Clean(r.title()), PID: r.Process.PID,
		})
	}
	return all, nil
}

// prune deletes the logs of ended wrappers that were last written before limit.
func (f folder) prune(limit time.Time) {
	entries, _ := os.ReadDir(string(f)) // the next round tries again
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || !strings.HasSuffix(entry.Name(), logSuffix) || info.ModTime().After(limit) {
			continue
		}
		path := filepath.Join(string(f), entry.Name())
		if r, err := firstRecord(path); !proc.Shortage(err) && (err != nil || !r.Process.Alive()) {
			_ = os.Remove(path)
		}
	}
}

func firstRecord(path string) (r record, err error) {
	const limit = 64 << 10
	file, _, err := agent.Open(path)
	if err != nil {
		return r, err
	}
	defer file.Close()
	err = json.NewDecoder(io.LimitReader(file, limit)).Decode(&r)
	return r, err
}
