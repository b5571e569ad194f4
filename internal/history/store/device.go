package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Devices returns every paired device.
func (s *Store) Devices(ctx context.Context) (devices []auth.Device, err error) {
	err = s.read(ctx, func(t *tx) error {
		var d auth.Device
		devices, err = collect(t, `SELECT id, name, role, hash, created_at, used_at FROM devices ORDER BY created_at`, nil, &d,
			&d.ID, &d.Name, &d.Role, &d.Hash, &d.CreatedAt, &d.UsedAt)
		if err != nil {
			return err
		}
		var one fact
		revoked, err := collect(t, `SELECT device_id FROM revocations`, nil, &one, &one.Revoked)
		s.forgotten.note(revoked...) // those of other machines
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the devices: %w", err)
	}
	return slices.DeleteFunc(devices, func(d auth.Device) bool { return s.forgotten.Revoked(d.ID) }), nil
}

// AddDevice stores d, and revokes the device whose id is replaces, if any.
func (s *Store) AddDevice(ctx context.Context, d auth.Device, replaces string) error {
	err := s.write(ctx, func(t *tx) error {
		if err := errors.Join(s.revoke(t, replaces), s.exempt(d.ID, d.CreatedAt)); err != nil {
			return err
		}
		return t.exec(`INSERT INTO devices (id, name, role, hash, created_at, used_at) VALUES (?, ?, ?, ?, ?, ?)`,
			d.ID, d.Name, d.Role, d.Hash, d.CreatedAt, d.UsedAt)
	})
	if err != nil {
		return fmt.Errorf("store device %s: %w", d.Name, err)
	}
	return nil
}

// DeleteDevice revokes a device for good, with its push subscription. One that is not stored is no error.
func (s *Store) DeleteDevice(ctx context.Context, id string) error {
	err := s.write(ctx, func(t *tx) error { return s.revoke(t, id) })
	if err != nil {
		return fmt.Errorf("delete device %s: %w", id, err)
	}
	return nil
}

func (s *Store) revoke(t *tx, id string) error {
	err := t.deleteDevice(id)
	if err == nil && id != "" {
		s.forgotten.note(fact{Revoked: id})
	}
	return err
}

// exempt keeps a device that is new here from being taken for one that a census shows to be revoked.
func (s *Store) exempt(id string, pairedAt session.Time) error {
	if !s.forgotten.missed(s.censusName(), id, pairedAt) {
		return nil
	}
	return s.forgotten.add(fact{Exempt: id})
}

func (t *tx) deleteDevice(id string) error {
	if id == "" { // the admin token's subscription has this id
		return nil
	}
	if err := t.exec(`DELETE FROM push_subscriptions WHERE device_id = ?`, id); err != nil {
		return err
	}
	if err := t.exec(`INSERT INTO revocations (device_id) VALUES (?) ON CONFLICT DO NOTHING`, id); err != nil {
		return err
	}
	return t.exec(`DELETE FROM devices WHERE id = ?`, id)
}

// SetDeviceUsed records when a device last made a request, unless a later one is on record.
func (s *Store) SetDeviceUsed(ctx context.Context, id string, at session.Time) error {
	err := s.write(ctx, func(t *tx) error {
		return t.exec(`UPDATE devices SET used_at = ? WHERE id = ? AND used_at < ?`, at, id, at)
	})
	if err != nil {
		return fmt.Errorf("record the use of device %s: %w", id, err)
	}
	return nil
}
