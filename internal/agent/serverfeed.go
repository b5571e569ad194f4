package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"sync"
	"time"

	"whowaits/internal/session"
)

const (
	// firstWait bounds how long a server that does not answer delays our start.
	firstWait = 2 * time.Second
	// retryEvery spares a server that listens but cannot be understood.
	retryEvery = 10 * time.Second
)

// ErrNoServer says that an agent's server is not running.
var ErrNoServer = errors.New("its server is not running")

// ErrNotLoopback is why we keep away from a server that an agent has on another address.
var ErrNotLoopback = errors.New("whowaits connects only to loopback")

// Loopback returns the address at which a server with this URL is reached without leaving the machine.
// Its error goes on from the server's name.
func Loopback(u *url.URL) (string, error) {
	host, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	switch {
	case u.Hostname() == "localhost" || host.IsUnspecified() && host.Is4():
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case host.IsUnspecified():
		host = netip.IPv6Loopback()
	case !host.IsLoopback():
		return "", fmt.Errorf("listens on %s, and %w", u.Hostname(), ErrNotLoopback)
	}
	return net.JoinHostPort(host.String(), u.Port()), nil
}

// ServerFeed is a Feed whose source is a server that an agent's terminals share. It
// connects whenever that server runs, and never starts it.
type ServerFeed struct {
	Label string
	// Open connects and reads what the server holds, within patience. Its error is ErrNoServer if none runs.
	Open     func(ctx context.Context, patience time.Duration) (*Connection, error)
	Patience time.Duration
	// Absent tells the user that none runs, and Fix what to do about an error of Open.
	Absent string
	Fix    func(error) string
	// Linger is how long its sessions outlast a lost connection.
	Linger time.Duration
	// Tries is how many failures in a row make an outage. A server may be starting, or ending.
	Tries int

	shown []session.Observation // as last reported

	mu     sync.Mutex
	health Health
}

// Connection is what Open gives.
type Connection struct {
	Address  string
	Sessions []session.Observation
	// Follow gives the sessions after each event, until the connection or ctx ends. It then closes the connection.
	Follow func(ctx context.Context, report func([]session.Observation)) error
}

// Name implements Feed.
func (f *ServerFeed) Name() string { return f.Label }

// Health implements Feed.
func (f *ServerFeed) Health() Health {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.health
}

// Run implements Feed.
func (f *ServerFeed) Run(ctx context.Context, sink session.Sink) {
	send, failures := sink.Rebuild, 0 // send is for the next read that succeeds
	for first, patience := true, firstWait; ctx.Err() == nil; first, patience = false, f.Patience {
		c, err := f.Open(ctx, patience)
		var again <-chan time.Time
		switch {
		case err == nil:
			f.show(send, c, c.Sessions)
			err = c.Follow(ctx, func(all []session.Observation) {
				if !reflect.DeepEqual(all, f.shown) {
					f.show(sink.Update, c, all)
				}
			})
			slog.Debug("lost the connection", "feed", f.Label, "error", err)
			send, failures, again = sink.Rebuild, 0, time.After(f.Linger)
		case ctx.Err() != nil:
		case errors.Is(err, ErrNoServer):
			f.note(Health{State: Absent, Detail: f.Absent})
			if first {
				sink.Rebuild(f.Label, nil)
			} else if f.shown != nil {
				sink.Update(f.Label, nil) // they died with it, as we watched
			}
			// Whatever the next server holds will have begun as we watched, too.
			f.shown, send, failures, again = nil, sink.Update, 0, session.NextTick(session.Tick)
		default:
			failures++
			if first || failures >= f.Tries {
				f.note(Health{State: Broken, Detail: err.Error(), Fix: f.Fix(err)})
			}
			if first || failures == f.Tries {
				slog.Warn("cannot read live status", "feed", f.Label, "error", err)
				sink.Rebuild(f.Label, nil) // weaker sources are better than a status that is stuck
				f.shown, send = nil, sink.Rebuild
			}
			again = time.After(min(session.Tick*time.Duration(failures), retryEvery))
		}
		select {
		case <-again:
		case <-ctx.Done():
		}
	}
}

func (f *ServerFeed) show(send func(string, []session.Observation), c *Connection, all []session.Observation) {
	h := Health{State: Healthy, Detail: fmt.Sprintf("%d live at %s", len(all), c.Address)}
	if !reflect.DeepEqual(all, f.shown) {
		f.shown, h.Spoke = all, session.Now()
	}
	f.note(h)
	send(f.Label, all)
}

func (f *ServerFeed) note(h Health) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h.Spoke = max(h.Spoke, f.health.Spoke)
	f.health = h
}
