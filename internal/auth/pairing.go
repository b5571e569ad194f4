package auth

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"whowaits/internal/session"
)

// Errors of Pair.
var (
	ErrBadCode    = errors.New("the code is wrong, used or expired")
	ErrTooOften   = errors.New("too many wrong codes; wait a minute")
	ErrLesserRole = errors.New("the code is for a lesser role than this device has; it was not used")
	ErrOtherUser  = errors.New(`the code is only for the user who runs the daemon, on its computer; use the link that "whowaits open" prints`)
)

// CodeLifetime is how long a pairing code is good for.
const CodeLifetime = 5 * time.Minute

// Code is what a pairing code is good for.
type Code struct {
	Role    Role
	Expires session.Time
	Issuer  string // a device's id
	// OwnUser says that only a program of the daemon's own user may spend it, so that others
	// may see it, as they do a browser's command line. It is good only at this daemon.
	OwnUser bool
}

// Link returns the address that pairs the browser that opens it. The code is in
// the fragment, which reaches no proxy's log.
func Link(baseURL, code string) string { return baseURL + "/#pair=" + code }

// NewCode returns a single-use code that pairs a device in this role, at this daemon.
func (g *Gate) NewCode(role Role) (text string, expires session.Time) {
	text, expires = RandomHex(4), session.Now().Add(CodeLifetime)
	g.hold(hash(text), Code{Role: role, Expires: expires})
	return text, expires
}

// NewOwnUserCode is NewCode for a code that has OwnUser, and is good only while issuer is active.
func (g *Gate) NewOwnUserCode(issuer Device, role Role) (text string, expires session.Time) {
	text, expires = RandomHex(4), session.Now().Add(CodeLifetime)
	g.hold(hash(text), Code{Role: role, Expires: expires, Issuer: issuer.ID, OwnUser: true})
	return text, expires
}

// NewCodeFrom is NewCode at a device's request. The code is good only while that device is active.
func (g *Gate) NewCodeFrom(ctx context.Context, issuer Device, role Role) (text string, expires session.Time, err error) {
	text, c := RandomHex(4), Code{Role: role, Expires: session.Now().Add(CodeLifetime), Issuer: issuer.ID}
	if g.shared != nil {
		return text, c.Expires, g.shared.Add(ctx, hash(text), c)
	}
	g.hold(hash(text), c)
	return text, c.Expires, nil
}

func (g *Gate) hold(key string, c Code) {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.codes, func(_ string, old Code) bool { return old.Expires <= session.Now() })
	g.codes[key] = c
}

// giveBack makes a code that was spent good again: at every daemon, or failing that at this one.
func (g *Gate) giveBack(ctx context.Context, key string, c Code) {
	if g.shared == nil || c.OwnUser || g.shared.Add(ctx, key, c) != nil {
		g.hold(key, c)
	}
}

// Claim asks for a device.
type Claim struct {
	Code string // as a person typed it
	Name string
	// Previous is the device that the same browser had, or none. The new one replaces it.
	Previous Device
	// KeepRole leaves a code unused that allows less than Previous may do.
	KeepRole bool
	// FromOwnUser tells whether a program of the daemon's own user makes the claim. Nil means no.
	FromOwnUser func() bool
}

// Pair trades a code for a new device and its bearer.
func (g *Gate) Pair(ctx context.Context, claim Claim) (d Device, bearer string, err error) {
	key, previous := hash(strings.Map(asIssued, claim.Code)), claim.Previous
	c, err := g.spend(ctx, key, claim.FromOwnUser)
	if err != nil {
		return Device{}, "", err
	}
	if claim.KeepRole && !c.Role.Allows(cmp.Or(previous.Role, ReadOnly)) {
		g.giveBack(ctx, key, c)
		return Device{}, "", ErrLesserRole
	}
	bearer, now := RandomHex(32), session.Now()
	d = Device{
		ID: uuid.NewString(), Name: cmp.Or(session.Excerpt(claim.Name, longestName), "device"),
		Role: c.Role, Hash: hash(bearer), CreatedAt: now, UsedAt: now,
	}
	g.changing.Lock()
	defer g.changing.Unlock()
	if err := g.store.AddDevice(ctx, d, previous.ID); err != nil {
		g.hold(key, c) // for another try
		return Device{}, "", err
	}
	defer g.remember()
	held := newGrant(d)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropLocked(previous.ID)
	g.grants[d.Hash] = held
	return held.current(), bearer, nil
}

// asIssued undoes what typing does to a code: capitals, spaces, any kind of
// dash, and the letters that look like 0 and 1, which no code contains.
func asIssued(r rune) rune {
	r = unicode.ToLower(r)
	switch {
	case unicode.IsSpace(r) || unicode.Is(unicode.Dash, r):
		return -1
	case r == 'o':
		return '0'
	case r == 'i' || r == 'l':
		return '1'
	}
	return r
}

func (g *Gate) spend(ctx context.Context, key string, fromOwnUser func() bool) (c Code, err error) {
	g.spending.Lock()
	defer g.spending.Unlock()
	if g.misses.Tokens() < 1 {
		return Code{}, ErrTooOften
	}
	g.mu.Lock()
	c, ours := g.codes[key]
	delete(g.codes, key)
	g.mu.Unlock()
	if !ours && g.shared != nil {
		c, err = g.shared.Take(ctx, key)
	}
	if err != nil || c.Expires <= session.Now() || !g.Active(c.Issuer) {
		g.misses.Allow()
		return Code{}, cmp.Or(err, ErrBadCode)
	}
	if c.OwnUser && (fromOwnUser == nil || !fromOwnUser()) {
		g.hold(key, c)
		g.misses.Allow()
		return Code{}, ErrOtherUser
	}
	return c, nil
}
