package ingest

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	// settleTime is how long after its files change a commit may come into view.
	settleTime = 250 * time.Millisecond
	// A database that changes is listed at most every listEvery, and for at most
	// one part in listShare of the time.
	listEvery = 2 * time.Second
	listShare = 200
	// retryStalled is how often a database that fails, and does not change, is tried.
	retryStalled = time.Minute
)

// database is what is known of an agent.Database. Each session in it stands in
// the tree as a file, so that it is queued, counted and missed like any other.
//
// While the database is still, watching it costs a few stats. A change costs a
// look at the new messages and at the sessions in mid-turn. Only titles and
// deletions need the list of all sessions, which is therefore rationed.
type database struct {
	agent.Database
	log       *log
	snapshots snapshots

	sessions map[string]*file // by id
	active   map[*file]bool   // unfinished, and so read again at each change
	found    bool             // the file exists
	mark     int64            // for Grown; negative until the first look

	stamp     databaseStamp
	changedAt time.Time
	settled   bool // it was looked at well after changedAt
	unlisted  bool // it has changed since it was listed
	nextList  time.Time
	stalled   bool // it could not be read, so its sessions wait for the next listing
}

func newDatabase(d agent.Database, c *client) *database {
	return &database{
		Database: d, log: &log{client: c}, snapshots: snapshots{path: d.Path},
		sessions: map[string]*file{}, active: map[*file]bool{}, mark: -1,
	}
}

// sessionMark parts a database's path from an id, in the path of a session.
const sessionMark = "#"

// sessionStamp is the stamp of a session. One that is unfinished never matches
// its listing, so it is read again after each, and after a restart.
func sessionStamp(version int64, unfinished bool) store.Stamp {
	if unfinished {
		return store.Stamp{Size: 1, Changed: version}
	}
	return store.Stamp{Changed: version}
}

// unfinished reports whether f, a session in a database, was so when last read.
func (f *file) unfinished() bool { return f.stored.Size != 0 }

// adopt takes over the sessions of d that were read before this start.
func (t *tree) adopt(d *database) {
	for path := range t.known {
		if id, ok := strings.CutPrefix(path, d.Path+sessionMark); ok {
			t.addSession(d, id)
		}
	}
}

func (t *tree) addSession(d *database, id string) *file {
	f := &file{path: d.Path + sessionMark + id, log: d.log, database: d, sessionID: id}
	d.sessions[id] = f
	t.enter(f)
	t.assign(f, session.Excerpt(id, session.TitleLength))
	return f
}

func (t *tree) checkDatabases(ctx context.Context) {
	for _, d := range t.databases {
		t.checkDatabase(ctx, d)
	}
}

func (t *tree) closeDatabases() {
	for _, d := range t.databases {
		d.snapshots.close()
	}
}

// checkDatabase queues the sessions of d that may have more to read.
func (t *tree) checkDatabase(ctx context.Context, d *database) {
	now := time.Now()
	stamp, err := stampDatabase(d.Path)
	if err != nil {
		t.loseDatabase(d, err)
		return
	}
	d.setFound(true)
	if stamp != d.stamp {
		d.stamp, d.changedAt, d.settled = stamp, now, false
	}
	d.unlisted = d.unlisted || !d.settled
	list := d.unlisted && !now.Before(d.nextList) || d.stalled && !d.settled
	if d.settled && !list {
		return
	}
	err = t.look(ctx, d, list)
	d.stalled, d.settled = err != nil, now.Sub(d.changedAt) >= settleTime
	switch {
	case errors.Is(err, errDatabaseBusy) && now.Sub(d.changedAt) < retryAfter:
		d.settled = false
		return
	case err != nil:
		// A lock or a shortage can pass with no change to the file.
		d.nextList = now.Add(retryStalled)
		for _, f := range d.sessions {
			t.queue.drop(f)
			t.setPending(f, false)
		}
	case list:
		d.unlisted, d.nextList = false, now.Add(max(listEvery, listShare*time.Since(now)))
	}
	d.fail(err)
}

// loseDatabase handles a database that is not there, or cannot be reached.
func (t *tree) loseDatabase(d *database, err error) {
	d.stamp, d.mark, d.nextList = databaseStamp{}, -1, time.Time{}
	if !errors.Is(err, fs.ErrNotExist) {
		d.fail(err)
		return
	}
	d.setFound(false)
	d.fail(nil)
	for _, f := range d.sessions {
		t.remove(f)
	}
}

func (d *database) setFound(found bool) {
	if found && !d.found {
		d.log.client.files.Add(1)
	} else if d.found && !found {
		d.log.client.files.Add(-1)
	}
	d.found = found
}

// fail records why d cannot be read, or with nil that it can.
func (d *database) fail(err error) {
	if err == nil {
		d.log.client.clearProblem(d.Path)
		return
	}
	// SQLite does not say why it could not open a file.
	if src, cause := openSource(d.Path); cause != nil {
		err = cause
	} else {
		src.close()
	}
	d.log.client.noteProblem("cannot read a database of transcripts", d.Path, err)
}
