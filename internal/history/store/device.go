package store

import (
	"context"
	"errors"
	"slices"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Devices returns every paired device.
func (s *Store) Devices(ctx context.Context) ([]auth.Device, error) {
	devices, err := get(ctx, s, "list the devices", func(t *tx) ([]auth.Device, error) {
		var one fact
		revoked, err := collect(t, `SELECT device_id FROM revocations`, nil, &one, &one.Revoked)
		s.forgotten.note(revoked...) // those of other machines
		if err != nil {
			return nil, err
		}
		var d auth.Device
		return collect(t, `SELECT id, name, role, hash, created_at, used_at FROM devices ORDER BY created_at`, nil, &d,
			&d.ID, &d.Name, &d.Role, &d.Hash, &d.CreatedAt, &d.UsedAt)
	})
	return slices.DeleteFunc(devices, func(d auth.Device) bool { return s.forgotten.Revoked(d.ID) }), err
}

// AddDevice stores d, and revokes the device whose id is replaces, if any.
func (s *Store) AddDevice(ctx context.Context, d auth.Device, replaces string) error {
	return s.change(ctx, "store device "+d.Name, func(t *tx) error {
		if err := errors.Join(s.revoke(t, replaces), s.exempt(d.ID, d.CreatedAt)); err != nil {
			return err
		}
		t.exec(`INSERT INTO devices (id, name, role, hash, created_at, used_at) VALUES (?, ?, ?, ?, ?, ?)`,
			d.ID, d.Name, d.Role, d.Hash, d.CreatedAt, d.UsedAt)
		return nil
	})
}

// RenameDevice changes a device's name. One that is not stored is no error.
func (s *Store) RenameDevice(ctx context.Context, id, name string) error {
	return s.exec(ctx, "rename device "+id, `UPDATE devices SET name = ? WHERE id = ?`, name, id)
}

// DeleteDevice revokes a device for good, with its push subscription. One that is not stored is no error.
func (s *Store) DeleteDevice(ctx context.Context, id string) error {
	return s.change(ctx, "delete device "+id, func(t *tx) error { return s.revoke(t, id) })
}

func (s *Store) revoke(t *tx, id string) error {
	t.deleteDevice(id)
	if t.err == nil && id != "" {
		s.forgotten.note(fact{Revoked: id})
	}
	return t.err
}

// exempt keeps a device that is new here from being taken for one that a census shows to be revoked.
func (s *Store) exempt(id string, pairedAt session.Time) error {
	if !s.forgotten.missed(s.censusName(), id, pairedAt) {
		return nil
	}
	return s.forgotten.add(fact{Exempt: id})
}

func (t *tx) deleteDevice(id string) {
	if id == "" { // the admin token's subscription has this id
		return
	}
	t.exec(`DELETE FROM push_subscriptions WHERE device_id = ?`, id)
	t.exec(`INSERT INTO revocations (device_id) VALUES (?) ON CONFLICT DO NOTHING`, id)
	t.exec(`DELETE FROM devices WHERE id = ?`, id)
}

// SetDeviceUsed records when a device last made a request, unless a later one is on record.
func (s *Store) SetDeviceUsed(ctx context.Context, id string, at session.Time) error {
	return s.exec(ctx, "record the use of device "+id, `UPDATE devices SET used_at = ? WHERE id = ? AND used_at < ?`, at, id, at)
}
