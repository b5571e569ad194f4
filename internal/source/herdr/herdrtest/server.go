// Package herdrtest is a double of one Herdr session: its socket, its panes and
// the ways it is known to fail. It is written from Herdr's documented behaviour
// and shares no code with our client.
package herdrtest

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	maxLine   = 1 << 20
	ioTimeout = 5 * time.Second
)

type object = map[string]any

// Options says how a Server differs from Herdr 0.8.2.
type Options struct {
	Tick     time.Duration // between visits to a subscription; zero means 100 ms
	Protocol int           // zero means 20
	NoReplay bool          // global kinds start at the present, as from 0.9.0
	// UnknownFields adds a field that no version has to every reply, record and event.
	UnknownFields bool
}

// Server is a Herdr session. Its methods may be called from any goroutine, but
// those that start or stop it from only one at a time.
type Server struct {
	Socket string

	t       testing.TB
	options Options

	listener *net.UnixListener // nil while stopped
	stopped  chan struct{}
	serving  sync.WaitGroup

	mu        sync.Mutex
	panes     []*pane
	activeTab string // empty if the user looks at none
	terminals int    // issued so far
	seq       int
	ring      ring
	streams   []*stream
	hold      chan struct{} // replies wait until it is closed; nil if they do not
	closing   bool
	traffic   []Line
	input     []Input
}

// Line is one line that crossed the socket, without its newline.
type Line struct {
	Inbound bool
	Text    string
}

// Home returns a scratch home folder whose name is short enough for the sockets
// in it. It skips the test where Herdr has no Unix sockets.
func Home(t testing.TB) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Herdr uses named pipes on Windows")
	}
	dir, err := os.MkdirTemp("/tmp", "herdr")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Start runs the session of this name under home, until the test ends.
func Start(t testing.TB, home, name string, options Options) *Server {
	t.Helper()
	dir := filepath.Join(home, ".config", "herdr")
	if name != "default" {
		dir = filepath.Join(dir, "sessions", name)
	}
	s := &Server{Socket: filepath.Join(dir, "herdr.sock"), t: t, options: options}
	s.must(os.MkdirAll(dir, 0o700))
	s.listen()
	t.Cleanup(s.Stop)
	return s
}

// Traffic returns every line so far, in both directions.
func (s *Server) Traffic() []Line {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.traffic)
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) listen() {
	s.t.Helper()
	// A rename replaces a stale socket with no moment at which there is none.
	fresh := s.Socket + ".new"
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fresh})
	s.must(err)
	listener.SetUnlinkOnClose(false)
	s.must(os.Chmod(fresh, 0o600))
	s.must(os.Rename(fresh, s.Socket))
	stopped := make(chan struct{})
	s.listener, s.stopped = listener, stopped
	s.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.serving.Go(func() { s.serve(conn, stopped) })
		}
	})
}

// serve answers one request, and closes unless that was a subscription.
func (s *Server) serve(conn net.Conn, stopped <-chan struct{}) {
	served := make(chan struct{})
	defer close(served)
	s.serving.Go(func() {
		select {
		case <-stopped:
		case <-served:
		}
		_ = conn.Close()
	})

	_ = conn.SetReadDeadline(time.Now().Add(ioTimeout))
	inbound := bufio.NewReader(io.LimitReader(conn, maxLine+1))
	line, err := inbound.ReadString('\n')
	if err != nil || line == "\n" || !utf8.ValidString(line) {
		return
	}
	a := s.answer(line[:len(line)-1])
	if a.stream != nil {
		defer s.unsubscribe(a.stream)
	}
	if a.hold != nil {
		select {
		case <-a.hold:
		case <-stopped:
			return
		}
	}
	if s.send(conn, a.reply) && a.stream != nil {
		_ = conn.SetReadDeadline(time.Time{})
		s.pump(conn, inbound, a.stream)
	}
}

func (s *Server) send(conn net.Conn, frame object) bool {
	line, _ := json.Marshal(s.embellish(frame)) // frames hold only plain values
	s.mu.Lock()
	s.traffic = append(s.traffic, Line{Text: string(line)})
	s.mu.Unlock()
	_ = conn.SetWriteDeadline(time.Now().Add(ioTimeout))
	_, err := conn.Write(append(line, '\n'))
	return err == nil
}
