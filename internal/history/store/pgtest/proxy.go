package pgtest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy is a bad network on loopback, in front of a database.
type Proxy struct {
	URL string
	// Silent has it swallow everything. A connection that has lost data stays silent for good.
	Silent atomic.Bool
	// Forgetful has it hang up instead of passing on that a write was committed.
	Forgetful atomic.Bool
	// Forgotten counts those commits.
	Forgotten atomic.Int64
}

// NewProxy returns a proxy for the database at a URL, which ends with the test.
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	target, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	server := target.Host
	target.Host = listener.Addr().String()
	p := &Proxy{URL: target.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client, server)
		}
	}()
	return p
}

func (p *Proxy) serve(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address) //nolint:noctx // it lasts as long as its client
	if err != nil {
		return
	}
	var writes, deaf atomic.Bool
	pass := func(from, to net.Conn, goOn func([]byte) bool) {
		defer func() { _, _ = from.Close(), to.Close() }()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || !goOn(buffer[:n]) {
				return
			}
			if p.Silent.Load() || deaf.Load() {
				deaf.Store(true)
			} else if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	asking.Go(func() {
		pass(client, server, func(data []byte) bool {
			if bytes.Contains(data, []byte("pg_advisory_xact_lock")) {
				writes.Store(true)
			}
			return true
		})
	})
	pass(server, client, func(data []byte) bool {
		forget := writes.Load() && p.Forgetful.Load() && bytes.Contains(data, []byte("COMMIT\x00"))
		if forget {
			p.Forgotten.Add(1)
		}
		return !forget
	})
}
