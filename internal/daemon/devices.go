package daemon

import (
	"context"
	"fmt"
	"slices"

	"whowaits/internal/auth"
	"whowaits/internal/config"
	"whowaits/internal/fleet"
	"whowaits/internal/history/recovery"
	"whowaits/internal/history/store"
	"whowaits/internal/sys/datadir"
)

func newGate(ctx context.Context, settings *config.Settings, archive *recovery.Archive, token string, link *fleet.Link) (*auth.Gate, error) {
	memo, err := memoOf(settings, "devices", "")
	if err != nil {
		return nil, err
	}
	if memo == nil {
		return auth.NewGate(ctx, archive.History, token)
	}
	return auth.NewSharedGate(ctx, archive.History, token, deviceMemo{memo, archive.Forgotten}, fleet.Codes{Link: link}), nil
}

// deviceMemo leaves out the devices that were revoked after it was saved.
type deviceMemo struct {
	auth.Memo
	forgotten *store.Forgotten
}

func (m deviceMemo) Load(v any) error {
	err := m.Memo.Load(v)
	if devices, ok := v.(*[]auth.Device); ok {
		*devices = slices.DeleteFunc(*devices, func(d auth.Device) bool { return m.forgotten.Revoked(d.ID) })
	}
	return err
}

// memoOf returns a file for part of what the database holds, or nil unless that is shared.
// What it held for another database, or another owner, is ignored.
func memoOf(settings *config.Settings, name, owner string) (memo auth.Memo, err error) {
	if settings.DB == "" {
		return nil, nil
	}
	db, err := store.PostgresConfig(settings.DB)
	if err != nil {
		return nil, err
	}
	file := datadir.Dir(settings.Data).Memo(name, fmt.Sprintf("%s@%s:%d/%s", db.User, db.Host, db.Port, db.Database)+owner)
	return file, file.Vet()
}
