package recovery

import (
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"whowaits/internal/sys/datadir"
)

const draftMark = ".unfinished-"

// newDraft names a folder in which a backup is made, beside the one that it will be. discard removes
// it. If this process is killed first, a janitor does or, after a power cut, removeStrayDrafts.
func newDraft(dir datadir.Dir, folder string) (draft string, discard func()) {
	name := strings.ToLower(rand.Text()[:10])
	draft = folder + draftMark + name
	// A data folder that cannot be written must still be backed up, so the note may fail.
	note := filepath.Join(dir.Drafts(), name)
	_ = os.MkdirAll(dir.Drafts(), 0o700)
	lock := flock.New(note + lockSuffix)
	if locked, _ := lock.TryLock(); locked {
		_ = os.WriteFile(note, []byte(draft), 0o600)
		_ = datadir.Seal(dir.Drafts())
	}
	dismiss := startJanitor(draft)
	return draft, func() {
		dismiss()
		_ = lock.Unlock()
		_ = os.RemoveAll(draft)
		removeStrayDrafts(dir)
	}
}

const lockSuffix = ".lock"

// removeStrayDrafts removes what is left of the backups of a data folder that were cut short.
func removeStrayDrafts(dir datadir.Dir) {
	entries, _ := os.ReadDir(dir.Drafts()) // there is seldom such a folder
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock {
			continue
		}
		note := filepath.Join(dir.Drafts(), name)
		lock := flock.New(note + lockSuffix)
		if abandoned, _ := lock.TryLock(); !abandoned {
			continue
		}
		var err error
		if draft, _ := os.ReadFile(note); strings.HasSuffix(string(draft), draftMark+name) {
			err = os.RemoveAll(string(draft))
		}
		_ = lock.Unlock()
		if err != nil {
			slog.Warn("cannot remove an unfinished backup", "error", err)
		} else {
			_, _ = os.Remove(note), os.Remove(lock.Path())
		}
	}
	_ = os.Remove(dir.Drafts()) // if it is empty
}
