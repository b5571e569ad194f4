package bridge

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
)

// A proxy that runs as our user would otherwise speak for anyone.
var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// fromOwnUser reports whether r comes straight from a program of the user that we run as.
// Where the system does not tell whose a connection is, any that no proxy forwarded counts.
func fromOwnUser(r *http.Request) bool {
	ours, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	theirs, err := netip.ParseAddrPort(r.RemoteAddr)
	if !isTCP || err != nil || slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header[name] != nil }) {
		return false
	}
	return ownsSocket(theirs, ours.AddrPort())
}
