package agent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"whowaits/internal/sys"
)

// MaxStateFile is the size of the largest status or settings file that is read.
const MaxStateFile = 1 << 20

var (
	// ErrNotRegular is the fault of a FIFO, a socket, a device or a folder in a file's place.
	ErrNotRegular = errors.New("not a regular file")
	// ErrCircle is the fault of a link that would make a search endless.
	ErrCircle = errors.New("a link to a folder that holds it")
)

// Open opens a regular file for reading. Unlike os.Open, it never waits on a FIFO, and on
// Windows it does not keep the agent from moving or deleting the file.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := sys.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadFile returns the content of a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("longer than %d KiB", limit>>10)}
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// StatEntry is os.Stat for an entry in a folder of transcripts. It also fails for a
// link that leads round in a circle and, if wanted says that the name is a
// transcript's, for what is neither a file nor a folder.
func StatEntry(path string, wanted bool) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode().Type() != 0 && !info.IsDir() {
		if info, err = os.Stat(path); err == nil && info.IsDir() && holdsItself(path) {
			return nil, ErrCircle
		}
	}
	if err == nil && wanted && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	return info, err
}

func holdsItself(link string) bool {
	target, targetErr := filepath.EvalSymlinks(link)
	parent, parentErr := filepath.EvalSymlinks(filepath.Dir(link))
	rel, err := filepath.Rel(target, parent)
	return errors.Join(targetErr, parentErr, err) == nil && filepath.IsLocal(rel)
}
