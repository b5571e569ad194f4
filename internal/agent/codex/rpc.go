package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	// clientName is the one that Codex gives its own probe of the daemon. Any other
	// becomes part of the User-Agent that the model's provider sees and, if we are
	// the first to connect, the originator of the user's sessions.
	clientName = "codex_app_server_daemon"

	callTimeout = 10 * time.Second
	maxFrame    = 64 << 20
	maxBacklog  = 4096
)

// refusal is the daemon's answer to a call that it would not serve.
type refusal string

func (r refusal) Error() string { return string(r) }

// notice is a message that the daemon sent unasked.
type notice struct {
	at     session.Time
	method string
	params gjson.Result
	id     string // as JSON, if the message is a request
}

// conn is a JSON-RPC connection to Codex's daemon, safe for concurrent use. It
// never answers the daemon's requests by itself: they go to every subscriber, and
// even an error from us would settle them.
type conn struct {
	ws        *websocket.Conn
	userAgent string // the daemon's, which has its version
	// notices gives notifications and requests in order. If they are not taken, the
	// connection ends rather than lose one.
	notices chan notice
	ended   chan struct{}
	err     error // why, once ended is closed

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan gjson.Result
}

// connect opens the socket and shakes hands. It never starts a daemon. capabilities may be nil.
func connect(ctx context.Context, socket string, capabilities object) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	raw, err := dial(ctx, socket)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return raw, nil }}
	ws, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // Dial owns the body
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	ws.SetReadLimit(maxFrame)
	c := &conn{ws: ws, notices: make(chan notice, maxBacklog), ended: make(chan struct{}), waiting: map[int64]chan gjson.Result{}}
	go func() {
		c.err = c.read()
		close(c.ended)
	}()
	greeting, err := c.call(ctx, "initialize", object{
		"clientInfo": object{"name": clientName, "title": "whowaits", "version": "1"}, "capabilities": capabilities,
	})
	if err == nil {
		c.userAgent = greeting.Get("userAgent").Str
		err = c.send(ctx, object{"method": "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func dial(ctx context.Context, socket string) (net.Conn, error) {
	link, err := os.Lstat(socket)
	// The link's own path may be too long for a socket's address.
	if err == nil {
		socket, err = filepath.EvalSymlinks(socket)
	}
	var raw net.Conn
	if err == nil {
		raw, err = new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	if errors.Is(err, os.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, agent.ErrNoServer
	}
	// The link outlives its daemon, and points into a folder that anyone could make.
	if target, err := os.Stat(socket); err != nil || !proc.SameOwner(link, target) {
		_ = raw.Close()
		return nil, fmt.Errorf("%s is not this user's", socket)
	}
	return raw, nil
}

func (c *conn) close() {
	_ = c.ws.CloseNow()
	<-c.ended
}

type object = map[string]any

// call returns the result of a request, or a refusal, or why there is no answer.
func (c *conn) call(ctx context.Context, method string, params object) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer := make(chan gjson.Result, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()
	defer c.release(id)

	err := c.send(ctx, object{"id": id, "method": method, "params": params})
	if err == nil {
		select {
		case doc := <-answer:
			if !doc.Get("error").IsObject() {
				return doc.Get("result"), nil
			}
			err = refusal(session.Excerpt(doc.Get("error.message").Str, session.SummaryLength))
		case <-c.ended:
			err = c.err
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return gjson.Result{}, fmt.Errorf("%s: %w", method, err)
}

// release ends the wait for an answer, and returns where it was to go, if anywhere.
func (c *conn) release(id int64) chan gjson.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer := c.waiting[id]
	delete(c.waiting, id)
	return answer
}

func (c *conn) send(ctx context.Context, message object) error {
	frame, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.ws.Write(ctx, websocket.MessageText, frame)
}

func (c *conn) read() error {
	for {
		_, frame, err := c.ws.Read(context.Background())
		if err != nil {
			return err
		}
		text := string(frame)
		if !agent.ValidObject(text) {
			continue
		}
		doc := gjson.Parse(text)
		switch id, method := doc.Get("id"), doc.Get("method"); {
		case !method.Exists():
			if answer := c.release(id.Int()); answer != nil {
				answer <- doc
			}
		default:
			select {
			case c.notices <- notice{session.Now(), method.Str, doc.Get("params"), id.Raw}:
			default:
				return errors.New("notifications came faster than they were read")
			}
		}
	}
}
