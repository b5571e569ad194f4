package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// publishedName is the file in the data folder that lists the folders which the latest
// daemon excluded. Hooks and wrappers never see that daemon's flags and variables.
const publishedName = "exclude.json"

// Publish tells the hooks and wrappers of a data folder what is excluded. It holds until
// the next daemon starts.
func (r *Retention) Publish(data string) error {
	path := filepath.Join(data, publishedName)
	text, err := json.Marshal(r.Excluded)
	old, unread := readFile(path)
	switch {
	case err != nil, len(r.Excluded) == 0 && errors.Is(unread, fs.ErrNotExist):
	case len(r.Excluded) == 0:
		err = os.Remove(path)
	case !bytes.Equal(old, text): // a start on a full disk must not need a write
		err = atomic.WriteFile(path, bytes.NewReader(text))
	}
	if err != nil {
		return fmt.Errorf("tell the hooks which folders are excluded: %w", err)
	}
	return nil
}

func readPublished(data string) (*Retention, error) {
	r := &Retention{}
	text, err := readFile(filepath.Join(data, publishedName))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &r.Excluded); err != nil {
		return nil, err
	}
	for _, folder := range r.Excluded {
		r.resolved = append(r.resolved, followLinks(folder))
	}
	return r, nil
}

// Excludes reports whether a hook or wrapper must keep no text of the work in directory,
// by these settings or by those that the daemon published. If a fault may hide an excluded
// folder it must, and doubt is that fault. Call it after Resolve. It prints nothing.
func (s *Settings) Excludes(directory string) (excluded bool, doubt error) {
	if s.doubt != nil {
		return true, s.doubt
	}
	if err := s.Retention.settle(s.Home); err != nil {
		return true, s.located(err)
	}
	published, err := readPublished(s.Data)
	if err != nil {
		return true, fmt.Errorf("cannot read %s, which the daemon writes at its start: %w", filepath.Join(s.Data, publishedName), err)
	}
	return s.Retention.MayCover(directory) || published.MayCover(directory), nil
}
