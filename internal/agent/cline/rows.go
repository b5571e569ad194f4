package cline

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"whowaits/internal/session"
)

// maxRows bounds the sessions that are read. Those of a hub stay open in the database after their terminals quit.
const maxRows = 500

// row is a session that Cline's database calls open.
type row struct {
	id, directory string
	status        session.Status
	// pid is of the process that began the session. Resuming it does not change that.
	pid              int
	started, updated session.Time
}

// readRows returns the open top-level sessions, latest first. It writes nothing, not even beside
// the database, and reads neither prompts nor metadata, which holds the system prompt.
func readRows(ctx context.Context, path string) ([]row, error) {
	// Each running Cline keeps the log in place, and even a reader would create it.
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
	}
	location := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).EscapedPath()
	db, err := sql.Open("sqlite", "file:"+location+"?mode=ro&readonly_shm=1&_pragma=busy_timeout(50)")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	found, err := db.QueryContext(ctx, `SELECT session_id, cwd, status, pid, started_at, updated_at FROM sessions
		WHERE status IN ('idle', 'running', 'pending') AND NOT is_subagent ORDER BY updated_at DESC LIMIT ?`, maxRows)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	var rows []row
	for found.Next() {
		var r row
		var status, started, updated string
		if found.Scan(&r.id, &r.directory, &status, &r.pid, &started, &updated) != nil {
			continue // one odd row must not hide the others
		}
		r.status, r.started, r.updated = statusOf(status), dateOf(started), dateOf(updated)
		if r.id != "" && r.started != 0 {
			rows = append(rows, r)
		}
	}
	return rows, found.Err()
}

// statusOf reads a session's status. While it asks a question, Cline calls it running.
func statusOf(status string) session.Status {
	switch status {
	case "running":
		return session.Working
	case "pending":
		return session.Blocked
	default:
		return session.Idle
	}
}

func dateOf(text string) session.Time {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return session.TimeOf(at)
}

// changes tells when a SQLite database is worth reading again, by its write-ahead log.
type changes struct {
	path string
	gap  time.Duration // the least time between two reads

	modified, read time.Time
}

// due reports whether to read now, and takes it that the caller does.
func (c *changes) due() bool {
	// A write shows to readers only some time after it has reached the log.
	const settleTime = 2 * time.Second
	var modified time.Time
	if info, err := os.Stat(c.path + "-wal"); err == nil {
		modified = info.ModTime()
	}
	if modified.Equal(c.modified) && c.read.Sub(modified).Abs() > settleTime || time.Since(c.read) < c.gap {
		return false
	}
	c.modified, c.read = modified, time.Now()
	return true
}

// again makes the next read due, once the gap has passed.
func (c *changes) again() { c.modified = c.read }
