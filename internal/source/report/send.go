package report

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	maxRuns = 500
	// keepUnread is how long an ended session waits for a daemon, once its room is needed.
	keepUnread = 30 * 24 * time.Hour
)

var errTooMany = fmt.Errorf("%d reported sessions are running, or have ended within a minute or while no daemon ran; that is the limit", maxRuns)

// Sender records reports in a data folder.
type Sender struct {
	Data string
	// Getenv reads the environment of the reports' caller.
	Getenv func(string) string
	// Excluded reports whether no text may be kept of the sessions of a directory.
	Excluded func(directory string) bool
}

// Send records a report that has passed Check.
func (s Sender) Send(ctx context.Context, report Report) error {
	f := folderIn(s.Data)
	if err := os.MkdirAll(f.runs(), 0o700); err != nil {
		return err
	}
	return f.locked(ctx, lockWait, func() error {
		path, r, err := f.find(&report)
		switch {
		case err != nil:
			return err
		case report.Status == session.Gone && r.ID == "":
			return nil
		case report.Status == session.Gone:
			r.Gone = true
			return f.save(path, r)
		}
		if err := s.attach(r, &report); err != nil {
			return err
		}
		if r.newest().At == session.Now() {
			time.Sleep(time.Millisecond) // turns are told apart by their dates
		}
		now := session.Now()
		if r.ID == "" {
			r.ID, r.Client, r.Name, r.Directory, r.Began = newID(&report), report.Client, report.Session, report.Directory, now
		}
		// Checked under the lock: a daemon that starts now has either published its exclusions, or will clear this text.
		concealed := r.Removed != 0 || s.Excluded(r.Directory)
		if concealed {
			report.Title, report.Message = "", ""
			r.conceal()
		}
		if next, isNews := r.newest().next(&report, now); isNews {
			next.Unlogged, r.Held = concealed, &next
		}
		return f.save(path, r)
	})
}

// find returns the run that a report goes on with, or else an empty one, and the path of its file.
// The files of one client and name share a prefix, and are numbered.
func (f folder) find(report *Report) (string, *run, error) {
	paths, err := f.list()
	if err != nil {
		return "", nil, err
	}
	sum := sha256.Sum256([]byte(report.Client + " " + report.Session))
	prefix, number := filepath.Join(f.runs(), fmt.Sprintf("%x-", sum[:12])), 0
	for _, path := range slices.Backward(paths) {
		if rest, found := strings.CutPrefix(path, prefix); found {
			r, err := readRun(path)
			if err == nil && r.takes(report) {
				return path, r, nil
			} else if err != nil && !errors.Is(err, errDamaged) {
				return "", nil, err
			}
			number, _ = strconv.Atoi(strings.TrimSuffix(rest, runSuffix))
			break
		}
	}
	if len(paths) >= maxRuns && report.Status != session.Gone {
		f.prune(time.Now().Add(-keepUnread))
		if paths, _ = f.list(); len(paths) >= maxRuns {
			return "", nil, errTooMany
		}
	}
	return fmt.Sprintf("%s%09d%s", prefix, number+1, runSuffix), &run{}, nil
}

// takes reports whether a report under r's name is r's. Whoever has waited for a job's
// process may still say how its turn ended.
func (r *run) takes(report *Report) bool {
	if !r.over() {
		return true
	}
	last := r.newest()
	same := report.PID == r.Process.PID || report.PID == 0 && report.Caller == r.Caller.PID && r.Caller.Alive()
	return !r.Gone && last.inTurn() && same && (report.Status == session.Done || report.Status == session.Idle)
}

// attach gives r the process that it ends with, and that one's pane. Without a pid it is the caller of
// the report that opens a turn, since a later one may come from a subshell that ends at once.
func (s Sender) attach(r *run, report *Report) error {
	r.Caller, _ = proc.Identify(report.Caller)
	last := r.newest()
	pid := cmp.Or(report.PID, report.Caller)
	opensTurn := !last.inTurn() && (report.Status == session.Working || report.Status == session.Blocked)
	if r.ID != "" && (pid == r.Process.PID || report.PID == 0 && (r.Named || !opensTurn)) {
		return nil
	}
	process, alive := proc.Identify(pid)
	if !alive {
		return fmt.Errorf("no running process has the pid %d", pid)
	}
	getenv := s.Getenv
	if pid != report.Caller {
		getenv = proc.Getenv(pid)
	}
	r.Process, r.Boot, r.Named, r.Terminal = process, proc.BootID(), report.PID != 0, session.Terminal{}
	if t := session.TerminalOf(getenv); t.Kind == session.Tmux { // a Herdr pane is a session of its own
		r.Terminal = t
	}
	return nil
}

// newID returns an id such as "report-aider-run-1-5e0c71aa". Each run gets another, so that
// deleting one keeps no later one out, and two machines never share one.
func newID(report *Report) string {
	const nameInID = 40
	name := strings.Join(strings.FieldsFunc(report.Session, func(c rune) bool { return !inID(c) }), "-")
	var random [4]byte
	_, _ = rand.Read(random[:]) // it never fails
	return fmt.Sprintf("%s%s-%.*s-%x", session.ReportPrefix, report.Client, nameInID, name, random)
}
