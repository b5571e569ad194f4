package herdrtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

type params struct {
	Target        string   `json:"target"`
	Pane          string   `json:"pane_id"`
	Text          string   `json:"text"`
	Keys          []string `json:"keys"`
	Source        string   `json:"source"`
	Format        string   `json:"format"`
	Lines         int      `json:"lines"`
	Subscriptions []*entry `json:"subscriptions"`
}

// required lists the methods, and the params that each must have.
var required = map[string][]string{
	"ping": nil, "session.snapshot": nil, "agent.list": nil, "events.subscribe": {"subscriptions"},
	"agent.get": {"target"}, "agent.focus": {"target"}, "agent.read": {"target", "source"},
	"agent.prompt": {"target", "text"}, "agent.send_keys": {"target", "keys"},
	"pane.get": {"pane_id"}, "pane.focus": {"pane_id"}, "pane.read": {"pane_id", "source"}, "pane.close": {"pane_id"},
	"pane.process_info": nil,
	"pane.send_text":    {"pane_id", "text"}, "pane.send_keys": {"pane_id", "keys"}, "pane.send_input": {"pane_id"},
}

type request struct {
	id, method string
	params
}

// parse reports whether line is a request that Herdr would understand.
func parse(line string) (r request, ok bool) {
	var envelope struct {
		ID     *string         `json:"id"`
		Method string          `json:"method"`
		Params json.RawMessage `json:"params"`
	}
	var present object
	if json.Unmarshal([]byte(line), &envelope) != nil || envelope.ID == nil ||
		json.Unmarshal(envelope.Params, &present) != nil || present == nil || json.Unmarshal(envelope.Params, &r.params) != nil {
		return r, false
	}
	r.id, r.method = *envelope.ID, envelope.Method
	needs, known := required[r.method]
	return r, known &&
		!slices.ContainsFunc(needs, func(name string) bool { return present[name] == nil }) &&
		!slices.ContainsFunc(r.Subscriptions, func(e *entry) bool { return !e.valid() }) &&
		slices.Contains([]string{"", "visible", "recent", "recent_unwrapped", "detection"}, r.Source) &&
		slices.Contains([]string{"", "text", "ansi"}, r.Format)
}

// answer is what becomes of a request.
type answer struct {
	reply  object
	stream *stream         // what follows the reply, if anything
	hold   <-chan struct{} // what the reply waits for, if anything
}

func (r *request) succeed(kind string, result object) object {
	result["type"] = kind
	return object{"id": r.id, "result": result}
}

func refuse(id, code, message string) object {
	return object{"id": id, "error": object{"code": code, "message": message}}
}

func (s *Server) answer(line string) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.traffic = append(s.traffic, Line{Inbound: true, Text: line})
	r, ok := parse(line)
	a := answer{hold: s.hold}
	switch {
	case !ok:
		return answer{reply: refuse("", "invalid_request", "invalid request")}
	case r.method == "ping": // it bypasses the main loop
		pong := s.version()
		pong["capabilities"] = object{"live_handoff": true, "detached_server_daemon": true}
		return answer{reply: r.succeed("pong", pong)}
	case s.closing:
		a.reply = refuse(r.id, "server_unavailable", "server is shutting down")
	case r.method == "events.subscribe":
		a.reply, a.stream = s.subscribeLocked(&r)
	case r.method == "session.snapshot":
		a.reply = r.succeed("session_snapshot", object{"snapshot": s.snapshotLocked()})
	case r.method == "agent.list":
		a.reply = r.succeed("agent_list", object{"agents": s.agentsLocked()})
	default:
		a.reply = s.actLocked(&r)
	}
	return a
}

// actLocked answers a request about one pane or agent.
func (s *Server) actLocked(r *request) object {
	subject, action, _ := strings.Cut(r.method, ".")
	p := s.findLocked(cmp.Or(r.Target, r.Pane))
	if p == nil || subject == "agent" && p.agent == "" {
		return refuse(r.id, subject+"_not_found", subject+" "+cmp.Or(r.Target, r.Pane)+" not found")
	}
	switch action {
	case "focus":
		s.focusLocked(p)
		fallthrough
	case "get":
		if subject == "agent" {
			return r.succeed("agent_info", object{"agent": s.agentRecord(p)})
		}
		return r.succeed("pane_info", object{"pane": s.paneRecord(p)})
	case "read":
		lines := strings.Split(p.screen, "\n")
		cut := max(len(lines)-min(cmp.Or(r.Lines, 1000), 1000), 0)
		return r.succeed("pane_read", object{"read": p.ids(object{
			"tab_id": p.tab, "source": r.Source, "format": cmp.Or(r.Format, "text"),
			"text": strings.Join(lines[cut:], "\n"), "revision": 0, "truncated": cut > 0,
		})})
	case "process_info":
		return r.succeed("pane_process_info", object{"process_info": object{"pane_id": p.id}})
	case "close":
		s.removeLocked(p, "pane_closed")
		return r.succeed("ok", object{})
	default:
		return s.inputLocked(r, p)
	}
}
