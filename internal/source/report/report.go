// Package report lets any agent or long job tell its own status.
//
// Like a hook, a report never talks to the daemon. Send folds it into the run file of its session,
// which the daemon watches, and adds a line to the session's log, which the daemon reads as it
// reads any transcript. Of a session in an excluded folder, neither holds a title or a message.
//
// We make up a session's id, and no real source gives one of its form. So whatever a report
// calls itself, it can reach no session but its own.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Name names the source. Its sessions carry their clients' own names.
const Name = "report"

// Lengths, in characters. A longer message is cut, and any other text refused.
const (
	clientLength    = 32
	nameLength      = 128
	directoryLength = 4096
	messageLength   = 2000
)

// Report is what a job says of itself.
type Report struct {
	Status  session.Status
	Failed  bool   // only with Done
	Client  string // the program
	Session string // its own name for the session
	Message string
	Title   string // empty leaves it as it is
	// Directory is an absolute path. Only that of a session's first report counts.
	Directory string
	// PID is the process that the session ends with, or zero to go by Caller, the process that reports.
	PID, Caller int
}

// Check returns what is wrong with r, in the words of the command line. r may not go by the name of any in known.
func (r *Report) Check(known agent.Set) error {
	statuses := []session.Status{session.Working, session.Blocked, session.Done, session.Idle, session.Gone}
	taken := cmp.Or(known.Find(func(a agent.Agent) bool { return strings.EqualFold(a.Name, r.Client) }).Label, known.OfMCPClient(r.Client).Label)
	switch {
	case !slices.Contains(statuses, r.Status):
		return fmt.Errorf("STATUS is working, blocked, done, idle or gone, not %q", session.Cut(string(r.Status), clientLength))
	case r.Failed && r.Status != session.Done:
		return errors.New("--failed goes only with done")
	case r.Client == "":
		return errors.New("--client is missing")
	case len(r.Client) > clientLength || strings.ContainsFunc(r.Client, func(c rune) bool { return !inID(c) }):
		return fmt.Errorf(`--client takes up to %d ASCII letters, digits, ".", "_" and "-"`, clientLength)
	case taken != "":
		return fmt.Errorf("--client %s is the name of %s, which whowaits watches itself; choose another", r.Client, taken)
	case strings.TrimSpace(r.Session) == "":
		return errors.New("--session is missing")
	case !isLine(r.Session, nameLength):
		return fmt.Errorf("--session takes up to %d characters of UTF-8, and no control characters", nameLength)
	case !filepath.IsAbs(r.Directory) || !isLine(r.Directory, directoryLength):
		return fmt.Errorf("--directory takes a path of up to %d characters of UTF-8, and no control characters", directoryLength)
	}
	return nil
}

func inID(c rune) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("._-", c))
}

func isLine(text string, length int) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= length &&
		!strings.ContainsFunc(text, func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Bidi_Control) })
}

// New describes the reports that are recorded in env's data folder.
func New(env agent.Env) agent.Agent {
	dir := folderIn(env.Data)
	return agent.Agent{
		Name: Name, Label: "Reported sessions", Home: string(dir), ParserVersion: 1,
		Logs: []agent.Log{{
			Root:      string(dir),
			Match:     func(rel string) bool { return strings.HasSuffix(rel, logSuffix) },
			Identify:  func(path, _ string) string { return strings.TrimSuffix(filepath.Base(path), logSuffix) },
			NewParser: func(string, string) agent.Parser { return &parser{} },
		}},
		Feeds: []agent.Feed{newFeed(dir, env.Excluded)},
	}
}
