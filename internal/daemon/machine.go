package daemon

import (
	"cmp"
	"context"
	"os"

	"whowaits/internal/config"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

// ThisMachine returns the id that a data folder keeps, under the name that the settings give.
func ThisMachine(dir datadir.Dir, settings *config.Settings) (session.Machine, error) {
	hostname, _ := os.Hostname()
	id, err := dir.MachineID(func() string {
		if settings.DB != "" {
			return ""
		}
		return store.LastMachine(context.Background(), dir.Database(), dir.Snapshot()).ID
	})
	return session.Machine{ID: id, Name: session.Excerpt(cmp.Or(settings.Machine, hostname, "this computer"), 64)}, err
}
