package daemon

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"whowaits/internal/control"
	"whowaits/internal/fleet"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/server/api"
	"whowaits/internal/session"
)

// newLink returns the link to the other machines that use the database at url, or nil if there is no url.
func (d *Daemon) newLink(ctx context.Context, url string, storage *storage, machine session.Machine) (*fleet.Link, error) {
	if url == "" {
		return nil, nil
	}
	config, err := store.PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	// The link is up only once the tables are, and the store goes down with it.
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error { return storage.connect(ctx) }
	link, err := fleet.NewLink(ctx, config, machine)
	if err != nil {
		return nil, err
	}
	d.cleanups = append(d.cleanups, func() error {
		go link.Pool.Close() // it waits long for a server that is silent
		return nil
	})
	link.Check = storage.history.CheckWrites
	link.Watch(func(down error) {
		if down != nil {
			storage.history.Lose(down)
		}
	})
	return link, nil
}

// relayOver returns the relay to other machines' sessions, or nil with no link.
func relayOver(link *fleet.Link, hub *live.Hub) control.Relay {
	if link == nil {
		return nil
	}
	return fleet.NewRelay(link, hub.Fleet)
}

// sharedAs returns this machine's id among the others, or "" with no link.
func sharedAs(link *fleet.Link) string {
	if link == nil {
		return ""
	}
	return link.Machine.ID
}

// join shows this machine's sessions on the others and theirs here, takes their
// requests, and has devices and the set-up of notifications hold on every machine.
func (d *Daemon) join(ctx context.Context, link *fleet.Link, served *api.Options) {
	rows := fleet.NewSync(link, d.Hub, served.Store, served.Catalog.Learn)
	served.Catalog.OnCommit(rows.Committed)
	for _, task := range []func(context.Context){
		rows.Run,
		fleet.NewReceiver(link, served.Control.Execute).Run,
		link.Follow(fleet.DevicesTopic, d.Gate.Reload),
		link.Follow(fleet.NotificationsTopic, served.Notifier.Refresh),
		link.Run,
	} {
		d.tasks.Go(func() { task(ctx) })
	}
}
