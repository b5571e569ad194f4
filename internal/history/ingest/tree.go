package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// log is an agent.Log with its agent.
type log struct {
	agent.Log
	client *client
	shared bool // it lies on a disk that others write, with no event here
}

// file is a transcript that was found: in a folder, or else in a database.
type file struct {
	path      string
	log       *log
	folder    *folder
	database  *database
	sessionID string // as the database has it
	isTitle   bool   // it is no transcript, but one of the log's Titles

	stream   string      // empty until it has been read
	stamp    store.Stamp // as last seen
	stored   store.Stamp // as last read to its end
	modified session.Time
	pending  bool  // it counts against the progress
	rewind   bool  // it must be read from the start, whatever its cursor says
	waited   bool  // it has let the session that it is part of go first
	fetched  bool  // see readAhead
	owed     int64 // its size, while it is pending

	lane, lastLane lane
}

// tree is what is known of the transcripts on disk, and which have more to read.
type tree struct {
	clients                    []*client // never changes
	roots                      []*folder
	databases                  []*database
	folders                    map[string]*folder // by path
	files                      map[string]*file   // by path
	streams                    map[string][]*file
	recent                     map[*file]bool    // changed lately, so likely to again
	deleted                    map[string]string // the streams of files that are gone, by path
	queue                      queue
	watches                    watches
	toCompare, toCheck, toList walk // see patrol
	walkTime                   time.Duration
	beyondLimit                atomic.Bool // some folders got no watch; any goroutine may read it
	behind                     behind
	// While it is frozen, files that are gone are only noted as missed.
	frozen bool
	missed map[*file]bool

	known          map[string]store.File // during scan, what the store has and scan has not met
	total, pending int
	owed           int64 // the size of the files that are pending
}

func newTree(agents []agent.Agent) *tree {
	t := &tree{
		folders: map[string]*folder{}, files: map[string]*file{}, streams: map[string][]*file{},
		recent: map[*file]bool{}, deleted: map[string]string{}, watches: watches{limit: watchLimit()},
		walkTime: walkTime, missed: map[*file]bool{}, behind: behind{sessions: map[string]*file{}},
	}
	for _, a := range agents {
		c := &client{Agent: a, problems: map[string]Problem{}}
		t.clients = append(t.clients, c)
		for _, l := range a.Logs {
			t.roots = append(t.roots, t.addFolder(&log{Log: l, client: c}, l.Root, nil))
		}
		for _, d := range a.Databases {
			t.databases = append(t.databases, newDatabase(d, c))
		}
	}
	return t
}

// client returns the agent with this name, or nil.
func (t *tree) client(name string) *client {
	if i := slices.IndexFunc(t.clients, func(c *client) bool { return c.Name == name }); i >= 0 {
		return t.clients[i]
	}
	return nil
}

func (t *tree) parserVersion(name string) int {
	if c := t.client(name); c != nil {
		return c.ParserVersion
	}
	return 0
}

// logOf returns the log that an original was read from or, if that has moved, another of its agent's.
func (t *tree) logOf(h *originals.Header) (found *log) {
	for _, root := range t.roots {
		if l := root.log; l.client.Name == h.Agent && l.Identify != nil && (found == nil || l.Root == h.Root) {
			found = l
		}
	}
	return found
}

// scan finds every file, given those that were read before.
func (t *tree) scan(ctx context.Context, known []store.File) {
	// One that was made without the store's list is done again.
	for _, root := range t.roots {
		t.removeFolder(root)
	}
	for _, d := range t.databases {
		t.loseDatabase(d, fs.ErrNotExist)
	}
	clear(t.deleted)
	t.known = make(map[string]store.File, len(known))
	for _, f := range known {
		t.known[f.Path] = f
	}
	t.watches.open()
	for _, root := range t.roots {
		t.list(root)
	}
	for _, d := range t.databases {
		t.adopt(d)
		t.checkDatabase(ctx, d)
	}
	t.queue.sort(backlog)
	for path, f := range t.known {
		// One that still exists lies in a folder that we cannot read, or were not told to.
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			t.deleted[path] = f.Stream
		}
	}
	t.known = nil
}

func (t *tree) addFile(in *folder, path string) *file {
	f := &file{path: path, log: in.log, folder: in, isTitle: in.log.Titles != nil && in.log.isTitle(in.log.nameOf(path))}
	t.files[path], in.files[path] = f, f
	t.enter(f)
	if f.counts() {
		f.log.client.files.Add(1)
	}
	return f
}

// enter counts a new file, and recalls how far it was read.
func (t *tree) enter(f *file) {
	delete(t.deleted, f.path)
	if was, ok := t.known[f.path]; ok {
		delete(t.known, f.path)
		t.assign(f, was.Stream)
		if was.Problem == "" { // a restart is worth one more try
			f.stored = was.Stamp
		}
	}
	if f.counts() {
		t.total++
	}
}

// counts reports whether f is a session's file, and so part of the progress.
func (f *file) counts() bool { return f.log.Identify != nil && !f.isTitle || f.database != nil }

// isRecent reports whether f has changed lately, and so is likely to again.
func (f *file) isRecent() bool { return session.Now().Sub(f.modified).Abs() < recentFor }

// see notes f's present state, and queues it if there is more to read.
func (t *tree) see(f *file, info fs.FileInfo) {
	was := f.stamp
	f.stamp, f.modified = f.withSidecars(stampOf(info)), session.TimeOf(info.ModTime())
	scanning := t.known != nil
	if f.stamp != was && f.counts() {
		f.log.client.noteChange(f)
	}
	if f.isRecent() || !scanning && f.stamp != was {
		t.markRecent(f)
	}
	switch {
	case f.stamp == f.stored || f.stamp == was:
	case scanning && f.counts():
		t.setPending(f, true)
		t.queue.push(f, backlog)
	default:
		t.setPending(f, f.pending || f.counts() && f.stream == "")
		t.queue.push(f, urgent)
	}
}

func (t *tree) setPending(f *file, pending bool) {
	if f.pending != pending {
		f.pending = pending
		if pending {
			f.owed = max(f.stamp.Size-f.stored.Size, 0)
			t.pending, t.owed = t.pending+1, t.owed+f.owed
		} else {
			t.pending, t.owed = t.pending-1, t.owed-f.owed
		}
	}
}

// check looks at f again. A database is looked at as a whole instead.
func (t *tree) check(f *file) {
	if f.database != nil {
		return
	}
	if info, err := os.Stat(f.path); err == nil {
		t.see(f, info)
	} else if errors.Is(err, fs.ErrNotExist) {
		t.remove(f)
	}
}

// assign records that f holds stream.
func (t *tree) assign(f *file, stream string) {
	if f.stream == stream {
		return
	}
	t.streams[f.stream] = slices.DeleteFunc(t.streams[f.stream], func(g *file) bool { return g == f })
	if len(t.streams[f.stream]) == 0 {
		delete(t.streams, f.stream)
	}
	f.stream = stream
	if stream != "" {
		t.streams[stream] = append(t.streams[stream], f)
	}
}

// finish records that f, with this stamp, is stored to its end.
func (t *tree) finish(f *file, stamp store.Stamp) {
	f.stamp, f.stored = stamp, stamp
	t.setPending(f, false)
}

// thaw removes the files that were found to be gone while the tree was frozen.
func (t *tree) thaw() {
	for f := range t.missed {
		if f.database != nil {
			t.remove(f)
		} else {
			t.check(f)
		}
	}
	clear(t.missed)
}

func (t *tree) remove(f *file) {
	if t.frozen {
		t.missed[f] = true
		return
	}
	delete(t.missed, f)
	t.deleted[f.path] = f.stream
	t.assign(f, "")
	t.queue.drop(f)
	t.setPending(f, false)
	if f.counts() {
		t.total--
	}
	if d := f.database; d != nil {
		delete(d.sessions, f.sessionID)
		delete(d.active, f)
		return
	}
	delete(t.files, f.path)
	delete(f.folder.files, f.path)
	delete(t.recent, f)
	if f.counts() {
		f.log.client.files.Add(-1)
	}
}

// losses returns the deleted files, and the sessions that have no file left.
func (t *tree) losses() (paths, orphans []string) {
	for path, stream := range t.deleted {
		paths = append(paths, path)
		if len(t.streams[stream]) == 0 {
			orphans = append(orphans, stream)
		}
	}
	return paths, orphans
}

// touch looks at whatever a file event names.
func (t *tree) touch(path string) {
	if f := t.files[path]; f != nil {
		t.check(f)
	} else if known := t.folders[path]; known != nil {
		t.list(known)
	} else if parent := t.folders[filepath.Dir(path)]; parent != nil {
		t.visit(parent, filepath.Base(path))
		t.checkOwnerOf(path, parent)
	}
}

func (t *tree) hasWork() bool { return t.queue.len() > 0 || len(t.deleted)+len(t.missed) > 0 }

func (t *tree) progress() session.Progress {
	p := session.Progress{Done: t.total - t.pending, Total: t.total, Complete: t.pending+len(t.deleted)+t.queue.waiting[later]+t.behind.left == 0}
	if t.behind.left > 0 {
		p.ReindexDone, p.ReindexTotal = t.behind.done, t.behind.done+t.behind.left
	}
	return p
}
