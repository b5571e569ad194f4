package hook

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// request is an agent's request as a process file holds it: in the clear, or concealed.
type request struct {
	agent.Request
	Sealed []byte `json:"sealed,omitempty"` // its text, for the daemon
}

const digestPrefix = "sha256:"

// digest stands for a request's key, which may be a command, where only equality counts.
func digest(key string) string {
	if key == "" || strings.HasPrefix(key, digestPrefix) {
		return key
	}
	return fmt.Sprintf("%s%.8x", digestPrefix, sha256.Sum256([]byte(key)))
}

// conceal leaves r no text but what is sealed for a daemon. It names what stays, so
// that a field which is added to a request is left out by default.
func (r *request) conceal(daemon publicKey) {
	if r.Summary != "" || r.Command != "" || len(r.Options) > 0 || r.Action != nil {
		r.Sealed = daemon.seal(agent.Request{Summary: r.Summary, Options: r.Options, Command: r.Command, Action: r.Action})
	}
	r.Request = agent.Request{Key: digest(r.Key), Reason: r.Reason, Input: r.Input}
}

// conceal leaves t its status and folder, and its asks sealed for a daemon.
func (t *thread) conceal(daemon publicKey) {
	t.Says.Ask, t.Says.LastWords, t.Ending.Words = nil, "", ""
	t.LastTool.Command = "" // an ask takes only its summary and options
	t.LastTool.conceal(daemon)
	for i := range t.Asks {
		t.Asks[i].conceal(daemon)
	}
}

func (s *step) conceal(daemon publicKey) {
	s.Says.Ask, s.Says.LastWords, s.Command = nil, "", ""
	for i := range s.Offers {
		s.Offers[i].Command = ""
	}
	for i := range s.Asks {
		s.Asks[i].conceal(daemon)
	}
}

// conceal takes the text of the sessions that match out of pf, and reports whether it has any
// such session. It returns the ids of their asks that hooks wait on.
func (pf *processFile) conceal(daemon publicKey, match func(*session.Observation) bool) (offers []string, found bool) {
	for _, t := range pf.Threads {
		if match(&t.Says) {
			t.conceal(daemon)
			found = true
			for _, o := range t.step().Offers {
				offers = append(offers, o.ID)
			}
		}
	}
	for i := range pf.Trail {
		if s := &pf.Trail[i]; s.Says.SessionID != "" && match(&s.Says) {
			s.conceal(daemon)
			found = true
		}
	}
	return offers, found
}

// reveal gives a reader's copy of pf the text that was sealed for it.
func (pf *processFile) reveal(key privateKey) {
	for _, t := range pf.Threads {
		t.reveal(key)
	}
	for i, s := range pf.Trail {
		if len(s.Asks) > 0 {
			t := thread{Says: s.Says, Asks: s.Asks, Attended: s.Attended}
			t.reveal(key)
			pf.Trail[i] = t.step()
		}
	}
}

func (t *thread) reveal(key privateKey) {
	if !t.sealed() {
		return
	}
	for i := range t.Asks {
		key.open(t.Asks[i].Sealed, &t.Asks[i].Request) // another daemon's shows with no text
	}
	if t.Says.Status == session.Blocked {
		t.Says.Ask = t.asking()
	}
}

func (t *thread) sealed() bool {
	return slices.ContainsFunc(t.Asks, func(a ask) bool { return a.Sealed != nil })
}
