package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// PIDFile is what a file that an agent's process keeps about itself says.
type PIDFile[T any] struct {
	Process proc.Identity
	Says    session.Observation
	Dead    bool // a dead process stays dead, so it is not asked again
	Memory  T    // what the agent's parser keeps from one version of the file to the next

	modified time.Time
	size     int64
}

// PIDFolder reads a folder of such files. They outlive kill -9, so only those of
// live processes count.
type PIDFolder[T any] struct {
	Dir string
	// Match accepts the names of the files. No other is opened.
	Match func(name string) bool
	// Parse reads a file, given what it last said. It reports false for one that
	// is half written, which then goes on saying that.
	Parse func(name, data string, last PIDFile[T]) (PIDFile[T], bool)

	files map[string]*PIDFile[T]
	live  int // as last read
}

// Read is a FolderFeed's Read.
func (f *PIDFolder[T]) Read() ([]session.Observation, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []session.Observation
	files := make(map[string]*PIDFile[T], len(entries))
	for _, entry := range entries {
		if !f.Match(entry.Name()) {
			continue
		}
		file := f.files[entry.Name()]
		if file == nil {
			file = &PIDFile[T]{}
		}
		*file = f.refresh(entry.Name(), *file)
		if file.Says.SessionID != "" {
			file.Dead = file.Dead || !file.Process.Alive()
			if !file.Dead {
				all = append(slices.Grow(all, max(f.live-len(all), 0)), file.Says)
			}
		}
		files[entry.Name()] = file
	}
	f.files, f.live = files, len(all)
	return all, nil
}

func (f *PIDFolder[T]) refresh(name string, known PIDFile[T]) PIDFile[T] {
	path := filepath.Join(f.Dir, name)
	info, err := os.Stat(path)
	if err != nil {
		return known
	}
	// Two writes can share a modification time, so a fresh one proves nothing.
	if info.ModTime().Equal(known.modified) && info.Size() == known.size && time.Since(known.modified).Abs() > 2*time.Second {
		return known
	}
	data, err := ReadFile(path, MaxStateFile)
	if err != nil {
		return known
	}
	file, ok := f.Parse(name, string(data), known)
	if !ok {
		return known
	}
	file.modified, file.size = info.ModTime(), info.Size()
	return file
}
