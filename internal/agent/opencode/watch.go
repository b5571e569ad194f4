package opencode

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

const (
	// askDelay is how long an ask must have been open to show. "opencode run" and --auto
	// are asked too, and answer at once.
	askDelay = 300 * time.Millisecond
	// reviewEvery is how often sessions at rest are checked for a terminal.
	reviewEvery = 2 * time.Second
	// recentSessions is how many are looked at for those that rest in a terminal when we connect.
	recentSessions = 50
	maxDepth       = 16 // of subagents
)

// eventTypes are those that apply takes.
var eventTypes = []string{
	"session.execution.started", "session.execution.succeeded", "session.execution.failed", "session.execution.interrupted",
	"session.renamed", "session.moved", "session.deleted", "location.shutdown",
	"permission.asked", "permission.replied", "form.created", "form.replied", "form.cancelled",
}

// watch keeps track of the service's sessions over one connection.
type watch struct {
	*service
	stream  *stream
	threads threads
	screens screens
	// open and subagents hold the asks, and the result of threads.subagents, as last observed, for other goroutines.
	open      atomic.Pointer[[]*request]
	subagents atomic.Pointer[map[string][]string]
}

// snapshot reads the sessions that are at work, and those that may rest in a terminal. Only the
// service knows which are at work: after a refusal, a session's own dates still say that it is.
func (w *watch) snapshot(ctx context.Context) error {
	active, err := w.call(ctx, http.MethodGet, "/session/active", nil)
	if err != nil {
		return err
	}
	if !active.IsObject() {
		return errors.New("its service answers in a form that this whowaits does not know")
	}
	for id := range active.ForEach {
		t, err := w.meet(ctx, id.Str, 0)
		if err != nil {
			return err
		}
		if t == nil {
			continue
		}
		t.running = true
		if err := w.readAsks(ctx, t); err != nil {
			return err
		}
	}
	recent, err := w.lookUp(ctx, "/session?order=desc&parentID=null&limit="+strconv.Itoa(recentSessions))
	for _, info := range recent.Array() {
		if t := newThread(info); t.id != "" && t.parent == "" && t.used != 0 && w.threads[t.id] == nil {
			w.threads[t.id] = t
		}
	}
	w.threads.ripen(session.Now())
	w.threads.retire(&w.screens)
	return err
}

// meet returns a session's thread, having asked what it and its ancestors are. It is nil if the session is gone.
func (w *watch) meet(ctx context.Context, id string, depth int) (*thread, error) {
	if t := w.threads[id]; t != nil || id == "" || id == noSession || depth > maxDepth {
		return t, nil
	}
	info, err := w.lookUp(ctx, sessionPath(id))
	if err != nil || info.Get("id").Str != id {
		return nil, err
	}
	t := newThread(info)
	w.threads[id] = t
	_, err = w.meet(ctx, t.parent, depth+1)
	return t, err
}

// readAsks goes by session, since the service lists all asks only for a folder that is named.
func (w *watch) readAsks(ctx context.Context, t *thread) error {
	for _, kind := range []string{permissionKind, formKind} {
		open, err := w.lookUp(ctx, sessionPath(t.id, kind))
		if err != nil {
			return err
		}
		for _, doc := range open.Array() {
			if err := w.receive(ctx, t, kind, doc, dateOf(doc.Get("id").Str, t.used)); err != nil {
				return err
			}
		}
	}
	return nil
}

// receive adds an ask to those of t, unless it has it.
func (w *watch) receive(ctx context.Context, t *thread, kind string, doc gjson.Result, at session.Time) error {
	id := doc.Get("id").Str
	if id == "" || slices.ContainsFunc(t.requests, func(r *request) bool { return r.id == id }) {
		return nil
	}
	var input gjson.Result
	if source := doc.Get("source"); kind == permissionKind && source.Get("messageID").Str != "" {
		message, err := w.lookUp(ctx, sessionPath(t.id, "message", source.Get("messageID").Str))
		if err != nil && statusOf(err) == 0 {
			return err
		}
		for _, part := range message.Get("content").ForEach {
			if part.Get("id").Str == source.Get("id").Str {
				input = part.Get("state.input")
			}
		}
	}
	t.requests = append(t.requests, newRequest(t, kind, doc, input, at))
	return nil
}

// next waits for one change, and returns its date, or zero if time alone made it.
func (w *watch) next(ctx context.Context) (session.Time, error) {
	var ripe, review <-chan time.Time
	due := w.threads.nextAsk()
	if due != 0 {
		ripe = time.After(min(due.Sub(session.Now()), askDelay))
	}
	if w.threads.resting() {
		review = session.NextTick(reviewEvery)
	}
	select {
	case event, ok := <-w.stream.events:
		if !ok {
			return 0, w.stream.err
		}
		at := min(cmp.Or(moment(event.Get("created")), session.Now()), session.Now())
		return at, w.apply(ctx, event, at)
	case <-ripe:
		if len(w.stream.events) == 0 { // else its answer may be among them
			w.threads.ripen(max(due, session.Now()))
		}
	case <-review:
		w.threads.retire(&w.screens)
	case <-ctx.Done():
	}
	return 0, ctx.Err()
}

func (w *watch) apply(ctx context.Context, event gjson.Result, at session.Time) (err error) {
	kind, data := event.Get("type").Str, event.Get("data")
	id := cmp.Or(data.Get("sessionID").Str, data.Get("form.sessionID").Str)
	t := w.threads[id]
	switch kind {
	case "session.execution.started", "permission.asked", "form.created":
		t, err = w.meet(ctx, id, 0)
	case "location.shutdown": // which drops that folder's asks, with no word of each
		for other := range maps.Values(w.threads) {
			if other.directory == event.Get("location.directory").Str {
				other.requests = nil
			}
		}
	}
	if t == nil || err != nil {
		return err
	}
	switch kind {
	case "session.execution.started":
		t.running, t.used, t.end = true, at, ending{}
	case "session.execution.succeeded", "session.execution.failed", "session.execution.interrupted":
		// An interrupt drops the asks with no word of each, too.
		t.running, t.requests, t.end = false, nil, ending{at: at, words: session.Excerpt(wordsOf(data.Get("error")), session.SummaryLength)}
		t.end.outcome, t.end.resetAt = endOf(kind, data, at)
	case "permission.asked":
		return w.receive(ctx, t, permissionKind, data, at)
	case "form.created":
		return w.receive(ctx, t, formKind, data.Get("form"), at)
	case "permission.replied", "form.replied", "form.cancelled":
		over := cmp.Or(data.Get("requestID").Str, data.Get("id").Str)
		t.requests = slices.DeleteFunc(t.requests, func(r *request) bool { return r.id == over })
	case "session.renamed":
		t.title = data.Get("title").Str
	case "session.moved":
		t.directory = cmp.Or(data.Get("location.directory").Str, t.directory)
	case "session.deleted":
		delete(w.threads, id)
	}
	return nil
}

// endOf says how a turn ended, given the type and data of the event that ended it at a moment.
func endOf(kind string, data gjson.Result, at session.Time) (_ session.Outcome, resetAt session.Time) {
	switch kind {
	case "session.execution.failed":
		return outcomeOf(data.Get("error"), at)
	case "session.execution.interrupted": // as after a refusal
		return session.Cancelled, 0
	default:
		return session.Completed, 0
	}
}

// observe reports the sessions, and dates what has changed at the given time, which may be zero.
func (w *watch) observe(at session.Time) []session.Observation {
	all, open := w.threads.observe(at)
	w.open.Store(&open)
	w.subagents.Store(new(w.threads.subagents()))
	return all
}
