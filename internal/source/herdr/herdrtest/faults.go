package herdrtest

import (
	"os"
	"sync"
)

// Crash ends every connection and leaves a stale socket file. The panes stay,
// and may be changed while nobody can watch.
func (s *Server) Crash() {
	if s.listener != nil {
		_ = s.listener.Close()
		close(s.stopped)
		s.serving.Wait()
		s.listener = nil
	}
}

// Stop is Crash, but removes the socket file.
func (s *Server) Stop() {
	_ = os.Remove(s.Socket)
	s.Crash()
}

// Restart brings up a new server with the same panes. They keep their ids and
// get new terminal ids, and the counter and the ring start again.
func (s *Server) Restart() {
	s.t.Helper()
	s.Crash()
	s.mu.Lock()
	s.seq, s.ring, s.hold, s.closing = 0, ring{}, nil, false
	for _, p := range s.panes {
		p.terminal, p.seq, p.formerIDs = s.newTerminalLocked(), 0, nil
	}
	s.mu.Unlock()
	s.listen()
}

// BeginShutdown has every call but ping refused with server_unavailable.
func (s *Server) BeginShutdown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = true
}

// Hang holds back every reply but ping's, until resume is called. A reply that
// was held shows the panes as they were when it was asked for.
func (s *Server) Hang() (resume func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hold := make(chan struct{})
	s.hold = hold
	return sync.OnceFunc(func() { close(hold) })
}

// Mute silences the streams that are open, for good. They stay open.
func (s *Server) Mute() { s.eachStream(func(st *stream) { st.mute = true }) }

// LoseEvents ends the streams that are open with the error events_lost.
func (s *Server) LoseEvents() { s.eachStream(func(st *stream) { st.lost = true }) }

func (s *Server) eachStream(edit func(*stream)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.streams {
		edit(st)
	}
}
