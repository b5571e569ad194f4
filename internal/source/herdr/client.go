package herdr

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

const (
	defaultTimeout = 3 * time.Second
	maxRequest     = 1 << 20 // Herdr hangs up on a longer line, and says nothing
	maxFrame       = 32 << 20
)

var errNoAnswer = errors.New("no answer in time")

// Client calls one Herdr session. It holds no connection, may be shared, and
// never repeats a call: input that was sent twice would be typed twice.
type Client struct {
	Socket string
	// Timeout bounds each call, since Herdr sets no deadline. Zero means 3 s.
	Timeout time.Duration
}

// Call makes one request. params is encoded as a JSON object, and may be nil.
// Unless result is nil, the reply's result is decoded into it. A refusal by
// Herdr is an *Error; after any other error the call may have taken effect.
func (c Client) Call(ctx context.Context, method string, params, result any) error {
	conn, err := c.open(ctx, method, params, result)
	if err == nil {
		conn.close()
	}
	return err
}

// connection is a socket on which a request has been answered.
type connection struct {
	socket net.Conn
	lines  *bufio.Scanner
}

// open is Call, but leaves the connection open. ctx bounds only the first reply.
func (c Client) open(ctx context.Context, method string, params, result any) (_ *connection, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", method, err)
		}
	}()
	request, err := encodeRequest(method, params)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(c.Timeout, defaultTimeout), errNoAnswer)
	defer cancel()
	socket, err := (&net.Dialer{}).DialContext(ctx, "unix", c.Socket)
	if err != nil {
		return nil, err
	}
	conn := &connection{socket, bufio.NewScanner(socket)}
	conn.lines.Buffer(nil, maxFrame)

	inTime := context.AfterFunc(ctx, conn.close)
	err = conn.exchange(request, result)
	if !inTime() {
		err = context.Cause(ctx)
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func encodeRequest(method string, params any) ([]byte, error) {
	if params == nil {
		params = struct{}{}
	}
	// A connection carries one request, so the id need not tell any apart.
	line, err := json.Marshal(map[string]any{"id": "whowaits", "method": method, "params": params})
	if len(line) >= maxRequest {
		return nil, errors.New("the request is over Herdr's limit of 1 MiB")
	}
	return append(line, '\n'), err
}

func (c *connection) exchange(request []byte, result any) error {
	// One write, and no half-close, which would end a stream.
	if _, err := c.socket.Write(request); err != nil {
		return err
	}
	reply, err := c.next()
	switch {
	case err != nil:
		return err
	case reply.Result == nil:
		return errors.New("the reply has no result")
	case result == nil:
		return nil
	}
	return json.Unmarshal(*reply.Result, result)
}

// next waits for a frame. An error frame is returned as an *Error.
func (c *connection) next() (frame, error) {
	if !c.lines.Scan() {
		return frame{}, cmp.Or(c.lines.Err(), io.ErrUnexpectedEOF)
	}
	return parseFrame(c.lines.Bytes())
}

func (c *connection) close() { _ = c.socket.Close() }
