package bridge

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// ownsSocket reports whether our user holds the end at from of a connection to to, or
// the system does not tell.
func ownsSocket(from, to netip.AddrPort) bool {
	// Under WSL the browser is a program of Windows, whose user owns this whole system.
	if release, _ := os.ReadFile("/proc/sys/kernel/osrelease"); strings.Contains(strings.ToLower(string(release)), "microsoft") {
		return true
	}
	four, err := os.ReadFile("/proc/net/tcp")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return true
	}
	six, _ := os.ReadFile("/proc/net/tcp6") // absent without IPv6
	return socketOwner(string(four)+string(six), from, to) == strconv.Itoa(os.Geteuid())
}

// socketOwner returns the user id that the kernel's tables give the end at from, or "".
func socketOwner(tables string, from, to netip.AddrPort) string {
	const established = "01" // a socket that is closing may be listed as root's
	for line := range strings.Lines(tables) {
		// 0: 0100007F:9C40 0100007F:1051 01 00000000:00000000 00:00000000 00000000 1000 …
		f := strings.Fields(line)
		if len(f) > 7 && f[3] == established && isAddress(f[1], from) && isAddress(f[2], to) {
			return f[7]
		}
	}
	return ""
}

// isAddress reports whether a table's field is a, which an IPv6 socket may hold in mapped form.
func isAddress(field string, a netip.AddrPort) bool {
	if !strings.HasSuffix(field, fmt.Sprintf(":%04X", a.Port())) {
		return false
	}
	mapped := a.Addr().As16()
	return strings.HasPrefix(field, inWords(a.Addr().Unmap().AsSlice())+":") || strings.HasPrefix(field, inWords(mapped[:])+":")
}

// inWords writes an address as the kernel does: each four bytes as a number in this machine's order.
func inWords(address []byte) (text string) {
	for i := 0; i < len(address); i += 4 {
		text += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(address[i:]))
	}
	return text
}
