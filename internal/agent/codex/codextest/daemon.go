// Package codextest is a stand-in for the daemon that Codex's terminals share.
package codextest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// Daemon answers from the notifications that it has been told to send. It fails
// the test if a client changes a thread's settings, or answers what nobody asked.
type Daemon struct {
	t      testing.TB
	server *http.Server

	mu       sync.Mutex
	clients  map[*websocket.Conn]bool // true once it is initialized
	threads  map[string]object        // as thread/read gives them, less the status
	statuses map[string]any           // of the loaded ones
	refusals map[string]int
	requests []string

	subscribers  map[subscription]bool
	experimental map[*websocket.Conn]bool // the clients that may change a mode
	asked        []*ask                   // by id
	items        map[string][]object
}

// Start listens where the Codex with this home folder would, until the test ends.
func Start(t testing.TB, home string) *Daemon {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "codex") // t.TempDir is too long for a socket
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, "s"))
	check(err)
	link := filepath.Join(home, "app-server-control", "app-server-control.sock")
	check(os.MkdirAll(filepath.Dir(link), 0o700))
	check(os.RemoveAll(link))
	check(os.Symlink(listener.Addr().String(), link))

	d := &Daemon{
		t: t, clients: map[*websocket.Conn]bool{}, threads: map[string]object{}, statuses: map[string]any{}, refusals: map[string]int{},
		subscribers: map[subscription]bool{}, items: map[string][]object{}, experimental: map[*websocket.Conn]bool{},
	}
	d.server = &http.Server{Handler: http.HandlerFunc(d.serve)}
	go func() { _ = d.server.Serve(listener) }()
	t.Cleanup(d.Kill)
	return d
}

// Kill ends the daemon with no word to its clients, and leaves its link behind.
func (d *Daemon) Kill() {
	_ = d.server.Close()
	d.Disconnect()
}

// Disconnect drops the clients, and goes on listening.
func (d *Daemon) Disconnect() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for client := range d.clients {
		_ = client.CloseNow()
	}
	clear(d.clients)
	clear(d.subscribers)
}

// Describe sets what thread/read says of a thread that is never announced, as a
// subagent or a resumed thread is not.
func (d *Daemon) Describe(id string, thread map[string]any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.threads[id] = thread
}

// Refuse makes the next n requests with this method fail.
func (d *Daemon) Refuse(method string, n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refusals[method] = n
}

// Send gives a frame, which need not be JSON, to every initialized client.
func (d *Daemon) Send(frame string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sendLocked(frame)
}

func (d *Daemon) sendLocked(frame string) {
	params := gjson.Get(frame, "params")
	id, status := params.Get("threadId").Str, params.Get("status")
	switch gjson.Get(frame, "method").Str {
	case "thread/started":
		id, status = params.Get("thread.id").Str, params.Get("thread.status")
		d.threads[id], _ = params.Get("thread").Value().(object)
		fallthrough
	case "thread/status/changed":
		d.statuses[id] = status.Value()
		if status.Get("type").Str == "notLoaded" {
			delete(d.statuses, id)
		}
	}
	for client, ready := range d.clients {
		if ready {
			_ = client.Write(context.Background(), websocket.MessageText, []byte(frame))
		}
	}
}

// Requests returns all that clients have sent.
func (d *Daemon) Requests() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.requests)
}

func (d *Daemon) serve(w http.ResponseWriter, r *http.Request) {
	client, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer d.drop(client)
	for {
		_, frame, err := client.Read(context.Background())
		if err != nil {
			return
		}
		d.mu.Lock()
		d.requests = append(d.requests, string(frame))
		if message := gjson.ParseBytes(frame); message.Get("method").Exists() {
			d.callLocked(client, message)
		} else {
			d.takeAnswerLocked(message)
		}
		d.mu.Unlock()
	}
}

func (d *Daemon) drop(client *websocket.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = client.CloseNow()
	delete(d.clients, client)
	maps.DeleteFunc(d.subscribers, func(s subscription, _ bool) bool { return s.client == client })
}

func (d *Daemon) callLocked(client *websocket.Conn, request gjson.Result) {
	method, params := request.Get("method").Str, request.Get("params")
	answer := object{"id": request.Get("id").Value()}
	result, err := d.answerLocked(client, method, params)
	if err != nil {
		answer["error"] = object{"code": -32603, "message": err.Error()}
	} else {
		answer["result"] = result
	}
	if answer["id"] != nil {
		write(client, answer)
	}
	if method == "thread/resume" && err == nil {
		d.replayLocked(client, params.Get("threadId").Str)
	}
}

func write(client *websocket.Conn, message object) {
	text, _ := json.Marshal(message)
	_ = client.Write(context.Background(), websocket.MessageText, text)
}

func (d *Daemon) answerLocked(client *websocket.Conn, method string, params gjson.Result) (object, error) {
	if d.refusals[method] > 0 {
		d.refusals[method]--
		return nil, fmt.Errorf("cannot %s", method)
	}
	switch id := params.Get("threadId").Str; method {
	case "initialize":
		d.clients[client], d.experimental[client] = false, params.Get("capabilities.experimentalApi").Bool()
	case "initialized":
		d.clients[client] = true
	case "thread/loaded/list": // one to a page, so that a client has to turn them
		ids := slices.DeleteFunc(slices.Sorted(maps.Keys(d.statuses)), func(id string) bool { return id <= params.Get("cursor").Str })
		if len(ids) > 1 {
			return object{"data": ids[:1], "nextCursor": ids[0]}, nil
		}
		return object{"data": ids, "nextCursor": nil}, nil
	case "thread/read":
		if d.threads[id] == nil {
			return nil, fmt.Errorf("the rollout of %s is empty", id)
		}
		thread := maps.Clone(d.threads[id])
		thread["id"], thread["status"] = id, d.statuses[id]
		if d.statuses[id] == nil {
			thread["status"] = object{"type": "notLoaded"}
		}
		return object{"thread": thread}, nil
	case "thread/resume":
		return d.resumeLocked(client, params), nil
	case "thread/unsubscribe":
		delete(d.subscribers, subscription{client, id})
	case "turn/start", "turn/steer":
		if d.experimental[client] {
			d.allowOnly(params, "threadId", "input", "collaborationMode")
		} else {
			d.allowOnly(params, "threadId", "input", "expectedTurnId")
		}
	case "thread/turns/list":
		return object{"data": []object{{"id": "turn"}}}, nil
	case "turn/interrupt":
		d.sendLocked(fmt.Sprintf(`{"method":"thread/status/changed","params":{"threadId":%q,"status":{"type":"idle"}}}`, id))
	case "config/read":
		return object{"config": object{"model_reasoning_effort": "high"}}, nil
	default:
		d.t.Errorf("a client sent %s", d.requests[len(d.requests)-1])
	}
	return object{}, nil
}
