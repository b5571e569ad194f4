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
func (w *logWriter) open() *os.File {
	flags := os.O_WRONLY | os.O_APPEND
	if !w.begun {
		_ = os.MkdirAll(string(w.dir), 0o700)
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(w.dir.log(w.id), flags, 0o600)
	w.begun = w.begun || err == nil
	return file
}

// append reports whether r was written.
func (w *logWriter) append(r record) bool {
	line, err := json.Marshal(r)
	if err != nil || w.paused {
		return false
	}
	file := w.open()
	if file == nil {
		return false
	}
	defer file.Close()
	if w.torn {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	w.torn = err != nil
	return !w.torn
}

func (w *logWriter) marker() string { return w.dir.marker(w.id) }

// show writes the marker, whole or not at all.
func (w *logWriter) show(r record) {
	_ = os.Mkdir(w.dir.running(), 0o700)
	if text, err := json.Marshal(r); err == nil {
		_ = atomic.WriteFile(w.marker(), bytes.NewReader(text))
	}
	if _, err := os.Stat(w.dir.log(w.id)); err != nil { // it was removed meanwhile
		w.hide()
	}
}

func (w *logWriter) hide() { _ = os.Remove(w.marker()) }

func (w *logWriter) close() {
	if w.begun {
		w.hide()
	}
}
