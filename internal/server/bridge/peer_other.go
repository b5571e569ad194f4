//go:build !linux

package bridge

import "net/netip"

// ownsSocket cannot tell here.
func ownsSocket(_, _ netip.AddrPort) bool { return true }
