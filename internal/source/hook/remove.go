package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"whowaits/internal/session"
)

// Remove takes the text of these sessions, and with it that of their subagents, out of
// what the hooks have recorded in a data folder. A session that still runs is treated
// from then on as one in an excluded folder: its status shows, and it can be answered.
func Remove(dataDir string, sessionIDs ...string) error {
	agents, err := os.ReadDir(string(folderOf(dataDir, "")))
	if errors.Is(err, fs.ErrNotExist) || len(sessionIDs) == 0 {
		return nil
	}
	named := func(says *session.Observation) bool { return slices.Contains(sessionIDs, says.SessionID) }
	for _, a := range agents {
		if a.Type().IsRegular() {
			continue
		}
		err = errors.Join(err, folderOf(dataDir, a.Name()).clear(context.Background(), named, func(pf *processFile) {
			for _, t := range pf.Threads {
				t.Removed = t.Removed || named(&t.Says)
			}
		}))
	}
	if err != nil {
		return fmt.Errorf("remove what the hooks recorded: %w", err)
	}
	return nil
}
