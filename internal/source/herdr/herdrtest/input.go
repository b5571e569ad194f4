package herdrtest

import (
	"regexp"
	"slices"
)

var validKey = regexp.MustCompile(`(?i)^((ctrl|shift|alt)\+)*(enter|esc|tab|backspace|space|up|down|left|right|f[1-9]|f1[0-2]|.)$`)

// Input is text or keys that a pane was given.
type Input struct {
	Method, Pane, Text string
	Keys               []string
}

// Inputs returns the input that was accepted so far, in order.
func (s *Server) Inputs() []Input {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.input)
}

func (s *Server) inputLocked(r *request, p *pane) object {
	prompt := r.method == "agent.prompt"
	switch {
	case prompt && r.Text == "":
		return refuse(r.id, "empty_agent_prompt", "the prompt is empty")
	case prompt && p.state == "blocked":
		return refuse(r.id, "agent_blocked", "agent "+p.id+" is blocked")
	case slices.ContainsFunc(r.Keys, func(key string) bool { return !validKey.MatchString(key) }):
		return refuse(r.id, "invalid_key", "unsupported key")
	}
	s.input = append(s.input, Input{r.method, p.id, r.Text, r.Keys})
	if prompt {
		return r.succeed("agent_prompted", object{"agent": s.agentRecord(p)})
	}
	return r.succeed("ok", object{})
}
