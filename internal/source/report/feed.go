package report

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

const (
	// keepEnded is how long a run file outlasts the news of its end, which the hub stores meanwhile.
	keepEnded = time.Minute
	// keepLogs is how long a log outlasts its last line. The history keeps its own copy.
	keepLogs = 7 * 24 * time.Hour
	// pruneEvery is also how long the index gets to read old logs after a start.
	pruneEvery = time.Hour
	// feedLockWait is short, since the next read tries again.
	feedLockWait = 100 * time.Millisecond
)

// reader reads the run files for a feed.
type reader struct {
	dir      folder
	excluded []string
	cursors  map[string]*cursor // by path; nil before the first read
	pruned   time.Time
}

// cursor is how far one run file has been passed on.
type cursor struct {
	file  fs.FileInfo
	run   *run
	steps int
	ended time.Time // when its end was passed on
}

func newFeed(dir folder, excluded []string) agent.Feed {
	r := &reader{dir: dir, excluded: excluded, pruned: time.Now()}
	return &agent.FolderFeed{Label: "report files", Dir: dir.runs(), Read: r.read}
}

// read passes on one more step of each run, so that a burst loses none. The first
// read goes straight to the present.
func (rd *reader) read() (all []session.Observation, err error) {
	known, first := rd.cursors, rd.cursors == nil
	rd.cursors = nil
	paths, err := rd.dir.list()
	if err != nil {
		return nil, err
	}
	cursors := make(map[string]*cursor, len(paths))
	for _, path := range paths {
		c := cmp.Or(known[path], &cursor{})
		// Checked before the file is read, so that a process's last report is not lost when it dies.
		over := c.run != nil && (!c.ended.IsZero() || c.run.over())
		if err := c.load(path); proc.Shortage(err) {
			return nil, err
		} else if err != nil {
			continue
		}
		cursors[path] = c
		rd.tend(path, c)
		switch {
		case first && c.run.over():
			all = append(all, c.lastWord()...)
		case first:
			c.steps = c.run.Steps
			all = append(all, c.observation())
		case !c.ended.IsZero() && c.run.over():
			all = append(all, c.lastWord()...)
		case c.advance() || !over || !c.run.over() || c.run.Held != nil:
			c.ended = time.Time{}
			all = append(all, c.observation())
		default:
			c.ended = time.Now()
		}
	}
	rd.cursors = cursors
	if time.Since(rd.pruned) > pruneEvery {
		rd.pruned = time.Now()
		rd.withLock(func() error {
			rd.dir.prune(time.UnixMilli(int64(session.Surely().Add(-keepLogs))))
			return nil
		})
	}
	return all, nil
}

// tend does to a run file what no further report may come to do: it takes the held step, clears
// the text of a folder that has become excluded, and deletes the file once it has served.
func (rd *reader) tend(path string, c *cursor) {
	due := c.run.Held != nil && (c.run.mayStep(session.Now()) || c.run.over())
	served := !c.ended.IsZero() && time.Since(c.ended) > keepEnded
	excluded := !c.run.newest().Unlogged && slices.ContainsFunc(rd.excluded, func(folder string) bool { return sys.Within(c.run.Directory, folder) })
	if !due && !served && !excluded {
		return
	}
	rd.withLock(func() error {
		r, err := readRun(path)
		if err != nil {
			return err
		}
		if served && r.Held == nil && r.Steps == c.steps {
			return os.Remove(path)
		}
		if excluded {
			r.conceal()
			err = unlessGone(os.Remove(rd.dir.log(r.ID)))
		}
		c.run = r
		return errors.Join(err, rd.dir.save(path, r))
	})
}

func (rd *reader) withLock(work func() error) {
	if err := rd.dir.locked(context.Background(), feedLockWait, work); unlessGone(err) != nil {
		slog.Debug("cannot look after the reports; will try again", "error", err)
	}
}

// load reads the run file if it has changed.
func (c *cursor) load(path string) error {
	info, err := os.Stat(path)
	// Two writes can share a modification time, so a recent one proves nothing.
	if err != nil || c.file != nil && info.ModTime().Equal(c.file.ModTime()) && time.Since(info.ModTime()).Abs() > 2*time.Second {
		return err
	}
	r, err := readRun(path)
	if err != nil {
		return err
	}
	if c.run == nil || c.run.ID != r.ID {
		*c = cursor{}
	}
	c.file, c.run = info, r
	return nil
}

// advance takes steps until one changes what is shown, and reports whether one did.
func (c *cursor) advance() bool {
	for c.steps < c.run.Steps {
		before, shown := c.observation(), c.steps > 0
		c.steps = max(c.steps, c.run.Steps-len(c.run.Trail)) + 1
		if !shown || !reflect.DeepEqual(before, c.observation()) {
			return true
		}
	}
	return false
}

func (c *cursor) observation() session.Observation {
	trail := c.run.Trail
	return c.run.observation(trail[min(max(len(trail)-1-(c.run.Steps-c.steps), 0), len(trail)-1)])
}

// lastWord returns how a run stood at its end, if that has not been passed on.
func (c *cursor) lastWord() []session.Observation {
	if c.steps == c.run.Steps {
		return nil
	}
	c.steps, c.ended = c.run.Steps, time.Now()
	if c.run.Removed != 0 {
		return nil
	}
	o := c.observation()
	o.Exited = true
	return []session.Observation{o}
}
