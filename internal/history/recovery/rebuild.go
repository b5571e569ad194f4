// Package recovery keeps a data folder's history safe from accidents, and its deletions final: it
// takes snapshots, rebuilds a damaged database, scrubs what was deleted, and makes and restores backups.
package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
)

const (
	// A running daemon rebuilds at most maxRebuilds times, rebuildPause apart, so
	// that a disk which is failing does not also fill with copies.
	maxRebuilds  = 3
	rebuildPause = time.Minute
)

// Archive is a store, with the data folder of the machine that uses it. The caller holds that folder's claim.
type Archive struct {
	Dir       datadir.Dir
	History   *store.Store
	Forgotten *store.Forgotten
	machine   session.Machine
	shared    bool
}

// New returns an archive that has not connected yet. url is empty unless the database is shared.
func New(dir datadir.Dir, url string, machine session.Machine) (*Archive, error) {
	forgotten, err := store.OpenForgotten(dir.Forgotten())
	if err != nil {
		return nil, err
	}
	history, err := store.New(cmp.Or(url, dir.Database()), machine)
	if err != nil {
		return nil, err
	}
	history.WriteDownIn(forgotten)
	return &Archive{Dir: dir, History: history, Forgotten: forgotten, machine: machine, shared: url != ""}, nil
}

// Open has connect open the SQLite file, which it rebuilds first if it is damaged or has gone missing.
func (a *Archive) Open(ctx context.Context, connect func(context.Context) error) error {
	err := cmp.Or(a.Dir.Damage(), store.Inspect(a.Dir.Database()))
	if !exists(a.Dir.Database()) && hadHistory(a.Dir) {
		err = store.Missing()
	}
	if err == nil {
		err = connect(ctx)
	}
	if a.Dir.Damage() != nil || store.IsDamage(err) {
		err = a.rebuild(ctx, err)
		if err == nil {
			err = connect(ctx)
		}
	}
	return err
}

func hadHistory(dir datadir.Dir) bool {
	return exists(dir.Database()) || exists(dir.Snapshot()) || exists(dir.Database()+"-wal")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// WatchForDamage rebuilds the SQLite file whenever it shows damage, until ctx ends.
func (a *Archive) WatchForDamage(ctx context.Context) {
	for tries := 1; ; tries++ {
		var sign error
		select {
		case <-ctx.Done():
			return
		case sign = <-a.History.Damage():
		}
		_ = a.Dir.MarkDamaged(sign) // without the mark it is found again, only later
		if tries > maxRebuilds {
			slog.Error("the database is damaged again; check the disk, and restart whowaits to rebuild it", "error", sign)
			return
		}
		if err := a.rebuild(ctx, sign); err != nil && ctx.Err() == nil {
			slog.Error("going on with the damaged database", "error", err)
		}
		if !sys.Sleep(ctx, rebuildPause) {
			return
		}
	}
}

// rebuild sets the SQLite file aside, and puts a new one in its place. sign is how the damage showed.
func (a *Archive) rebuild(ctx context.Context, sign error) error {
	slog.Warn("the database is damaged; rebuilding it", "error", sign)
	remains := store.Remains{Damaged: a.Dir.Database(), Snapshot: a.Dir.Snapshot(), Originals: originals.In(string(a.Dir)), Forgotten: a.Forgotten}
	err := a.History.Swap(ctx, func() error {
		return a.Dir.SetAside(remains.Damaged, sign, func(successor string) (string, string, error) {
			losses, err := store.Rebuild(ctx, remains, successor, a.machine)
			return losses.Summary(), losses.String(), err
		})
	})
	if err != nil {
		return fmt.Errorf("%s is damaged, and cannot be rebuilt: %w", remains.Damaged, err)
	}
	return nil
}
