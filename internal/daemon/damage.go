package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"whowaits/internal/fleet/spool"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

const folderAdvice = "see that the data folder can be written and its disk has room, or choose another with --data"

// openArchive connects to the SQLite file, and rebuilds it if it is damaged, now or later.
func (d *Daemon) openArchive(ctx context.Context, s *storage) error {
	if err := s.archive.Open(ctx, s.connect); errors.Is(err, store.ErrNewer) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w; %s", err, folderAdvice)
	}
	s.history.YieldTo(func() error {
		full := s.archive.Dir.Room()
		if ctx.Err() != nil { // at a stop, what waits in memory may use the reserve
			return nil
		}
		return full
	})
	d.tasks.Go(func() { s.archive.WatchForDamage(ctx) })
	return nil
}

// openSpool keeps what can be read of a spool that is damaged.
func openSpool(ctx context.Context, dir datadir.Dir, history *store.Store) (s *spool.Spool, err error) {
	sign := store.Inspect(dir.Spool())
	if sign == nil {
		s, sign = spool.Open(ctx, dir.Spool(), history)
	}
	if !store.IsDamage(sign) {
		return s, sign
	}
	if err := dir.SetAside(dir.Spool(), sign, func(successor string) (string, string, error) {
		writes, all, err := spool.Rescue(ctx, dir.Spool(), successor, history)
		outcome := "no write that waited for the shared database is lost"
		if !all {
			outcome = "may be lost: timeline entries, answers and hosted messages that waited for the shared database"
		}
		return outcome, fmt.Sprintf("Writes kept: %d.", writes), err
	}); err != nil {
		return nil, fmt.Errorf("%s is damaged, and cannot be rebuilt: %w", dir.Spool(), err)
	}
	return spool.Open(ctx, dir.Spool(), history)
}

func vetWorkspaces(dir datadir.Dir) error {
	return dir.Vet(dir.Workspaces(), func(data []byte) error { return json.Unmarshal(data, new([]session.Folder)) },
		"[]", "lost: the workspaces that were added while running, which must be added again")
}
