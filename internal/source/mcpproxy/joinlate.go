package mcpproxy

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// IsProcess reports whether s was read from a wrapper's log. Its client may have an agent's own name.
func IsProcess(s *session.Session) bool {
	return s.Prompts == 0 && strings.HasPrefix(s.Title, titlePrefix)
}

// Join writes into a wrapper's log which session it served, as the wrapper would have had it
// known. It does nothing if the log is gone, or names a session by now.
func Join(dataDir, id, sessionID string) error {
	dir := folderIn(dataDir)
	joined, torn, err := lastFacts(dir.log(id))
	if err != nil || joined.Type == "" || joined.JoinedTo != "" {
		return unlessGone(err)
	}
	joined.JoinedTo = sessionID
	w := &logWriter{dir: dir, id: id, begun: true, torn: torn}
	if !w.append(joined) {
		if _, err := os.Stat(dir.log(id)); err != nil {
			return unlessGone(err)
		}
		return errors.New("cannot write to " + dir.log(id))
	}
	w.hide()
	return nil
}

// lastFacts returns a log's latest record of its process, and whether it ends in half a line.
func lastFacts(log string) (last record, torn bool, err error) {
	file, _, err := agent.Open(log)
	if err != nil {
		return last, false, err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return last, len(line) > 0, nil
		} else if err != nil {
			return last, false, err
		}
		var r record
		if json.Unmarshal(line, &r) == nil && r.Type == typeProcess {
			last = r
		}
	}
}
