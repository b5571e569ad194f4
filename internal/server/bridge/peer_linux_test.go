package bridge

import (
	"fmt"
	"net"
	"net/netip"
	"testing"
)

func TestWhoseASocketIs(t *testing.T) {
	field := func(text string) string {
		a := netip.MustParseAddrPort(text)
		return fmt.Sprintf("%s:%04X", inWords(a.Addr().AsSlice()), a.Port())
	}
	row := func(from, to, state, uid string) string {
		return fmt.Sprintf("   0: %s %s %s 00000000:00000000 00:00000000 00000000  %s  0 77 1\n", field(from), field(to), state, uid)
	}
	const daemon = "127.0.0.1:4177"
	tables := "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n" +
		row(daemon, "127.0.0.1:5001", "01", "1000") + row("127.0.0.1:5001", "127.0.0.1:80", "01", "1000") + row("127.0.0.1:5001", daemon, "01", "1001") +
		row("127.0.0.1:5002", daemon, "06", "0") + row("[::ffff:127.0.0.1]:5003", "[::ffff:127.0.0.1]:4177", "01", "1002") +
		row(daemon, "192.0.2.1:5001", "01", "1000")
	for from, want := range map[string]string{"127.0.0.1:5001": "1001", "127.0.0.1:5002": "", "127.0.0.1:5003": "1002", "192.0.2.1:5001": ""} {
		if got := socketOwner(tables, netip.MustParseAddrPort(from), netip.MustParseAddrPort(daemon)); got != want {
			t.Errorf("from %s: got %q, want %q", from, got, want)
		}
	}
}

func TestOurOwnConnectionIsOurs(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if !ownsSocket(conn.LocalAddr().(*net.TCPAddr).AddrPort(), conn.RemoteAddr().(*net.TCPAddr).AddrPort()) {
				t.Error("it is taken for another user's")
			}
		})
	}
}
