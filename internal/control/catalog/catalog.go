// Package catalog is the stored side of the workspaces: it lists and edits what is
// stored of sessions, keeps the host in step with each edit, tells the hub of every commit,
// and moves a workspace's version when its lists change.
//
// A version moves after the commit and before the write returns.
package catalog

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"whowaits/internal/control/host"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// Options configures a Catalog.
type Options struct {
	Store      *store.Store
	Host       *host.Host
	Hub        *live.Hub
	Workspaces *workspace.Registry
	// CatchUp returns once what a session's transcript holds is stored, or ctx ends.
	CatchUp func(ctx context.Context, id string)
	// Committed passes each commit to the index, and Sweep tells it that another machine
	// has removed a session. Neither may block.
	Committed func(store.Commit)
	Sweep     func()
}

// Catalog lists and edits stored sessions.
type Catalog struct {
	Options

	renaming sync.Mutex // so that clients hear of names in the order in which they were stored
	edits    atomic.Int64

	hearing sync.Mutex
	hearers []func(store.Commit)
}

// New returns a Catalog that follows every commit from now on.
func New(o Options) *Catalog {
	c := &Catalog{Options: o}
	o.Store.OnCommit(c.announce)
	return c
}

// Find returns what is stored of a session, even of one that the live view has shown
// only just now, or session.ErrNotFound.
func (c *Catalog) Find(ctx context.Context, id string) (session.Record, error) {
	record, err := c.Store.Record(ctx, id)
	if !errors.Is(err, session.ErrNotFound) {
		return record, err
	}
	if err := c.Flush(ctx); err != nil {
		return record, err
	}
	return c.Store.Record(ctx, id)
}

// Flush returns once all that the live view has shown is stored.
func (c *Catalog) Flush(ctx context.Context) error {
	if err := c.Host.Flush(ctx); err != nil {
		return err
	}
	c.Hub.AwaitOthers(ctx)
	return c.Hub.Flush(ctx)
}
