package mcpproxy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"whowaits/internal/agent"
)

// Remove deletes the logs of these sessions from a data folder. An id is that of a
// wrapper, or of an agent's session that a wrapper has at any time been joined to: its
// whole log then goes. A wrapper that still runs goes on relaying, and records no more.
// Remove reads every log, so give it many ids at once.
func Remove(dataDir string, sessionIDs ...string) error {
	dir := folderIn(dataDir)
	entries, err := os.ReadDir(string(dir))
	if errors.Is(err, fs.ErrNotExist) || len(sessionIDs) == 0 {
		return nil
	}
	named := map[string]bool{}
	for _, id := range sessionIDs {
		named[id] = id != ""
	}
	for _, entry := range entries {
		if id, isLog := strings.CutSuffix(entry.Name(), logSuffix); isLog && entry.Type().IsRegular() {
			err = errors.Join(err, dir.removeIfNamed(id, named))
		}
	}
	if err != nil {
		return fmt.Errorf("remove MCP logs: %w", err)
	}
	return nil
}

func (f folder) removeIfNamed(id string, named map[string]bool) error {
	if !named[id] {
		if joined, err := joinedToAny(f.log(id), named); !joined {
			return unlessGone(err)
		}
	}
	// In this order, since a wrapper looks for its log after it has written its marker.
	return errors.Join(unlessGone(os.Remove(f.log(id))), unlessGone(os.Remove(f.marker(id))))
}

func joinedToAny(log string, named map[string]bool) (bool, error) {
	file, _, err := agent.Open(log)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		var r record
		line, err = lines.ReadBytes('\n')
		if bytes.Contains(line, []byte(`"joined_to"`)) && json.Unmarshal(line, &r) == nil && named[r.JoinedTo] {
			return true, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return false, err
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
