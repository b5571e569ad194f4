// Package acp is the transport of the Agent Client Protocol: JSON-RPC, one message
// to a line.
//
// Sending never blocks. What arrives is handed over on one goroutine, in the order
// in which it was written, answers included, so an update is never overtaken by the
// end of its turn. A line that is not a message is skipped.
package acp

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"

	"whowaits/internal/sys"
)

const (
	// maxLine leaves room for a replayed prompt that holds several images.
	maxLine = 64 << 20
	// maxUnsent is how far a peer may fall behind in reading before it counts as lost.
	maxUnsent = 128 << 20
)

// Conn is one end of a connection.
type Conn struct {
	wake sys.Signal
	lost func()

	mu      sync.Mutex
	unsent  [][]byte
	size    int
	lastID  int64
	waiting map[string]func(Message)
}

// NewConn returns a connection that keeps what is sent until Serve is called. It calls
// lost, which must not block, when the peer no longer takes what is sent.
func NewConn(lost func()) *Conn {
	return &Conn{wake: sys.NewSignal(), lost: lost, waiting: map[string]func(Message){}}
}

// Call sends a request. answered runs at most once, and never if the peer goes first.
func (c *Conn) Call(method string, params any, answered func(Message)) {
	c.mu.Lock()
	c.lastID++
	id := strconv.FormatInt(c.lastID, 10)
	c.waiting[id] = answered
	c.mu.Unlock()
	c.send(map[string]any{"id": json.RawMessage(id), "method": method, "params": params})
}

// Notify sends a notification.
func (c *Conn) Notify(method string, params any) {
	c.send(map[string]any{"method": method, "params": params})
}

// Answer answers the peer's request.
func (c *Conn) Answer(id json.RawMessage, result any) {
	c.send(map[string]any{"id": id, "result": result})
}

// Refuse answers the peer's request with an error.
func (c *Conn) Refuse(id json.RawMessage, code int, message string) {
	c.send(map[string]any{"id": id, "error": map[string]any{"code": code, "message": message}})
}

func (c *Conn) send(message map[string]any) {
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.size+len(line) > maxUnsent {
		c.lost()
		return
	}
	c.unsent, c.size = append(c.unsent, append(line, '\n')), c.size+len(line)
	c.wake.Raise()
}

// Serve passes each request and notification to handle, and returns when r ends.
// A write that is stuck then lasts until the caller closes w.
func (c *Conn) Serve(r io.Reader, w io.Writer, handle func(Message)) {
	done := make(chan struct{})
	defer close(done)
	go c.write(w, done)
	for reader := bufio.NewReaderSize(r, 64<<10); ; {
		line, err := readLine(reader)
		if m, ok := Parse(line); ok && m.Method != "" {
			handle(m)
		} else if ok {
			c.deliver(m)
		}
		if err != nil {
			return
		}
	}
}

func (c *Conn) deliver(answer Message) {
	c.mu.Lock()
	answered := c.waiting[string(answer.ID)]
	delete(c.waiting, string(answer.ID))
	c.mu.Unlock()
	if answered != nil {
		answered(answer)
	}
}

func (c *Conn) write(w io.Writer, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		lines := c.unsent
		c.unsent, c.size = nil, 0
		c.mu.Unlock()
		for _, line := range lines {
			if _, err := w.Write(line); err != nil {
				c.lost()
				return
			}
		}
	}
}

// readLine returns the next line, or nothing for one that is over maxLine.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for size := 0; ; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		if size <= maxLine {
			line = append(line, part...)
		} else {
			line = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}
