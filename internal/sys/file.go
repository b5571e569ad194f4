package sys

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// On Windows, a file that os.Open has open cannot be moved or deleted, and os.Rename replaces
// none that is open at all. The methods of os.Root behave there as they do elsewhere.

// Open opens a file for reading, and leaves others free to move, delete or Replace it. It never waits on a FIFO.
func Open(path string) (*os.File, error) { return open(path, runtime.GOOS) }

func open(path, goos string) (*os.File, error) {
	if goos != "windows" {
		return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}
	file, err := os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
	if err == nil {
		return file, nil
	}
	// A root follows no link that leads out of it, and its errors name only the file.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if file, err := os.OpenInRoot(filepath.Dir(target), filepath.Base(target)); err == nil {
			return file, nil
		}
	}
	return os.Open(path)
}

// Replace is os.Rename that, within one folder, also replaces a file that Open has open.
func Replace(draft, path string) error { return replace(draft, path, runtime.GOOS) }

func replace(draft, path, goos string) error {
	if goos != "windows" || filepath.Dir(draft) != filepath.Dir(path) {
		return os.Rename(draft, path)
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Rename(filepath.Base(draft), filepath.Base(path)), folder.Close())
}
