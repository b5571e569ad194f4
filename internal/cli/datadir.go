package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"whowaits/internal/sys/datadir"
)

// needHistory fails if dir has no SQLite database.
func needHistory(dir datadir.Dir) error {
	if _, err := os.Stat(dir.Database()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no history at %s; name its folder with --data", dir.Database())
	}
	return nil
}

// claimFor takes dir for a command that cannot run beside its daemon.
func claimFor(command string, dir datadir.Dir) (release func(), err error) {
	if running, err := dir.Daemon(); err == nil {
		return nil, fmt.Errorf("whowaits is running on %s (pid %d); stop it, %s, and start it again", dir, running.Process.PID, command)
	}
	return dir.Claim()
}
