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
func (s *Store) PushSubscriptions(ctx context.Context) ([]PushSubscription, error) {
	var p PushSubscription
	return getAll(ctx, s, "list the push subscriptions",
		`SELECT device_id, device_name, endpoint, p256dh, auth FROM push_subscriptions ORDER BY device_name, device_id`,
		nil, &p, &p.DeviceID, &p.DeviceName, &p.Endpoint, &p.P256dh, &p.Auth)
}

// AddPushSubscription stores p in place of any with its device or its endpoint.
func (s *Store) AddPushSubscription(ctx context.Context, p PushSubscription) error {
	return s.change(ctx, "store the push subscription of "+p.DeviceName, func(t *tx) error {
		t.exec(`DELETE FROM push_subscriptions WHERE device_id = ? OR endpoint = ?`, p.DeviceID, p.Endpoint)
		t.exec(`INSERT INTO push_subscriptions (device_id, device_name, endpoint, p256dh, auth) VALUES (?, ?, ?, ?, ?)`,
			p.DeviceID, p.DeviceName, p.Endpoint, p.P256dh, p.Auth)
		return nil
	})
}

// RemovePushSubscription removes a device's subscription, but if an endpoint is
// given, only one that still has it.
func (s *Store) RemovePushSubscription(ctx context.Context, deviceID, endpoint string) error {
	matching := conditions{}.and(`device_id = ?`, deviceID)
	if endpoint != "" {
		matching = matching.and(`endpoint = ?`, endpoint)
	}
	return s.exec(ctx, "remove the push subscription of device "+deviceID,
		`DELETE FROM push_subscriptions`+matching.where(), matching.args...)
}

// PushKey returns the VAPID key pair, which is the given one if there was none.
func (s *Store) PushKey(ctx context.Context, newPrivate, newPublic string) (private, public string, err error) {
	err = s.write(ctx, func(t *tx) error {
		t.exec(`INSERT INTO push_key (id, private_key, public_key) VALUES (1, ?, ?) ON CONFLICT DO NOTHING`, newPrivate, newPublic)
		_, err := t.one(`SELECT private_key, public_key FROM push_key`, nil, &private, &public)
		return err
	})
	if err != nil {
		return "", "", fmt.Errorf("read the Web Push key: %w", err)
	}
	return private, public, nil
}
