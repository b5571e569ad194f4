package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFile = 1 << 20

// readFile returns the text of a small file, and never waits on a pipe. The error is
// fs.ErrNotExist only if nothing is there: a link that leads nowhere is a file that
// the user has, and that we cannot read.
func readFile(path string) ([]byte, error) {
	if path == os.DevNull {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if link, target := danglingLink(path); link != "" {
			return nil, fmt.Errorf("%s is a link to %s, which does not exist", link, target)
		}
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeNamedPipe != 0:
		return nil, fmt.Errorf("%s is a pipe", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s is longer than %d KiB", path, maxFile>>10)
	}
	return io.ReadAll(transform.NewReader(io.LimitReader(file, maxFile), unicode.BOMOverride(transform.Nop)))
}

// danglingLink returns the link that leads nowhere, if path or a folder above it is one.
func danglingLink(path string) (link, target string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		if target, err := os.Readlink(path); err == nil {
			return path, target
		}
	}
	return "", ""
}
