package pgtest

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"time"
)

// Relay is a long way to a database on loopback.
type Relay struct {
	URL string
	// Trips counts the requests that a client ended by asking for the answer.
	Trips atomic.Int64

	delay    time.Duration
	listener net.Listener
}

// NewRelay returns a relay to the database at a URL, which delays each direction.
func NewRelay(ctx context.Context, database string, delay time.Duration) (*Relay, error) {
	target, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server, query := target.Host, target.Query()
	query.Set("sslmode", "disable") // so that requests can be told apart
	target.Host, target.RawQuery = listener.Addr().String(), query.Encode()
	r := &Relay{URL: target.String(), delay: delay, listener: listener}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client, server)
		}
	}()
	return r, nil
}

// Close refuses new connections. Those that are open last as long as their clients.
func (r *Relay) Close() error { return r.listener.Close() }

func (r *Relay) serve(client net.Conn, address string) {
	server, err := net.Dial("tcp", address) //nolint:noctx // it lasts as long as its client
	if err != nil {
		_ = client.Close()
		return
	}
	go r.carry(client, func(to io.Writer) { _, _ = io.Copy(to, server) })
	r.carry(server, func(to io.Writer) { r.count(to, bufio.NewReader(client)) })
}

// count passes on a client's messages, each once it is counted. All but the first begin with their kind.
func (r *Relay) count(to io.Writer, from *bufio.Reader) {
	const sync, query = 'S', 'Q'
	out := bufio.NewWriter(to)
	for headSize := 4; ; headSize = 5 {
		head, err := from.Peek(headSize)
		if err != nil {
			return
		}
		if head[0] == sync || head[0] == query {
			r.Trips.Add(1)
		}
		size := int64(headSize-4) + int64(binary.BigEndian.Uint32(head[headSize-4:]))
		if _, err := io.CopyN(out, from, size); err != nil {
			return
		}
		if from.Buffered() == 0 {
			_ = out.Flush() // a wire takes everything
		}
	}
}

// carry delivers what send writes, each part after the delay, and then hangs up.
func (r *Relay) carry(to net.Conn, send func(io.Writer)) {
	parcels := make(wire, 1024)
	go func() {
		defer close(parcels)
		send(parcels)
	}()
	for p := range parcels {
		time.Sleep(time.Until(p.sent.Add(r.delay)))
		_, _ = to.Write(p.data) // whoever reads from it meets the failure too
	}
	_ = to.Close()
}

type parcel struct {
	sent time.Time
	data []byte
}

type wire chan parcel

func (w wire) Write(data []byte) (int, error) {
	w <- parcel{time.Now(), append([]byte(nil), data...)}
	return len(data), nil
}
