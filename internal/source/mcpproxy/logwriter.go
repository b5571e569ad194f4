package mcpproxy

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/natefinch/atomic"

	"whowaits/internal/auth"
)

// logWriter writes one wrapper's files. What cannot be written is dropped: no
// failure of ours is the client's concern.
type logWriter struct {
	dir folder
	id  string
	// begun says that the log has been made. If it is gone after that, it was removed
	// on purpose, and is not made again.
	begun  bool
	paused bool // nothing is written for now
	torn   bool // the last write failed, and may have left half a line
}

func newLogWriter(data string) *logWriter {
	return &logWriter{dir: folderIn(data), id: auth.RandomHex(16)}
}

// open returns the log, or nil. It is not kept open, so that removing it leaves nothing behind.
func (j *logWriter) open() *os.File {
	flags := os.O_WRONLY | os.O_APPEND
	if !j.begun {
		_ = os.MkdirAll(string(j.dir), 0o700)
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(j.dir.log(j.id), flags, 0o600)
	j.begun = j.begun || err == nil
	return file
}

// append reports whether r was written.
func (j *logWriter) append(r record) bool {
	line, err := json.Marshal(r)
	if err != nil || j.paused {
		return false
	}
	file := j.open()
	if file == nil {
		return false
	}
	defer file.Close()
	if j.torn {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	j.torn = err != nil
	return !j.torn
}

func (j *logWriter) badge() string { return j.dir.badge(j.id) }

// show puts up the badge, whole or not at all.
func (j *logWriter) show(r record) {
	_ = os.Mkdir(j.dir.running(), 0o700)
	if text, err := json.Marshal(r); err == nil {
		_ = atomic.WriteFile(j.badge(), bytes.NewReader(text))
	}
	if _, err := os.Stat(j.dir.log(j.id)); err != nil { // it was removed meanwhile
		j.hide()
	}
}

func (j *logWriter) hide() { _ = os.Remove(j.badge()) }

func (j *logWriter) close() {
	if j.begun {
		j.hide()
	}
}
