package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"

	"golang.org/x/net/netutil"

	"whowaits/internal/config"
	"whowaits/internal/server/https"
	"whowaits/internal/sys/datadir"
)

// maxConnections keeps callers from using up the descriptors that the index needs, of
// which they never get more than half. Any more wait to be accepted.
const maxConnections = 1024

// listen opens the daemon's port, and returns how this computer reaches it.
func listen(ctx context.Context, settings *config.Settings) (listener net.Listener, at datadir.Address, err error) {
	var secure *tls.Config
	remote := settings.Remote
	if remote.TLS() {
		if secure, at.Certificate, err = https.Server(remote.TLSCert, remote.TLSKey); err != nil {
			return nil, at, fmt.Errorf("%w; check --tls-cert and --tls-key", err)
		}
	}
	listener, err = (&net.ListenConfig{}).Listen(ctx, "tcp", settings.Addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, at, fmt.Errorf("the address %s is already in use; stop the program that has it, or choose another port with --addr", settings.Addr)
	case err != nil:
		return nil, at, fmt.Errorf("%w; choose another address with --addr", err)
	}
	listener = netutil.LimitListener(listener, min(maxConnections, descriptorLimit()/2))
	if secure == nil {
		at.URL = "http://" + localHost(listener)
		return listener, at, nil
	}
	at.URL, at.CertifiedURL = "https://"+localHost(listener), remote.PublicURL
	return tls.NewListener(listener, secure), at, nil
}

// localHost returns the HOST:PORT at which this computer reaches listener.
func localHost(listener net.Listener) string {
	addr, _ := listener.Addr().(*net.TCPAddr)
	name := addr.IP.String()
	if isWildcard(name) {
		name = "127.0.0.1"
	}
	return net.JoinHostPort(name, strconv.Itoa(addr.Port))
}

func isWildcard(name string) bool {
	return name == "" || net.ParseIP(name).IsUnspecified()
}

// ownHosts returns the names under which a daemon that listens on addr is reached.
func ownHosts(addr string, address datadir.Address) []string {
	if name, _, _ := net.SplitHostPort(addr); !isWildcard(name) {
		return []string{name, address.URL}
	}
	return nil
}
