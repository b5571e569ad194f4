package notify

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whowaits/internal/live"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
	"whowaits/internal/session/redact"
)

// A merged message names this many sessions, each in a line of this many characters.
const (
	burstLines = 4
	burstLine  = 130
)

// note is what there is to say of one session, already redacted.
type note struct {
	sessionID   string
	kind        channel.Kind
	title, body string
	fragment    string // of its link: the ask that the page brings into view
}

func kindOf(row *live.Row) channel.Kind {
	switch {
	case row.Status == session.Blocked:
		return channel.Ask
	case row.Hint != "":
		return channel.Runaway
	case row.Outcome == session.Failed || row.Outcome == session.RateLimited || row.Outcome.MidTurn():
		return channel.Failed
	default:
		return channel.Finished
	}
}

var waits = map[session.Reason]string{
	session.Permission: "It asks for permission",
	session.Question:   "It has a question",
}

// noteOf describes a row. ask is the one to name, and may be nil.
func (w *watcher) noteOf(row *live.Row, ask *session.Ask) note {
	n := note{sessionID: row.ID, kind: kindOf(row)}
	words, lead, otherwise := row.LastWords, "Finished", "The turn is over"
	switch {
	case n.kind == channel.Ask:
		words, lead, otherwise = "", "Needs you", cmp.Or(waits[row.Reason], "It waits for an answer")
		n.fragment = "#ask"
		if ask != nil {
			words, n.fragment = ask.Summary, "#ask="+url.QueryEscape(ask.ID)
		}
	case n.kind == channel.Runaway:
		words, lead = row.Hint, "Still working"
	case row.Outcome == session.RateLimited:
		lead, otherwise = "Rate limited", "The turn stopped at a rate limit"
	case row.Outcome == session.Vanished:
		words, lead, otherwise = "", "Ended in mid-turn", "The agent exited before its turn was over"
	case row.Outcome == session.FoundGone:
		words, lead, otherwise = "", "Ended in mid-turn", "It was gone when watching resumed"
	case n.kind == channel.Failed:
		lead, otherwise = "Failed", "The turn ended with an error"
	case row.Outcome == session.Cancelled:
		lead = "Cancelled"
	}
	n.title, n.body = lead+": "+w.nameOf(row), cmp.Or(safe(words, 200), otherwise)
	if more := len(row.Asks) - 1; more > 0 {
		n.body += fmt.Sprintf(" (and %d more)", more)
	}
	return n
}

func (n note) asReminder() note {
	n.kind, n.title = channel.Reminder, "Still n"+strings.TrimPrefix(n.title, "N")
	return n
}

func (n note) urgent() bool { return n.kind == channel.Ask || n.kind == channel.Reminder }

// nameOf names a session, as in "claude in shop (vat) · Fix VAT rounding" or "claude in shop on server".
func (w *watcher) nameOf(row *live.Row) string {
	name := cmp.Or(safe(row.Client, 16), "An agent")
	if row.Directory != "" {
		name += " in " + safe(filepath.Base(row.ProjectOr(row.Directory)), 28)
		if row.Branch != "" {
			name += " (" + safe(row.Branch, 28) + ")"
		}
	}
	if w.several != nil && w.several() {
		name += " on " + safe(row.Machine.Name, 24)
	}
	if title := safe(row.Title, 60); title != "" {
		name += " · " + title
	}
	return name
}

// safe hides the secrets in an agent's text, and then cuts it to one line of n
// characters that reads in the order it was written.
func safe(text string, n int) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, session.Excerpt(redact.Cut(text, 4*n), n))
}

// compose makes one message of notes. Several are merged, with the asks first.
func compose(notes []note, publicURL string, now session.Time) channel.Message {
	var asks, rest []note
	for _, n := range notes {
		if n.urgent() {
			asks = append(asks, n)
		} else {
			rest = append(rest, n)
		}
	}
	first := notes[0]
	m := channel.Message{
		Kind: first.kind, Title: first.title, Body: first.body, Urgent: len(asks) > 0,
		Tag: digest(first.sessionID), Path: "/",
	}
	notes = slices.Concat(asks, rest)
	switch {
	case len(notes) > 1:
		for _, n := range notes {
			m.Sessions = append(m.Sessions, n.sessionID)
		}
		m.Kind, m.Title, m.Body, m.Tag = channel.Burst, tally(notes), list(notes), digest(fmt.Sprint(now, m.Sessions))
	case first.sessionID != "":
		m.Sessions, m.Path = []string{first.sessionID}, "/sessions/"+url.PathEscape(first.sessionID)+first.fragment
	}
	if publicURL != "" {
		m.URL = publicURL + m.Path
	}
	return m
}

// digest returns 32 hexadecimal digits.
func digest(subject string) string {
	sum := sha256.Sum256([]byte(subject))
	return hex.EncodeToString(sum[:16])
}

// tally counts notes, as in "3 sessions: 2 waiting, 1 failed".
func tally(notes []note) string {
	counts := map[string]int{}
	for _, n := range notes {
		switch {
		case n.urgent():
			counts["waiting"]++
		case n.kind == channel.Runaway:
			counts["to check"]++
		default:
			counts[string(n.kind)]++
		}
	}
	var parts []string
	for _, state := range []string{"waiting", string(channel.Finished), string(channel.Failed), "to check"} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	return fmt.Sprintf("%d sessions: %s", len(notes), strings.Join(parts, ", "))
}

func list(notes []note) string {
	var lines []string
	for _, n := range notes[:min(len(notes), burstLines)] {
		lead, body := session.Cut(n.title, burstLine/2)+" — ", n.body
		if n.kind == channel.Finished {
			body = session.LastSentences(body, burstLine-utf8.RuneCountInString(lead))
		}
		lines = append(lines, session.Cut(lead+body, burstLine))
	}
	if more := len(notes) - burstLines; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
