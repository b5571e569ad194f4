package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const maxProblems = 50

// Health is how the reading of one agent's transcripts is going.
type Health struct {
	Client    string // its agent's Key
	Locations []Location
	Files     int // transcripts found; a database counts as one
	// LastRead is the last commit of new data since this start, or zero.
	LastRead     session.Time
	Problems     []Problem
	MoreProblems int // those left out of Problems
	// UnknownRecords counts records of a type that we do not know, and ignored.
	UnknownRecords int
	Newest         Newest
	// MoreWatches, unless empty, says that some folders are only polled, and how to change that.
	MoreWatches string
}

// Location is a folder or a database in which transcripts are looked for.
type Location struct {
	Path   string
	Exists bool
}

// Problem is something that was skipped, for the user. The Path of a session in
// a database is DATABASE#ID.
type Problem struct {
	Path, Reason, Fix string
}

// client is one agent, with what the indexing goroutine tells others about it.
type client struct {
	agent.Agent

	files    atomic.Int64
	lastRead atomic.Int64 // a session.Time

	mu       sync.Mutex
	problems map[string]Problem // of folders and databases, by path; the store has those of files
	newest   Newest
}

func (c *client) noteChange(f *file) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.newest.Note(f.path, f.modified)
}

// noteProblem records why path cannot be read, and logs the warning if that is news.
func (c *client) noteProblem(warning, path string, err error) {
	problem := Unreadable(path, err.Error())
	c.mu.Lock()
	was := c.problems[path]
	c.problems[path] = problem
	c.mu.Unlock()
	if was != problem {
		slog.Warn(warning, "path", path, "error", err)
	}
}

func (c *client) clearProblem(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.problems, path)
}

// Unreadable returns the Problem of what cannot be read. It advises a change only if the system refuses
// that: what we cannot make sense of may be in a form that is new to us, and that the agent needs.
func Unreadable(path, reason string) Problem {
	says := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return strings.Contains(reason, cause.Error()) })
	}
	fix := "leave it as it is: it may be in a form that is new to whowaits. It is read again when it changes, and after an upgrade"
	if says(fs.ErrPermission) {
		fix = "let this user read it"
	} else if says(agent.ErrNotRegular, agent.ErrCircle, syscall.ENOTDIR, syscall.ELOOP) {
		fix = "move it away, since it is nothing that an agent writes"
	}
	return Problem{Path: path, Reason: reason, Fix: fix}
}

// Health returns one report for each agent and folder. Any goroutine may call it. While the
// database is away, the reports lack what was skipped of each file.
func (ix *Index) Health(ctx context.Context) ([]Health, error) {
	flaws, err := ix.store.Flaws(ctx)
	if err != nil && !errors.Is(err, session.ErrNoDatabase) {
		return nil, err
	}
	all := make([]Health, len(ix.tree.clients))
	for i, c := range ix.tree.clients {
		all[i] = c.health(flaws)
		if ix.tree.beyondLimit.Load() && len(c.Logs) > 0 && all[i].Files > 0 {
			all[i].MoreWatches = moreWatches
		}
	}
	return all, nil
}

func (c *client) health(flaws []store.Flaw) Health {
	c.mu.Lock()
	h := Health{Client: c.Key(), Files: int(c.files.Load()), LastRead: session.Time(c.lastRead.Load()), Problems: slices.Collect(maps.Values(c.problems))}
	h.Newest = slices.Clone(c.newest)
	c.mu.Unlock()
	slices.SortFunc(h.Problems, func(a, b Problem) int { return cmp.Compare(a.Path, b.Path) })

	for _, path := range c.Locations() {
		_, err := os.Stat(path)
		h.Locations = append(h.Locations, Location{Path: path, Exists: !errors.Is(err, fs.ErrNotExist)})
	}
	for _, flaw := range flaws {
		if c.owns(flaw.Path) {
			h.Problems = append(h.Problems, c.problemsOf(flaw)...)
			h.UnknownRecords += flaw.Unknown
		}
	}
	h.MoreProblems = max(len(h.Problems)-maxProblems, 0)
	h.Problems = h.Problems[:len(h.Problems)-h.MoreProblems]
	return h
}

func (c *client) owns(path string) bool { return c.inDatabase(path) || c.logAt(path) != nil }

// logAt returns the log that a file belongs to, or nil.
func (c *client) logAt(path string) *agent.Log {
	for i, l := range c.Logs {
		if rel, below := strings.CutPrefix(path, l.Root+string(filepath.Separator)); below && l.Match(filepath.ToSlash(rel)) {
			return &c.Logs[i]
		}
	}
	return nil
}

func (c *client) inDatabase(path string) bool {
	return slices.ContainsFunc(c.Databases, func(d agent.Database) bool { return strings.HasPrefix(path, d.Path+sessionMark) })
}

func (c *client) problemsOf(flaw store.Flaw) (problems []Problem) {
	const noFix = "none needed: the rest was read"
	records := "lines"
	if c.inDatabase(flaw.Path) {
		records = "rows"
	}
	if flaw.Problem != "" {
		problems = append(problems, Unreadable(flaw.Path, flaw.Problem))
	}
	skipped := func(count int, why, fix string) {
		if count > 0 {
			problems = append(problems, Problem{Path: flaw.Path, Reason: fmt.Sprintf("%s skipped as %s: %d", records, why, count), Fix: fix})
		}
	}
	skipped(flaw.Corrupt, "not valid JSON", noFix)
	skipped(flaw.Failed, "our parser failed on them", "report it, with the error in the log; the original is kept, and is read again after an upgrade")
	skipped(flaw.Oversized, fmt.Sprintf("longer than %d MiB or %d list items", maxLine>>20, agent.MaxItems), noFix)
	return problems
}
