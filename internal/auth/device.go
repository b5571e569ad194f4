package auth

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"whowaits/internal/session"
)

// ErrNoDevice says that no paired device has an id.
var ErrNoDevice = errors.New("no paired device has this id")

// longestName is how many characters of a device's name are kept.
const longestName = 64

// storeUseEvery bounds how much of Device.UsedAt a crash can lose.
const storeUseEvery = 10 * time.Minute

// Device is a browser or a program with a bearer of its own. The admin token
// passes for a device with no ID, which cannot be revoked.
type Device struct {
	ID        string       `json:"ID"`
	Name      string       `json:"Name"`
	Role      Role         `json:"Role"`
	Hash      string       `json:"Hash"` // of its bearer
	CreatedAt session.Time `json:"CreatedAt"`
	UsedAt    session.Time `json:"UsedAt"` // when its latest request began

	life context.Context // ends when it is revoked; nil if it cannot be
}

// WhileActive returns a context that also ends when d is revoked or replaced.
// Call release once the work is over.
func (d Device) WhileActive(parent context.Context) (ctx context.Context, release func()) {
	if d.life == nil {
		return parent, func() {}
	}
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(d.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// grant is a device that the gate lets in.
type grant struct {
	device Device
	end    context.CancelFunc // of device.life
	name   atomic.Pointer[string]
	usedAt atomic.Int64
}

func newGrant(d Device) *grant {
	held := &grant{device: d}
	held.device.life, held.end = context.WithCancel(context.Background())
	held.name.Store(&d.Name)
	held.usedAt.Store(int64(d.UsedAt))
	return held
}

func (held *grant) current() Device {
	d := held.device
	d.Name, d.UsedAt = *held.name.Load(), session.Time(held.usedAt.Load())
	return d
}

// Devices returns the paired devices, oldest first.
func (g *Gate) Devices() []Device {
	g.mu.RLock()
	defer g.mu.RUnlock()
	devices := make([]Device, 0, len(g.grants))
	for _, held := range g.grants {
		devices = append(devices, held.current())
	}
	slices.SortFunc(devices, func(a, b Device) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return devices
}

// Active reports whether a device is paired: not once it is revoked or
// replaced. The admin token, whose id is empty, always is.
func (g *Gate) Active(deviceID string) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return deviceID == "" || g.findLocked(deviceID) != nil
}

func (g *Gate) findLocked(id string) *grant {
	for _, held := range g.grants {
		if held.device.ID == id {
			return held
		}
	}
	return nil
}

// Rename gives a device another name. Its bearer and its requests in progress go on.
func (g *Gate) Rename(ctx context.Context, id, name string) (Device, error) {
	name = session.Excerpt(name, longestName)
	if name == "" {
		return Device{}, session.Refuse(session.Invalid, "invalid_name", "a device's name cannot be blank")
	}
	g.changing.Lock()
	defer g.changing.Unlock()
	g.mu.RLock()
	held := g.findLocked(id)
	g.mu.RUnlock()
	if held == nil {
		return Device{}, ErrNoDevice
	}
	if err := g.store.RenameDevice(ctx, id, name); err != nil {
		return Device{}, err
	}
	held.name.Store(&name)
	g.remember()
	return held.current(), nil
}

// Revoke ends a device for good: its bearer, its requests in progress and the
// codes that it asked for. If the store fails, nothing has changed.
func (g *Gate) Revoke(ctx context.Context, id string) error {
	if id == "" || !g.Active(id) {
		return ErrNoDevice
	}
	g.changing.Lock()
	defer g.changing.Unlock()
	if err := g.store.DeleteDevice(ctx, id); err != nil {
		return err
	}
	defer g.remember()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropLocked(id)
	return nil
}

func (g *Gate) dropLocked(id string) {
	if held := g.findLocked(id); held != nil {
		delete(g.grants, held.device.Hash)
		held.end()
	}
}

// Run stores when each device was last used, now and then and once more when
// ctx ends, so that no request has to.
func (g *Gate) Run(ctx context.Context) {
	stored := map[string]session.Time{}
	ticker := time.NewTicker(storeUseEvery)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			running = false
		}
		for _, d := range g.Devices() {
			if d.UsedAt == stored[d.ID] {
				continue
			}
			if err := g.store.SetDeviceUsed(context.WithoutCancel(ctx), d.ID, d.UsedAt); err != nil {
				slog.Warn("cannot store when a device was last used", "error", err)
				break
			}
			stored[d.ID] = d.UsedAt
		}
	}
}
