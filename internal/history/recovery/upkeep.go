package recovery

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
)

const (
	snapshotEvery = time.Hour
	// lookEvery is how soon a scrub is tried again, and a change is noticed that no commit or news told of.
	lookEvery = 20 * time.Second
	// gatherFor lets one scrub serve deletions that come together.
	gatherFor = 500 * time.Millisecond
)

// Upkeep takes an archive's snapshots, and scrubs its data folder after each deletion.
type Upkeep struct {
	*Archive
	forget  func(ctx context.Context, ids []string) error
	news    sys.Signal
	failing bool
}

// NewUpkeep returns an Upkeep that has not started. forget removes sessions' words from
// the files that are neither a database of the history nor an original.
func NewUpkeep(a *Archive, forget func(ctx context.Context, ids []string) error) *Upkeep {
	return &Upkeep{Archive: a, forget: forget, news: sys.NewSignal()}
}

// Wake says that another machine may have deleted a session. It does not block.
func (u *Upkeep) Wake() {
	u.news.Raise()
}

// Run works until ctx ends.
func (u *Upkeep) Run(ctx context.Context) {
	removeStrayDrafts(u.Dir)
	outdated := !u.shared && !store.SnapshotIsCurrent(ctx, u.Dir.Snapshot())
	for {
		began := time.Now()
		err := u.Scrub(ctx)
		if !u.shared && (outdated || u.snapshotIsOld()) && u.History.Room() == nil {
			failure := u.History.SaveSnapshot(ctx, u.Dir.Snapshot())
			err, outdated = errors.Join(err, failure), failure != nil
		}
		u.report(ctx, err)
		// Pause, so that a long run of deletions leaves most of the time to other work.
		rest := gatherFor + min(2*time.Since(began), lookEvery/2)
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
			continue
		case <-u.History.Destructions():
		case <-u.news:
		}
		if !sys.Sleep(ctx, rest) {
			return
		}
	}
}

// snapshotIsOld goes by the wall clock, which runs on while a laptop sleeps.
func (u *Upkeep) snapshotIsOld() bool {
	info, err := os.Stat(u.Dir.Snapshot())
	return err != nil || time.Since(info.ModTime()).Abs() >= snapshotEvery
}

func (u *Upkeep) report(ctx context.Context, err error) {
	failing := err != nil && ctx.Err() == nil && !errors.Is(err, session.ErrNoDatabase)
	if failing && !u.failing {
		slog.Error("cannot look after the data folder; will try again", "error", err)
	}
	u.failing = failing
}

// Close takes a last snapshot. Call it once nothing else writes.
func (u *Upkeep) Close() error {
	if !u.shared && u.Dir.Full() == nil && u.Dir.Damage() == nil {
		if err := u.History.SaveSnapshot(context.Background(), u.Dir.Snapshot()); err != nil {
			slog.Warn("the last snapshot stays", "error", err)
		}
	}
	return nil
}

// Scrub removes from the data folder, but for the originals, every word of the sessions that are gone for good.
func (u *Upkeep) Scrub(ctx context.Context) error {
	if err := u.History.Reconcile(ctx); err != nil {
		return err
	}
	return u.History.Scrub(ctx, func(ids []string) error {
		removeStrayDrafts(u.Dir)
		return errors.Join(u.scrubSnapshot(ctx, ids), u.scrubAsides(ctx, ids), u.forget(ctx, ids))
	})
}

func (u *Upkeep) scrubSnapshot(ctx context.Context, ids []string) error {
	if !u.shared {
		err := u.History.SaveSnapshot(ctx, u.Dir.Snapshot())
		if err != nil && ctx.Err() == nil && u.Dir.Full() != nil {
			return remove(u.Dir.Snapshot()) // the next comes when there is room
		}
		return err
	}
	// The history from before the import is still here.
	if !exists(u.Dir.Database()) {
		return remove(u.Dir.Snapshot())
	}
	return errors.Join(erase(ctx, u.Dir.Database(), ids), remove(u.Dir.Snapshot()))
}

// erase gives up on a file that it will never be able to change.
func erase(ctx context.Context, database string, ids []string) error {
	err := store.Erase(ctx, database, ids)
	if store.IsDamage(err) || errors.Is(err, store.ErrNewer) {
		slog.Warn("a database that is no longer in use may hold words of deleted sessions; delete it", "path", database, "error", err)
		return nil
	}
	return err
}

func (u *Upkeep) scrubAsides(ctx context.Context, ids []string) (err error) {
	for _, aside := range u.Dir.Asides(datadir.Replaced) {
		if database := datadir.Dir(aside.Folder).Database(); exists(database) {
			err = errors.Join(err, erase(ctx, database, ids))
		}
	}
	for _, aside := range u.Dir.Asides(datadir.Damaged) {
		switch name, _, _ := strings.Cut(aside.Summary, " "); {
		case aside.Summary != "" && filepath.Ext(name) != ".db":
		case mayBeOnlyCopy(aside):
			slog.Warn("what was set aside may hold words of deleted sessions, but also the only copy of others; delete it once you have no use for it", "folder", aside.Folder)
		default:
			err = errors.Join(err, aside.Remove())
		}
	}
	for _, log := range u.Dir.StrayLogs() {
		err = errors.Join(err, remove(log))
	}
	return err
}

// mayBeOnlyCopy reads that from the report, in today's wording or in that of format 1.
func mayBeOnlyCopy(aside datadir.Aside) bool {
	for _, words := range []string{store.OnlyCopy, "part of sessions", "no transcript", "hosted messages"} {
		if strings.Contains(aside.Summary, words) {
			return true
		}
	}
	return aside.Summary == ""
}

func remove(path string) error {
	if !exists(path) {
		return nil
	}
	return os.Remove(path)
}
