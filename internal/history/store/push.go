package store

import (
	"context"
	"fmt"
)

// PushSubscription is where one device gets Web Push.
type PushSubscription struct {
	DeviceID   string `json:"DeviceID"`
	DeviceName string `json:"DeviceName"`
	Endpoint   string `json:"Endpoint"`
	P256dh     string `json:"P256dh"`
	Auth       string `json:"Auth"`
}

// PushSubscriptions returns every subscription, by its device's name.
func (s *Store) PushSubscriptions(ctx context.Context) (all []PushSubscription, err error) {
	err = s.read(ctx, func(t *tx) error {
		var p PushSubscription
		all, err = collect(t, `SELECT device_id, device_name, endpoint, p256dh, auth FROM push_subscriptions ORDER BY device_name, device_id`,
			nil, &p, &p.DeviceID, &p.DeviceName, &p.Endpoint, &p.P256dh, &p.Auth)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the push subscriptions: %w", err)
	}
	return all, nil
}

// AddPushSubscription stores p in place of any with its device or its endpoint.
func (s *Store) AddPushSubscription(ctx context.Context, p PushSubscription) error {
	err := s.write(ctx, func(t *tx) error {
		if err := t.exec(`DELETE FROM push_subscriptions WHERE device_id = ? OR endpoint = ?`, p.DeviceID, p.Endpoint); err != nil {
			return err
		}
		return t.exec(`INSERT INTO push_subscriptions (device_id, device_name, endpoint, p256dh, auth) VALUES (?, ?, ?, ?, ?)`,
			p.DeviceID, p.DeviceName, p.Endpoint, p.P256dh, p.Auth)
	})
	if err != nil {
		return fmt.Errorf("store the push subscription of %s: %w", p.DeviceName, err)
	}
	return nil
}

// RemovePushSubscription removes a device's subscription, but if an endpoint is
// given, only one that still has it.
func (s *Store) RemovePushSubscription(ctx context.Context, deviceID, endpoint string) error {
	matching := conditions{}.and(`device_id = ?`, deviceID)
	if endpoint != "" {
		matching = matching.and(`endpoint = ?`, endpoint)
	}
	err := s.write(ctx, func(t *tx) error { return t.exec(`DELETE FROM push_subscriptions`+matching.where(), matching.args...) })
	if err != nil {
		return fmt.Errorf("remove the push subscription of device %s: %w", deviceID, err)
	}
	return nil
}

// PushKey returns the VAPID key pair, which is the given one if there was none.
func (s *Store) PushKey(ctx context.Context, newPrivate, newPublic string) (private, public string, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := t.exec(`INSERT INTO push_key (id, private_key, public_key) VALUES (1, ?, ?) ON CONFLICT DO NOTHING`, newPrivate, newPublic); err != nil {
			return err
		}
		_, err := t.one(`SELECT private_key, public_key FROM push_key`, nil, &private, &public)
		return err
	})
	if err != nil {
		return "", "", fmt.Errorf("read the Web Push key: %w", err)
	}
	return private, public, nil
}
