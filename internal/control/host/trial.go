package host

import "whowaits/internal/session"

// Trial is what the latest use of an agent has shown. No agent is started just to find out.
type Trial struct {
	At      session.Time
	Verdict Verdict
	Reason  string // of a failure
}

// Verdict is the sum of a Trial.
type Verdict int

// The verdicts.
const (
	Untried       Verdict = iota // since we started
	Opened                       // it opened a session, which some do when signed out too
	Answered                     // it completed a turn
	Broken                       // it did not start, or did not open a session
	SignInToOpen                 // it opens no session without a sign-in
	SignInToReply                // it takes no prompt without one
)

func (c *child) noteLocked(v Verdict, reason string) {
	last := c.host.trials[c.agent].Verdict
	if v == Opened && (last == Answered || last == SignInToReply) {
		return // it tells less than is known
	}
	c.host.trials[c.agent] = Trial{c.host.Now(), v, session.Cut(session.Clean(reason), maxReason)}
}

// signIn tells a user how to sign in to an agent.
func signIn(how string) string {
	if how == "" {
		return "sign in to it in a terminal"
	}
	return "sign in to it in a terminal: " + how
}
