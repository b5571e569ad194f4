package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/catalog"
	"whowaits/internal/config"
	"whowaits/internal/datadir"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/spool"
	"whowaits/internal/store"
)

// lastWrites is how long a daemon that stops waits for a shared database.
const lastWrites = 5 * time.Second

// journal takes the writes that no transcript could repeat.
type journal interface {
	live.Store
	catalog.Journal
}

// storage is where a daemon keeps things.
type storage struct {
	history *store.Store
	spool   *spool.Spool // nil unless the database is shared
	journal journal      // the spool, or else the history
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
	history, err := store.New(cmp.Or(settings.DB, dir.Database()), machine)
	if err != nil {
		return nil, err
	}
	d.cleanups = append(d.cleanups, history.Close)
	history.Intend(keeping(settings))
	s := &storage{history: history, journal: history, connect: func(ctx context.Context) error {
		return history.Connect(ctx, func(ctx context.Context) error { return keep(ctx, history, settings, agents) })
	}}
	if settings.DB == "" {
		return s, d.openArchive(ctx, dir, s, machine)
	}
	switch err := s.connect(ctx); {
	case errors.Is(err, session.ErrNoDatabase):
		slog.Warn("starting without the history", "error", err)
	case err != nil:
		return nil, err
	}
	if s.spool, err = openSpool(ctx, dir, history); err != nil {
		return nil, fmt.Errorf("%w; %s", err, folderAdvice)
	}
	s.journal, d.cleanups = s.spool, append(d.cleanups, s.spool.Close)
	context.AfterFunc(ctx, func() {
		time.AfterFunc(lastWrites, func() { history.Lose(errors.New("the daemon is stopping")) })
	})
	return s, nil
}
