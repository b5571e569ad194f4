package daemon

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"whowaits/internal/fleet"
	"whowaits/internal/history/store"
	"whowaits/internal/server"
	"whowaits/internal/session"
)

// join has the daemon share its board with the others that use the database at url.
func (d *Daemon) join(ctx context.Context, url string, storage *storage, machine session.Machine, served *server.Options) error {
	config, err := store.PostgresConfig(url)
	if err != nil {
		return err
	}
	// The line is up only once the tables are, and the store goes down with it.
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error { return storage.connect(ctx) }
	link, err := fleet.NewLink(ctx, config, machine)
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, func() error {
		go link.Pool.Close() // it waits long for a server that is silent
		return nil
	})
	link.Watch(func(down error) {
		if down != nil {
			storage.history.Lose(down)
		}
	})
	d.shareRows(ctx, link, served)
	d.relay(ctx, link, served)
	d.tasks.Go(func() { link.Run(ctx) })
	return nil
}

// shareRows shows this machine's sessions on the others, and theirs here.
func (d *Daemon) shareRows(ctx context.Context, link *fleet.Link, served *server.Options) {
	board := fleet.NewSync(link, d.Hub, served.Store, served.Catalog.Learn)
	served.Catalog.Follow(board.Committed)
	d.tasks.Go(func() { board.Run(ctx) })
}

// relay has answers reach the machine that holds their session, and has devices and
// the set-up of notifications hold on every machine.
func (d *Daemon) relay(ctx context.Context, link *fleet.Link, served *server.Options) {
	served.Control.Relay = fleet.NewRelay(link, d.Hub.Fleet)
	served.Host.Machine = link.Machine.ID
	d.Gate.Codes = fleet.Codes{Link: link}
	for _, task := range []func(context.Context){
		fleet.NewReceiver(link, served.Control.Carry).Run,
		link.Follow(fleet.DevicesTopic, d.Gate.Reload),
		link.Follow(fleet.NotificationsTopic, served.Notifier.Refresh),
	} {
		d.tasks.Go(func() { task(ctx) })
	}
}
