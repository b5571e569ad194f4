package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"whowaits/internal/agent"
)

// file is what a path holds, once its symlinks are followed.
type file struct {
	target string
	exists bool
	text   string
}

func readFile(path string) (file, error) {
	const mostSteps = 255
	target, err := resolve(path, mostSteps)
	if err != nil {
		return file{}, err
	}
	text, err := agent.ReadFile(target, agent.MaxStateFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{target: target}, nil
	case errors.Is(err, agent.ErrNotRegular):
		return file{}, errors.New("it is not a regular file")
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // the caller names the file
	}
	return file{target, true, string(text)}, err
}

// resolve is filepath.EvalSymlinks for a path whose end need not exist yet.
func resolve(path string, steps int) (string, error) {
	if target, err := filepath.EvalSymlinks(path); !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	if steps == 0 {
		return "", errors.New("too many links")
	}
	const separator = string(filepath.Separator)
	dir, name := filepath.Split(strings.TrimRight(path, separator))
	dir, err := resolve(dir, steps-1)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	link, err := os.Readlink(path)
	if err != nil {
		return path, nil // no link, so this is the place to create
	}
	if !filepath.IsAbs(link) {
		link = dir + separator + link // Join would take ".." back over another link
	}
	return resolve(link, steps-1)
}

// save keeps the mode of a file that exists. A new one is private.
func (f file) save() error {
	if !f.exists {
		return os.Remove(f.target)
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(f.target, strings.NewReader(f.text))
}
