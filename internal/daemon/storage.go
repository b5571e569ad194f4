package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/config"
	"whowaits/internal/control"
	"whowaits/internal/fleet/spool"
	"whowaits/internal/history/recovery"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
	"whowaits/internal/source/mcpproxy"
	"whowaits/internal/source/report"
	"whowaits/internal/sys/datadir"
)

// lastWrites is how long a daemon that stops waits for a shared database.
const lastWrites = 5 * time.Second

// durableWriter takes the writes that no transcript could repeat.
type durableWriter interface {
	live.Store
	control.Store
	Transcribe(ctx context.Context, id string, b session.Batch) error
}

// storage is where a daemon keeps things.
type storage struct {
	archive *recovery.Archive
	upkeep  *recovery.Upkeep
	history *store.Store
	spool   *spool.Spool  // nil unless the database is shared
	writer  durableWriter // the spool, or else the history
	// connect readies the history, unless it is ready.
	connect func(context.Context) error
}

// openStorage succeeds with a shared database that is away, but not with one that turns us down.
func (d *Daemon) openStorage(ctx context.Context, settings *config.Settings, machine session.Machine, agents []agent.Agent) (*storage, error) {
	dir := datadir.Dir(settings.Data)
	_ = dir.Room() // a start needs the reserve if the disk is full
	if err := vetWorkspaces(dir); err != nil {
		return nil, err
	}
	archive, err := recovery.New(dir, settings.DB, machine)
	if err != nil {
		return nil, err
	}
	history := archive.History
	d.cleanups = append(d.cleanups, history.Close)
	history.Intend(retention(settings))
	s := &storage{archive: archive, history: history, writer: history}
	s.connect = func(ctx context.Context) error {
		return history.Connect(ctx, func(ctx context.Context) error {
			// What has waited since the last run must be stored before a new setting can hide it.
			if s.spool != nil {
				if err := s.spool.Send(ctx); err != nil {
					return err
				}
			}
			return keep(ctx, history, settings, agents)
		})
	}
	s.upkeep = recovery.NewUpkeep(archive, s.forget)
	if settings.DB == "" {
		return s, d.openArchive(ctx, s)
	}
	writes, err := memoOf(settings, "writes", machine.ID)
	if err != nil {
		return nil, err
	}
	history.CountWritesIn(writes)
	d.cleanups = append(d.cleanups, func() error { history.SaveWriteCount(); return nil })
	if s.spool, err = openSpool(ctx, dir, history); err != nil {
		return nil, fmt.Errorf("%w; %s", err, folderAdvice)
	}
	s.writer, d.cleanups = s.spool, append(d.cleanups, s.spool.Close)
	switch err := s.connect(ctx); {
	case errors.Is(err, session.ErrNoDatabase):
		slog.Warn("starting without the history", "error", err)
	case err != nil:
		return nil, err
	}
	context.AfterFunc(ctx, func() {
		time.AfterFunc(lastWrites, func() { history.Lose(errors.New("the daemon is stopping")) })
	})
	return s, nil
}

// forget removes the words of some sessions from the files that others than the history write.
func (s *storage) forget(ctx context.Context, ids []string) error {
	data := string(s.archive.Dir)
	err := errors.Join(hook.Remove(data, ids...), mcpproxy.Remove(data, ids...), report.Remove(ctx, data, ids...))
	if s.spool != nil {
		err = errors.Join(err, s.spool.Forget(ctx, ids))
	}
	return err
}

// startUpkeep comes once every commit has its hearer.
func (d *Daemon) startUpkeep(ctx context.Context, s *storage) {
	d.tasks.Go(func() { s.upkeep.Run(ctx) })
	d.cleanups = append(d.cleanups, s.upkeep.Close)
}
