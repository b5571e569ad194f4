package cline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	clientID = "whowaits"
	// maxFrame allows for the events that carry a whole conversation.
	maxFrame = 4 * agent.MaxRecord
)

// hub is the daemon in which Cline runs its sessions, all but that of the launch which started it.
type hub struct {
	process proc.Identity
	since   session.Time
	address string // on loopback
	// dial is all that holds the token, so that no value can print it.
	dial func(context.Context) (*websocket.Conn, error)
}

// findHub reads the file in which the hub says where it listens. That outlives a hub
// that was killed, whose port may be another program's by now.
func findHub(path string) (*hub, error) {
	info, err := os.Stat(path)
	var content []byte
	if err == nil {
		content, err = agent.ReadFile(path, agent.MaxStateFile)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, agent.ErrNoServer
	} else if err != nil {
		return nil, err
	}
	var said struct {
		URL, AuthToken, StartedAt string
		PID                       int
	}
	if json.Unmarshal(content, &said) != nil || said.PID == 0 || said.AuthToken == "" { // its error may quote the token
		return nil, fmt.Errorf("%s is in a form that this whowaits does not know", path)
	}
	h := &hub{process: proc.Identity{PID: said.PID, AliveAt: info.ModTime()}, since: dateOf(said.StartedAt)}
	if !h.process.Alive() {
		return nil, agent.ErrNoServer
	}
	u, err := url.Parse(said.URL)
	if err != nil || u.Scheme != "ws" || u.Port() == "" {
		return nil, errors.New("its hub gives no ws address with a port")
	}
	if h.address, err = agent.Loopback(u); err != nil {
		return nil, fmt.Errorf("its hub %w", err)
	}
	h.dial = func(ctx context.Context) (*websocket.Conn, error) {
		// This client goes through no proxy and follows no redirect.
		client := &http.Client{
			Transport:     &http.Transport{DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		target := url.URL{Scheme: "ws", Host: h.address, Path: u.Path}
		options := &websocket.DialOptions{HTTPClient: client, Subprotocols: []string{"cline-hub-auth." + said.AuthToken}}
		ws, _, err := websocket.Dial(ctx, target.String(), options) //nolint:bodyclose // Dial owns the body
		if err != nil {
			return nil, errors.New(strings.ReplaceAll(err.Error(), said.AuthToken, "TOKEN")) // it may quote the handshake
		}
		return ws, nil
	}
	return h, nil
}

// conn is a short connection to the hub, for one goroutine. A lasting subscription would cost too much: while
// a turn runs, most events carry its whole conversation. It does not register, so the hub never counts it as a user.
type conn struct {
	ws     *websocket.Conn
	lastID int
	// approvals are the approval.requested events so far, less those that were resolved.
	approvals []gjson.Result
}

func (h *hub) connect(ctx context.Context) (*conn, error) {
	ws, err := h.dial(ctx)
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxFrame)
	return &conn{ws: ws}, nil
}

func (c *conn) close() { _ = c.ws.CloseNow() }

type object = map[string]any

// refusal is the hub's answer to a command that it would not carry out.
type refusal struct{ code, message string }

func (r refusal) Error() string { return "Cline's hub says: " + r.message }

func refusedWith(err error, code string) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.code == code
}

func (c *conn) send(ctx context.Context, frame object) error {
	text, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	return c.ws.Write(ctx, websocket.MessageText, text)
}

// subscribe has the hub repeat a session's open approvals, which come before the reply to the next call.
func (c *conn) subscribe(ctx context.Context, sessionID string) error {
	return c.send(ctx, object{"kind": "stream.subscribe", "clientId": clientID, "sessionId": sessionID})
}

// call returns the payload of the reply to a command, or a refusal, or why there is no reply.
func (c *conn) call(ctx context.Context, command, sessionID string, payload object) (gjson.Result, error) {
	c.lastID++
	id := strconv.Itoa(c.lastID)
	err := c.send(ctx, object{"kind": "command", "envelope": object{
		"version": "v1", "command": command, "requestId": id, "clientId": clientID, "sessionId": sessionID, "payload": payload,
	}})
	for err == nil {
		var frame []byte
		_, frame, err = c.ws.Read(ctx)
		text := string(frame)
		if err != nil || !agent.ValidObject(text) {
			continue
		}
		switch envelope := gjson.Get(text, "envelope"); {
		case envelope.Get("event").Exists():
			c.note(envelope)
		case envelope.Get("requestId").Str != id:
		case envelope.Get("ok").Bool():
			return envelope.Get("payload"), nil
		default:
			return gjson.Result{}, refusal{envelope.Get("error.code").Str, session.Excerpt(envelope.Get("error.message").Str, session.SummaryLength)}
		}
	}
	return gjson.Result{}, fmt.Errorf("%s: %w", command, err)
}

func (c *conn) note(event gjson.Result) {
	name := event.Get("event").Str
	if name != "approval.requested" && name != "approval.resolved" {
		return
	}
	id := event.Get("payload.approvalId").Str
	c.approvals = slices.DeleteFunc(c.approvals, func(other gjson.Result) bool { return other.Get("payload.approvalId").Str == id })
	if name == "approval.requested" && id != "" {
		c.approvals = append(c.approvals, event)
	}
}
