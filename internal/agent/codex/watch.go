package codex

import (
	"context"
	"errors"
	"sync"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// The daemon announces a subagent by its id alone, and cannot describe it until
// its rollout has a first line. Later news waits a little for that, or else the
// parent would seem to finish while its subagent works.
const (
	describeTries = 10
	describePause = 40 * time.Millisecond
	describeAgain = 5 * time.Second
)

// watch keeps track of the daemon's threads over one connection. It subscribes
// to a thread only while that waits: a subscriber keeps a thread loaded after its
// user has left.
type watch struct {
	*conn
	socket  string
	rules   string
	threads threads // only for follow and its jobs, once that runs
	report  func([]session.Observation)

	jobs    chan job
	stopped chan struct{} // closed when follow returns
	readers sync.WaitGroup
}

// job is work on a watch's threads, done between two notices. An error ends the watch.
type job func(ctx context.Context) error

// snapshot reads every loaded thread.
func (w *watch) snapshot(ctx context.Context) error {
	params := object{}
	for {
		page, err := w.call(ctx, "thread/loaded/list", params)
		if err != nil {
			return err
		}
		for _, id := range page.Get("data").ForEach {
			w.threads.set(id.Str, unfamiliar, 0)
		}
		next := page.Get("nextCursor").Str
		if next == "" || next == params["cursor"] {
			break
		}
		params = object{"cursor": next}
	}
	if err := w.describeAll(ctx); err != nil {
		return err
	}
	// These may be older or newer than the answers above. The last word is right either way.
	for range len(w.notices) {
		n := <-w.notices
		n.at = 0
		if err := w.apply(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

// follow reports what the daemon says, and runs jobs, until the connection or ctx ends.
func (w *watch) follow(ctx context.Context, report func([]session.Observation)) error {
	ctx, cancel := context.WithCancel(ctx)
	again := time.NewTicker(describeAgain)
	defer func() {
		again.Stop()
		close(w.stopped)
		cancel()
		w.readers.Wait()
	}()
	w.report = report
	err := w.attend(ctx)
	for err == nil {
		var look <-chan time.Time // for an aside, of which the daemon says nothing
		if w.threads.busy() {
			look = session.NextTick(session.Tick)
		}
		select {
		case <-look:
			err = w.publish(ctx, 0)
		case n := <-w.notices:
			err = w.hear(ctx, n)
		case work := <-w.jobs:
			if err = work(ctx); err == nil {
				err = w.publish(ctx, 0)
			}
		case <-again.C:
			err = w.retry(ctx)
		case <-w.ended:
			if len(w.notices) == 0 {
				err = w.err
			}
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (w *watch) hear(ctx context.Context, n notice) error {
	if err := w.apply(ctx, n); err != nil {
		return err
	}
	return w.publish(ctx, n.at)
}

// retry asks again for what the daemon has refused.
func (w *watch) retry(ctx context.Context) error {
	for _, t := range w.threads {
		t.refused = false
	}
	if err := w.describeAll(ctx); err != nil {
		return err
	}
	return w.publish(ctx, 0)
}

// publish reports the threads, and then suits the subscriptions to them.
func (w *watch) publish(ctx context.Context, at session.Time) error {
	w.report(w.threads.observe(at))
	return w.attend(ctx)
}

func (w *watch) apply(ctx context.Context, n notice) error {
	id := n.params.Get("threadId").Str
	if n.id != "" {
		w.receive(ctx, id, n)
		return nil
	}
	switch n.method {
	case "thread/started":
		doc := n.params.Get("thread")
		id = doc.Get("id").Str
		t := w.threads[id]
		if t == nil { // else a change of status has overtaken this
			t = w.threads.set(id, activityOf(doc.Get("status")), n.at)
		}
		if t != nil {
			t.describe(doc)
		}
	case "thread/status/changed":
		stranger := w.threads[id] == nil
		if t := w.threads.set(id, activityOf(n.params.Get("status")), n.at); t != nil && stranger {
			return w.describeSoon(ctx, id, t)
		} else if t != nil && !t.described {
			return w.describe(ctx, id, t)
		}
	case "thread/closed":
		w.threads.set(id, unloaded, n.at)
	case "serverRequest/resolved":
		if t := w.threads[id]; t != nil {
			t.settle(func(r *request) bool { return r.id == n.params.Get("requestId").Raw })
		}
	case "thread/name/updated":
		if t := w.threads[id]; t != nil {
			t.title = session.Excerpt(n.params.Get("threadName").Str, session.TitleLength)
		}
	case "thread/goal/cleared", "thread/goal/updated": // every client hears one of these at each resume
		w.threads.doubtPanes()
	case "turn/started", "turn/completed": // only subscribers hear these
		return w.letGo(ctx, id)
	}
	return nil
}

func (w *watch) describeAll(ctx context.Context) error {
	for id, t := range w.threads {
		if !t.described {
			if err := w.describe(ctx, id, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *watch) describeSoon(ctx context.Context, id string, t *thread) error {
	for range describeTries {
		if err := w.describe(ctx, id, t); err != nil || t.described {
			return err
		}
		sys.Sleep(ctx, describePause)
	}
	return nil
}

// describe asks what a thread is. A refusal leaves it undescribed, and is no error.
func (w *watch) describe(ctx context.Context, id string, t *thread) error {
	answer, err := w.call(ctx, "thread/read", object{"threadId": id})
	doc := answer.Get("thread")
	if !doc.IsObject() {
		return unlessRefused(err)
	}
	t.describe(doc)
	if t.doing == unfamiliar { // else notifications keep it up to date, in order
		w.threads.set(id, activityOf(doc.Get("status")), 0)
	}
	if t.parent != "" {
		return w.letGo(ctx, id)
	}
	return nil
}

// letGo ends a subscription that no wait needs. The daemon subscribes every client
// to each new subagent, and never unloads a thread that has a subscriber.
func (w *watch) letGo(ctx context.Context, id string) error {
	if t := w.threads[id]; t != nil && t.subscribed {
		return nil
	}
	_, err := w.call(ctx, "thread/unsubscribe", object{"threadId": id})
	return unlessRefused(err)
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[refusal](err); refused {
		return nil
	}
	return err
}
