package push

import (
	"crypto/ecdh"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"whowaits/internal/sys"
)

// Subscription is where a browser gets pushes, with the keys that they are encrypted to.
type Subscription struct {
	Endpoint, P256dh, Auth string
}

// Check says why s cannot be used. It comes from a device, so it must not make us
// send plain HTTP into the network.
func (s Subscription) Check() error {
	u, err := url.Parse(s.Endpoint)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && (u.Scheme != "http" || !sys.IsLoopback(u.Hostname())) {
		return errors.New("endpoint must be an https URL with no user in it")
	}
	if _, err := ecdh.P256().NewPublicKey(decode(s.P256dh)); err != nil {
		return errors.New("keys.p256dh must be a P-256 public key in base64url")
	}
	if len(decode(s.Auth)) != 16 {
		return errors.New("keys.auth must be 16 bytes in base64url")
	}
	return nil
}

// decode returns nil for what is not base64url.
func decode(key string) []byte {
	raw, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(key, "="))
	if err != nil {
		return nil
	}
	return raw
}

// host returns the name of the push service.
func (s Subscription) host() string {
	u, err := url.Parse(s.Endpoint)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}
