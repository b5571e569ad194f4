package store

import (
	"fmt"
	"strings"
	"time"

	"whowaits/internal/session"
)

// Losses is what Rebuild could not bring along.
type Losses struct {
	// Kinds are the things of which some may be gone: any, or else those from after SnapshotAt.
	Kinds      []string
	SnapshotAt time.Time
	Sessions   []LostSession
	// Unaccounted says that there may have been more such sessions.
	Unaccounted bool
	ReadError   error // the disk itself failed
}

// LostSession is a session that was harmed, and has neither an original nor a known transcript.
type LostSession struct {
	ID, Title string
	Messages  int // that are lost, hidden ones included; zero for all, if their number is not known
}

// OnlyCopy is in the Summary whenever the damaged file may hold a conversation that nothing else does.
const OnlyCopy = "it may hold the only copy"

// Summary names the losses in one line.
func (l *Losses) Summary() string {
	var all []string
	if n := len(l.Sessions); n > 0 {
		all = append(all, OnlyCopy+" of part of "+session.Plural(n, "session")+" with no original")
	} else if l.Unaccounted {
		all = append(all, OnlyCopy+" of sessions with no original")
	}
	if len(l.Kinds) > 0 {
		all = append(all, "may be lost"+l.since()+": "+strings.Join(l.Kinds, "; "))
	}
	if len(all) == 0 {
		return "nothing is known to be lost"
	}
	return strings.Join(all, "; ")
}

func (l *Losses) since() string {
	if l.SnapshotAt.IsZero() {
		return ""
	}
	return ", if newer than the snapshot of " + l.SnapshotAt.Format("2006-01-02 15:04")
}

// String gives the losses in full.
func (l *Losses) String() string {
	var b strings.Builder
	b.WriteString("The database was rebuilt. Every conversation is read again from its originals.\n")
	if l.ReadError != nil {
		fmt.Fprintf(&b, "\nThe disk itself failed, so check it: %v\n", l.ReadError)
	}
	if len(l.Kinds) > 0 {
		fmt.Fprintf(&b, "\nThese may be lost%s:\n  %s\n", l.since(), strings.Join(l.Kinds, "\n  "))
	}
	if len(l.Sessions) > 0 {
		b.WriteString("\nHarmed, with no original and no known transcript:\n")
	}
	for _, s := range l.Sessions {
		lost := "all"
		if s.Messages > 0 {
			lost = fmt.Sprint(s.Messages)
		}
		fmt.Fprintf(&b, "  %s %q: lost %s of its stored messages\n", session.Excerpt(s.ID, session.TitleLength), s.Title, lost)
	}
	return b.String()
}
