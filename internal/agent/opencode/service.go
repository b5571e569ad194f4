package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/sys/proc"
)

const (
	callTimeout = 10 * time.Second
	// silence is how long the event stream may say nothing. It has a heartbeat every 15 s.
	silence = 45 * time.Second
	// maxEvent is far above any ask that could be shown.
	maxEvent = 2 * agent.MaxRecord
)

// client goes through no proxy and follows no redirect, so the password stays on this
// machine. It keeps no connection, so it never sends a request a second time.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// service is the background server that the terminals of version 2 share.
type service struct {
	address string // on loopback
	process proc.Identity
	// authorize is all that holds the password, so that no value can print it.
	authorize func(*http.Request)
}

// findService reads the file in which the service says where it listens. That outlives a
// service that was killed, whose port may be another program's by now.
func findService(path string) (*service, error) {
	f, info, err := agent.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, agent.ErrNoServer
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	content, err := io.ReadAll(io.LimitReader(f, agent.MaxStateFile))
	if err != nil {
		return nil, err
	}
	if len(content) == 0 { // it is being written
		return nil, agent.ErrNoServer
	}
	var said struct {
		URL, Password string
		PID           int
	}
	if json.Unmarshal(content, &said) != nil || said.PID == 0 { // its error may quote the password
		return nil, fmt.Errorf("%s is in a form that this whowaits does not know", path)
	}
	s := &service{
		process:   proc.Identity{PID: said.PID, AliveAt: info.ModTime()},
		authorize: func(r *http.Request) { r.SetBasicAuth(Name, said.Password) },
	}
	if !s.process.Alive() {
		return nil, agent.ErrNoServer
	}
	s.address, err = loopback(said.URL)
	return s, err
}

// loopback returns the address at which a server with this URL is reached without leaving the machine.
func loopback(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" || u.Port() == "" {
		return "", errors.New("its service gives no http address with a port")
	}
	address, err := agent.Loopback(u)
	if err != nil {
		return "", fmt.Errorf("its service %w", err)
	}
	return address, nil
}

// statusError is the status of a request that the service turned down. Its body is left
// unread, since it could repeat the request.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("OpenCode's service answered %d %s", int(e), http.StatusText(int(e)))
}

// statusOf returns the status with which the service turned a request down, or zero.
func statusOf(err error) int {
	status, _ := errors.AsType[statusError](err)
	return int(status)
}

// sessionPath returns the path of a session, or of something below it.
func sessionPath(id string, below ...string) string {
	path := []string{"/session", url.PathEscape(id)}
	for _, part := range below {
		path = append(path, url.PathEscape(part))
	}
	return strings.Join(path, "/")
}

func (s *service) send(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+"/api"+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	s.authorize(request)
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold the user's words
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response.Body, nil
}

// call makes a request, and returns the data of its answer.
func (s *service) call(ctx context.Context, method, path string, body any) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := s.send(ctx, method, path, body)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = answer.Close() }()
	content, err := io.ReadAll(io.LimitReader(answer, maxEvent))
	if err != nil || !agent.ValidObject(string(content)) {
		return gjson.Result{}, err
	}
	return gjson.GetBytes(content, "data"), nil
}

// lookUp returns the data at path, or nothing if that is gone.
func (s *service) lookUp(ctx context.Context, path string) (gjson.Result, error) {
	data, err := s.call(ctx, http.MethodGet, path, nil)
	if statusOf(err) == http.StatusNotFound {
		err = nil
	}
	return data, err
}

// stream is the service's events, from the moment when it was opened.
type stream struct {
	events <-chan gjson.Result // closed at the end
	err    error               // why it ended, once it has
	stop   context.CancelFunc
}

// subscribe opens the event stream, and waits until the service has it, or for patience.
func (s *service) subscribe(ctx context.Context, patience time.Duration, types []string) (*stream, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(patience, func() { cancel(errors.New("its service does not answer")) })
	body, err := s.send(ctx, http.MethodGet, "/event?"+url.Values{"types": types}.Encode(), nil)
	if statusOf(err) == http.StatusBadRequest { // this version lacks one of those types
		body, err = s.send(ctx, http.MethodGet, "/event", nil)
	}
	if err != nil {
		watchdog.Stop()
		cancel(nil)
		return nil, err
	}
	// Room for what happens while we ask the service something: it drops a reader that lags.
	events := make(chan gjson.Result, 1024)
	st := &stream{events: events, stop: func() { cancel(nil) }}
	go func() {
		defer close(events)
		defer watchdog.Stop()
		defer func() { _ = body.Close() }()
		lines := bufio.NewScanner(body)
		lines.Buffer(nil, maxEvent)
		for lines.Scan() {
			watchdog.Reset(silence)
			if data, ok := strings.CutPrefix(lines.Text(), "data:"); ok && agent.ValidObject(data) {
				select {
				case events <- gjson.Parse(data):
				case <-ctx.Done():
				}
			}
		}
		st.err = fmt.Errorf("its service's event stream ended: %w", cmp.Or(lines.Err(), io.EOF))
	}()
	if _, connected := <-events; !connected { // the first event says only that
		st.stop()
		return nil, st.err
	}
	return st, nil
}

// close ends the stream, and waits for its reader.
func (st *stream) close() {
	st.stop()
	for range st.events { //nolint:revive // drained
	}
}
