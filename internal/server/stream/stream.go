// Package stream writes the answers that last: downloads and server-sent events.
package stream

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// HeartbeatEvery is how long an event stream may be silent.
const HeartbeatEvery = 15 * time.Second

// Writer gives each write time of its own, so that an answer may take as long as it needs.
type Writer struct {
	To         http.ResponseWriter
	Limit      time.Duration // how long one write may take before the reader counts as gone
	ReaderLeft bool          // set when a write fails
}

func (w *Writer) Write(p []byte) (n int, err error) {
	err = http.NewResponseController(w.To).SetWriteDeadline(time.Now().Add(w.Limit))
	if err == nil {
		n, err = w.To.Write(p)
	}
	w.ReaderLeft = err != nil
	return n, err
}

// Events is a stream of server-sent events. A failure to write is kept for Flush to return.
type Events struct {
	out     *bufio.Writer
	control *http.ResponseController
}

// NewEvents sets the headers of an event stream. limit is a Writer's.
func NewEvents(w http.ResponseWriter, limit time.Duration) Events {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	return Events{bufio.NewWriterSize(&Writer{To: w, Limit: limit}, 32<<10), http.NewResponseController(w)}
}

// Add adds an event, with no id if that is zero. It fails only if data cannot be encoded.
func (e Events) Add(id int64, name string, data any) error {
	// Encoding takes out any line break that an agent put between its tokens.
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	if id != 0 {
		_, _ = fmt.Fprintf(e.out, "id: %d\n", id)
	}
	_, _ = fmt.Fprintf(e.out, "event: %s\ndata: %s\n\n", name, encoded)
	return nil
}

// Heartbeat adds a comment, which keeps the connection from counting as idle.
func (e Events) Heartbeat() { _, _ = e.out.WriteString(": heartbeat\n\n") }

// Retry tells the reader how long to wait before it reconnects.
func (e Events) Retry(after time.Duration) {
	_, _ = fmt.Fprintf(e.out, "retry: %d\n\n", after.Milliseconds())
}

// Flush sends what has been added.
func (e Events) Flush() error {
	if err := e.out.Flush(); err != nil {
		return err
	}
	return e.control.Flush()
}
