package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"whowaits/internal/agent"
)

const (
	processSuffix = ".json"
	// lockWait bounds how long a hook waits for another hook of the same process.
	lockWait = 500 * time.Millisecond
	// keepDead is how long hooks leave a dead process's process file for a daemon to finish reading.
	keepDead = time.Hour
)

// folder holds a process file for each process of one agent, named after its pid, and
// the files of their asks.
type folder string

func folderOf(data, agentName string) folder {
	return folder(filepath.Join(data, "hooks", agentName))
}

func (f folder) processPath(pid int) string {
	return filepath.Join(string(f), strconv.Itoa(pid)+processSuffix)
}

// readProcessFile returns no process file if the file cannot be read, and part of one if it cannot be decoded.
func readProcessFile(path string) (*processFile, error) {
	data, err := agent.ReadFile(path, maxPayload)
	if err != nil {
		return nil, err
	}
	return decodeProcessFile(data)
}

func decodeProcessFile(data []byte) (*processFile, error) {
	pf := &processFile{}
	err := json.Unmarshal(data, pf)
	pf.Threads = slices.DeleteFunc(pf.Threads, func(t *thread) bool { return t == nil })
	return pf, err
}

// edit changes the process file of a pid in one step. It gives change an empty process file
// in place of one that is missing or unreadable. A hook that waits on an ask which
// change takes out is let go.
func (f folder) edit(ctx context.Context, pid int, change func(*processFile)) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return f.locked(ctx, pid, func(path string) error {
		pf, err := readProcessFile(path)
		if err != nil {
			pf = &processFile{}
			f.sweep()
		}
		before := pf.offers()
		change(pf)
		after := pf.offers()
		for _, id := range before {
			if !slices.Contains(after, id) {
				f.askFile(id).remove(askSuffix)
			}
		}
		return writeJSON(path, pf)
	})
}

// locked runs work on the path of a pid's process file, while nobody else writes that or its asks.
func (f folder) locked(ctx context.Context, pid int, work func(path string) error) error {
	path := f.processPath(pid)
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer func() { _ = lock.Close() }()
	return work(path)
}

// sweep keeps the folder small while no daemon runs.
func (f folder) sweep() {
	entries, _ := os.ReadDir(string(f)) // the next launch tries again
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < keepDead {
			continue
		}
		path := filepath.Join(string(f), entry.Name())
		if filepath.Ext(path) != processSuffix {
			f.dropAbandoned(entry)
		} else if pf, err := readProcessFile(path); err != nil || !pf.Process.Alive() {
			removeProcessFile(path)
		}
	}
}

func removeProcessFile(path string) {
	for _, suffix := range []string{newSuffix, ".lock", ""} {
		_ = os.Remove(path + suffix) // a file that stays does no harm
	}
}

// SessionHeldBy returns the session that the process with this pid last told its hooks of.
func SessionHeldBy(dataDir string, pid int) (id string, ok bool) {
	agents, _ := os.ReadDir(string(folderOf(dataDir, ""))) // with no hooks there is no answer
	for _, a := range agents {
		if pf, err := readProcessFile(folderOf(dataDir, a.Name()).processPath(pid)); err == nil && len(pf.Threads) > 0 && pf.Process.Alive() {
			return pf.Threads[len(pf.Threads)-1].Says.SessionID, true
		}
	}
	return "", false
}
