package herdrtest

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	ringSize = 512
	// statusKind is a per-pane kind, so it keeps its dot and has no data.type.
	statusKind = "pane.agent_status_changed"
)

var globalKind = regexp.MustCompile(`^(layout\.updated|worktree\.(created|opened|removed)` +
	`|workspace\.(created|updated|metadata_updated|renamed|moved|reordered|closed|focused)` +
	`|tab\.(created|closed|focused|renamed|moved)|pane\.(created|closed|updated|focused|moved|exited|agent_detected))$`)

type event struct {
	kind string
	data object
}

// ring holds the newest events of all kinds. Overflow is lost silently.
type ring struct {
	events []event
	lost   int // the position of events[0]
}

func (r *ring) end() int { return r.lost + len(r.events) }

func (s *Server) emitLocked(kind string, data object) {
	if kind != statusKind {
		data["type"] = kind
	}
	r := &s.ring
	r.events = append(r.events, event{kind, s.embellish(data)})
	if len(r.events) > ringSize {
		r.events, r.lost = r.events[1:], r.lost+1
	}
}

// entry is one subscription of a stream.
type entry struct {
	Type   string `json:"type"`
	Pane   string `json:"pane_id"`
	Filter string `json:"agent_status"`

	cursor int    // the position in the ring of the first event not visited
	last   object // the pane's status as last sent, or as first found
}

func (e *entry) valid() bool {
	return e != nil && (globalKind.MatchString(e.Type) || e.Type == statusKind && e.Pane != "")
}

type stream struct {
	id      string
	entries []*entry
	mute    bool
	lost    bool // it is to end with events_lost
}

func (s *Server) subscribeLocked(r *request) (object, *stream) {
	for i, e := range r.Subscriptions {
		if e.Type == statusKind || s.options.NoReplay {
			e.cursor = s.ring.end()
		}
		if e.Type != statusKind {
			continue
		}
		p := s.findLocked(e.Pane)
		if p == nil {
			return refuse(fmt.Sprintf("%s:sub:%d:probe", r.id, i), "pane_not_found", "pane "+e.Pane+" not found"), nil
		}
		e.Pane = p.id
		if e.Filter != p.status() {
			e.last = p.statusData()
		}
	}
	st := &stream{id: r.id, entries: r.Subscriptions}
	s.streams = append(s.streams, st)
	return r.succeed("subscription_started", object{}), st
}

func (s *Server) unsubscribe(st *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streams = slices.DeleteFunc(s.streams, func(other *stream) bool { return other == st })
}

// Streams returns how many event streams are open.
func (s *Server) Streams() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.streams)
}

// pump sends a stream's events until the client sends a byte or closes its side.
func (s *Server) pump(conn net.Conn, inbound *bufio.Reader, st *stream) {
	ended := make(chan struct{})
	s.serving.Go(func() {
		_, _ = inbound.ReadByte()
		close(ended)
	})
	ticker := time.NewTicker(cmp.Or(s.options.Tick, 100*time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			return
		case <-ticker.C:
		}
		for _, frame := range s.tick(st) {
			if !s.send(conn, frame) || frame["error"] != nil {
				return
			}
		}
	}
}

// tick visits the entries in order, and takes at most one event from each.
func (s *Server) tick(st *stream) (frames []object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if st.lost {
		return []object{refuse(st.id, "events_lost", "the subscriber fell behind")}
	}
	if st.mute {
		return nil
	}
	for _, e := range st.entries {
		if ev, ok := s.nextLocked(e); ok && (e.Filter == "" || e.Filter == ev.data["agent_status"]) {
			frames = append(frames, object{"event": ev.kind, "data": ev.data})
		}
	}
	return frames
}

func (s *Server) nextLocked(e *entry) (event, bool) {
	for e.cursor = max(e.cursor, s.ring.lost); e.cursor < s.ring.end(); {
		ev := s.ring.events[e.cursor-s.ring.lost]
		e.cursor++
		if ev.kind == strings.Replace(e.Type, ".", "_", 1) || ev.kind == e.Type && ev.data["pane_id"] == e.Pane {
			e.last = ev.data
			return ev, true
		}
	}
	// A quiet tick polls the pane, and says nothing once that is gone.
	if p := s.findLocked(e.Pane); e.Type == statusKind && p != nil && p.status() != e.last["agent_status"] {
		e.last = p.statusData()
		return event{statusKind, s.embellish(maps.Clone(e.last))}, true
	}
	return event{}, false
}
