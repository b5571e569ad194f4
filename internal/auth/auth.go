// Package auth decides who a bearer belongs to, and pairs and revokes devices.
// Checking a bearer touches memory only, and never waits for the store.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"whowaits/internal/session"
)

// Store keeps devices.
type Store interface {
	Devices(ctx context.Context) ([]Device, error)
	AddDevice(ctx context.Context, d Device, replaces string) error
	RenameDevice(ctx context.Context, id, name string) error
	DeleteDevice(ctx context.Context, id string) error
	SetDeviceUsed(ctx context.Context, id string, at session.Time) error
}

// Gate knows the admin token, the devices and the open pairing codes.
type Gate struct {
	store     Store
	memo      Memo  // nil unless the store is shared
	shared    Codes // likewise; it makes the codes that devices ask for good at every daemon
	adminHash string
	// changing is held across each change of the devices in the store and each read
	// of them, so that an older read cannot undo a change.
	changing sync.Mutex

	spending sync.Mutex    // held while a code is looked up
	misses   *rate.Limiter // a code has only 32 bits

	mu     sync.RWMutex
	grants map[string]*grant // by the hash of the bearer
	codes  map[string]Code   // by hash
}

// NewGate loads the devices in store.
func NewGate(ctx context.Context, store Store, adminToken string) (*Gate, error) {
	g := newGate(store, adminToken)
	if err := g.Reload(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

func newGate(store Store, adminToken string) *Gate {
	return &Gate{store: store, adminHash: hash(adminToken), codes: map[string]Code{}, misses: rate.NewLimiter(rate.Every(3*time.Second), 20)}
}

// Identify returns the device that an Authorization header names, and notes its use.
func (g *Gate) Identify(authorization string) (Device, bool) {
	scheme, bearer, _ := strings.Cut(authorization, " ")
	bearer = strings.TrimSpace(bearer)
	if bearer == "" || !strings.EqualFold(scheme, "Bearer") {
		return Device{}, false
	}
	// Comparing hashes leaks nothing of the bearer through timing.
	key := appendHash(make([]byte, 0, 2*sha256.Size), bearer) // on the stack, as every request comes here
	if string(key) == g.adminHash {
		return Device{Name: "admin token", Role: Admin}, true
	}
	g.mu.RLock()
	held := g.grants[string(key)]
	g.mu.RUnlock()
	if held == nil {
		return Device{}, false
	}
	held.usedAt.Store(int64(session.Now()))
	return held.current(), true
}

// RandomHex returns n random bytes in hexadecimal.
func RandomHex(n int) string {
	b := make([]byte, n)
	_, _ = rand.Read(b) // it never fails
	return hex.EncodeToString(b)
}

func hash(secret string) string { return string(appendHash(nil, secret)) }

func appendHash(to []byte, secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return hex.AppendEncode(to, sum[:])
}
