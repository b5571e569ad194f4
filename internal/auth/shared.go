package auth

import (
	"context"
	"log/slog"
)

// Memo keeps a value on this machine.
type Memo interface {
	Load(v any) error
	Save(v any) error
}

// Codes keeps pairing codes, by hash, where every daemon can take them.
type Codes interface {
	Add(ctx context.Context, hash string, c Code) error
	// Take removes a code and returns it. It is zero if there is none.
	Take(ctx context.Context, hash string) (Code, error)
}

// NewSharedGate returns a gate for a store that other daemons write too. It keeps a
// copy of the devices in memo, and starts from that if the store cannot be read.
func NewSharedGate(ctx context.Context, store Store, adminToken string, memo Memo, codes Codes) *Gate {
	g := newGate(store, adminToken)
	g.memo, g.shared = memo, codes
	if g.Reload(ctx) != nil {
		var devices []Device
		if err := memo.Load(&devices); err != nil {
			slog.Warn("no paired device is known until the database is back", "error", err)
		}
		g.adopt(devices)
	}
	return g
}

// Reload reads the devices afresh. One that is gone, or has another role, loses its requests in progress.
func (g *Gate) Reload(ctx context.Context) error {
	g.changing.Lock()
	defer g.changing.Unlock()
	devices, err := g.store.Devices(ctx)
	if err == nil {
		g.adopt(devices)
		g.remember()
	}
	return err
}

func (g *Gate) adopt(devices []Device) {
	g.mu.Lock()
	defer g.mu.Unlock()
	known := g.grants
	g.grants = make(map[string]*grant, len(devices))
	for _, d := range devices {
		held := known[d.Hash]
		if held == nil || held.device.Role != d.Role {
			held = newGrant(d)
		} else {
			delete(known, d.Hash)
			held.name.Store(&d.Name)
			held.usedAt.Store(max(held.usedAt.Load(), int64(d.UsedAt)))
		}
		g.grants[d.Hash] = held
	}
	for _, held := range known {
		held.end()
	}
}

// remember saves the devices in the memo. The caller holds g.changing.
func (g *Gate) remember() {
	if g.memo == nil {
		return
	}
	if err := g.memo.Save(g.Devices()); err != nil {
		slog.Error("cannot keep a copy of the paired devices; a start without the database would admit those of the older copy", "error", err)
	}
}
