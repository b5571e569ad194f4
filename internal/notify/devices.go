package notify

import (
	"cmp"
	"context"
	"errors"

	"whowaits/internal/auth"
	"whowaits/internal/history/store"
	"whowaits/internal/notify/push"
	"whowaits/internal/session"
)

// Subscribe has Web Push sent to a device, in place of its earlier subscription.
func (n *Notifier) Subscribe(ctx context.Context, device auth.Device, s push.Subscription) error {
	if err := s.Check(); err != nil {
		return session.Refuse(session.Invalid, "invalid_subscription", "%v", err)
	}
	defer n.outboxes(ctx)
	return n.Store.AddPushSubscription(ctx, store.PushSubscription{
		DeviceID: device.ID, DeviceName: device.Name, Endpoint: s.Endpoint, P256dh: s.P256dh, Auth: s.Auth,
	})
}

// Unsubscribe ends a device's Web Push, also that which is queued.
func (n *Notifier) Unsubscribe(ctx context.Context, device auth.Device) error {
	defer n.outboxes(ctx)
	return n.Store.RemovePushSubscription(ctx, device.ID, "")
}

func (n *Notifier) forget(ctx context.Context, s *store.PushSubscription) {
	warn(ctx, n.Store.RemovePushSubscription(ctx, s.DeviceID, s.Endpoint))
}

func (n *Notifier) outboxes(ctx context.Context) []*outbox {
	all, err := n.readOutboxes(ctx)
	warn(ctx, err)
	return all
}

// readOutboxes returns one for each target, devices first. It reads the subscriptions
// afresh, and with an error keeps to those that it knew.
func (n *Notifier) readOutboxes(ctx context.Context) (all []*outbox, err error) {
	n.browsersMu.Lock()
	defer n.browsersMu.Unlock()
	var stored []store.PushSubscription
	err = n.agreeOnKeyLocked(ctx)
	if err == nil {
		stored, err = n.Store.PushSubscriptions(ctx)
	}
	if err == nil {
		n.memory.set(func(e *essentials) { e.Subscriptions = stored })
	}
	known := n.browsers
	n.browsers = map[store.PushSubscription]*outbox{}
	for _, s := range n.memory.get().Subscriptions {
		if !n.Active(s.DeviceID) {
			continue
		}
		browser := push.New(n.identity, s.DeviceName, push.Subscription{Endpoint: s.Endpoint, P256dh: s.P256dh, Auth: s.Auth})
		n.browsers[s] = cmp.Or(known[s], newOutbox(n, browser, &s))
		all = append(all, n.browsers[s])
		delete(known, s)
	}
	for _, o := range known {
		o.close(errors.New("the device is no longer subscribed"))
	}
	return append(all, n.fixed...), err
}
