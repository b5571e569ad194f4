// Package push sends Web Push (RFC 8030), encrypted by RFC 8291 and signed by RFC 8292.
package push

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"whowaits/internal/notify/channel"
)

// Name is this channel's name.
const Name = "push"

const (
	// lifetime is how long a service keeps a message for a device that is offline.
	lifetime = 24 * time.Hour
	// tokenUse is how long a VAPID token is used. It is good for 12 hours, and Apple
	// wants a new one at most hourly.
	tokenUse = 6 * time.Hour
	// noContact is sent if the user gives none, since services refuse a token without.
	noContact = "mailto:whowaits@example.com"
)

// Identity is who the push services take us for.
type Identity struct {
	PrivateKey, PublicKey string // in base64url
	Contact               string // a mailto: or https: URL, or empty
}

// NewIdentity returns an identity with a new key pair.
func NewIdentity() (id Identity, err error) {
	id.PrivateKey, id.PublicKey, err = webpush.GenerateVAPIDKeys()
	return id, err
}

// Browser is a channel.Sender for one subscription.
type Browser struct {
	identity     Identity
	name         string
	subscription Subscription

	mu       sync.Mutex
	token    string
	signedAt time.Time
}

// New returns the sender to a device's browser.
func New(identity Identity, device string, s Subscription) *Browser {
	return &Browser{identity: identity, name: device, subscription: s}
}

// Traits says that Safari takes no clearing: it must show every push, and would
// alert the user again to say that nothing is needed.
func (b *Browser) Traits() channel.Traits {
	apple := strings.HasSuffix(b.subscription.host(), ".push.apple.com")
	return channel.Traits{Channel: Name, Target: b.name, Clears: !apple, Burst: 10, Interval: time.Second}
}

// Send pushes m. It takes the place of a message with its tag that the service still holds.
func (b *Browser) Send(ctx context.Context, m channel.Message) error {
	urgency := webpush.UrgencyNormal
	if m.Urgent {
		urgency = webpush.UrgencyHigh
	}
	s := &b.subscription
	_, err := webpush.SendNotificationWithContext(ctx, encode(&m), //nolint:bodyclose // transport returns no response
		&webpush.Subscription{Endpoint: s.Endpoint, Keys: webpush.Keys{P256dh: s.P256dh, Auth: s.Auth}},
		&webpush.Options{
			HTTPClient: transport{b}, Topic: m.Tag, TTL: int(lifetime.Seconds()), Urgency: urgency, RecordSize: recordSize,
			VAPIDPrivateKey: b.identity.PrivateKey, VAPIDPublicKey: b.identity.PublicKey,
			Subscriber: strings.TrimPrefix(cmp.Or(b.identity.Contact, noContact), "mailto:"), // the library adds it
		})
	refusal, answered := errors.AsType[*channel.Error](err)
	switch {
	case answered && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusGone):
		refusal.Reason, refusal.Expired = "the subscription has expired; turn notifications on again on that device", true
	case err != nil && !answered: // its words may hold the endpoint
		return errors.New("the message could not be encrypted for this subscription")
	}
	return err
}

// transport sends the library's requests by the rules of all channels.
type transport struct{ *Browser }

func (t transport) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", t.reuse(request.Header.Get("Authorization")))
	return nil, channel.Do(request)
}

// reuse returns the token in use, which becomes fresh once it is old.
func (b *Browser) reuse(fresh string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	// By the wall clock, which goes on while a laptop sleeps.
	if now := time.Now().Round(0); now.Sub(b.signedAt).Abs() > tokenUse {
		b.token, b.signedAt = fresh, now
	}
	return b.token
}
