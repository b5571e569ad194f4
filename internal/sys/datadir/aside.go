package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/sys"
)

// Why files were set aside, which begins the name of their folder.
const (
	Damaged  = "damaged"
	Replaced = "replaced" // by the restore of format 1
)

const (
	reportName = "report.txt"
	// A folder of files set aside has draftName until their successors are whole. Those
	// then wait in it, under successorsName, until each is in its place.
	draftName      = "unfinished"
	successorsName = "new"
)

// companions end the names of the files that must go wherever a database does.
var companions = []string{"-wal", "-shm", "-journal", markSuffix, ""}

// Replace has write make new files in an empty folder, and puts each in the place of the
// data folder's file of that name. The old files move to a folder that is named after why,
// beside the report that write returns, whose first line is its summary. After a crash the
// next Claim finds nothing changed, or finishes the job. The caller must hold the claim.
func (d Dir) Replace(why string, write func(folder string) (report string, err error)) (Aside, error) {
	draft := d.file(draftName)
	successors := filepath.Join(draft, successorsName)
	defer func() { _ = os.RemoveAll(draft) }() // it never holds an old file
	if err := errors.Join(os.RemoveAll(draft), os.MkdirAll(successors, 0o700)); err != nil {
		return Aside{}, err
	}
	report, err := write(successors)
	if err == nil {
		err = os.WriteFile(filepath.Join(draft, reportName), []byte(report), 0o600)
	}
	if err == nil {
		err = Seal(draft)
	}
	if err != nil {
		return Aside{}, err
	}
	folder := d.file(why + time.Now().UTC().Format("-20060102-150405"))
	for n, first := 2, folder; exists(folder); n++ {
		folder = fmt.Sprint(first, "-", n)
	}
	if err := os.Rename(draft, folder); err != nil {
		return Aside{}, err
	}
	sys.SyncFolder(string(d))
	return asideIn(folder), d.swap(folder)
}

// Draft returns an empty folder on the data folder's disk, which the next Claim or Replace
// removes. The caller must hold the claim.
func (d Dir) Draft() (Dir, error) {
	draft := d.file(draftName)
	return Dir(draft), errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o700))
}

// Move renames a file or a folder, so that a crash does not undo that.
func Move(from, to string) error {
	err := os.Rename(from, to)
	sys.SyncFolder(filepath.Dir(to))
	return err
}

// swap exchanges the successors that still wait in a folder for the data folder's files.
func (d Dir) swap(folder string) error {
	successors := filepath.Join(folder, successorsName)
	waiting, err := os.ReadDir(successors)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, file := range waiting {
		for _, suffix := range companions {
			name := file.Name() + suffix
			if err := os.Rename(d.file(name), filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		sys.SyncFolder(folder)
		if err := os.Rename(filepath.Join(successors, file.Name()), d.file(file.Name())); err != nil {
			return err
		}
	}
	sys.SyncFolder(string(d))
	return os.Remove(successors)
}

// finishReplacing completes, or clears away, what a crash left of a Replace.
func (d Dir) finishReplacing() error {
	for _, why := range []string{Damaged, Replaced} {
		for _, aside := range d.Asides(why) {
			if err := d.swap(aside.Folder); err != nil {
				return fmt.Errorf("cannot finish setting files aside in %s: %w", aside.Folder, err)
			}
		}
	}
	return os.RemoveAll(d.file(draftName))
}

// Aside is a folder of files that were set aside.
type Aside struct {
	Folder  string
	Summary string // of its report; empty if that is gone
}

// Report returns the path of a's report.
func (a Aside) Report() string { return filepath.Join(a.Folder, reportName) }

// Remove removes a's folder. Its report goes last, since that says what the others are.
func (a Aside) Remove() error {
	entries, err := os.ReadDir(a.Folder)
	for _, entry := range entries {
		if entry.Name() == successorsName { // they are being put in place just now
			return fmt.Errorf("%s is in use", a.Folder)
		}
	}
	for _, entry := range entries {
		if entry.Name() != reportName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(a.Folder, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(a.Folder)
}

func asideIn(folder string) Aside {
	a := Aside{Folder: folder}
	report, _ := os.ReadFile(a.Report()) // the user may delete it
	a.Summary, _, _ = strings.Cut(string(report), "\n")
	return a
}

// Asides returns what was set aside for a reason and is still there, oldest first.
func (d Dir) Asides(why string) (all []Aside) {
	entries, _ := os.ReadDir(string(d)) // with no data folder there is none
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), why+"-") {
			all = append(all, asideIn(d.file(entry.Name())))
		}
	}
	return all
}

// Seal makes all the files in a folder private to the user, and syncs them to the disk.
func Seal(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			sys.SyncFolder(path)
			return nil
		}
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Chmod(0o600), file.Sync(), file.Close())
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
