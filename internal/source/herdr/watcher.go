package herdr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"reflect"
	"sync/atomic"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// minProtocol is the first that has session.snapshot. There is no upper limit.
const (
	minProtocol = 16
	minRelease  = "0.7.2"
)

// inputProtocol is the first that has agent.prompt, and stamps a wait.
const (
	inputProtocol = 17
	inputRelease  = "0.7.5"
)

var errTooOld = errors.New("too old to watch")

// watcher follows one Herdr session. While it runs, others may use only its
// client, layouts, locks and condition.
type watcher struct {
	key     string // the feed that it reports as
	client  Client
	pace    pace
	sink    session.Sink
	layouts layouts
	// tried is called when a connection has had its first read, or has failed.
	tried func()

	paneSet   paneSet
	reported  []session.Observation
	downSince time.Time // zero while connected

	locks     paneLocks
	condition atomic.Pointer[condition]
}

// run reports until ctx ends, or the socket is gone and nothing is left to report.
func (w *watcher) run(ctx context.Context) {
	defer w.tried()
	for delay := w.pace.retry; ; delay = min(2*delay, w.pace.retryMax) {
		began := time.Now()
		err := w.watch(ctx)
		if ctx.Err() != nil {
			return
		}
		if w.downSince.IsZero() {
			w.downSince = time.Now()
			slog.Debug("cannot read Herdr", "socket", w.client.Socket, "error", err)
			if time.Since(began) > w.pace.retryMax {
				delay = w.pace.retry
			}
		}
		w.note(func(c *condition) { c.failure = err })
		w.tried()
		if w.fade() || !sys.Sleep(ctx, delay) {
			return
		}
	}
}

// fade withdraws what an outage has made too old to stand by. It does so by
// rebuilding, which writes no entry. It reports whether the session is over.
func (w *watcher) fade() (over bool) {
	_, err := os.Stat(w.client.Socket)
	removed := errors.Is(err, fs.ErrNotExist)
	switch down := time.Since(w.downSince); {
	case down < w.pace.grace:
	case removed || down >= w.pace.forget:
		w.paneSet.panes = nil
	default:
		w.paneSet.blur()
	}
	if all := w.paneSet.observations(); !reflect.DeepEqual(all, w.reported) {
		w.reported = all
		w.sink.Rebuild(w.key, all)
	}
	return removed && len(w.reported) == 0
}

// watch connects, and follows the session until something fails.
func (w *watcher) watch(ctx context.Context) error {
	version, err := w.client.Ping(ctx)
	if err != nil {
		return err
	}
	w.note(func(c *condition) { c.version = version })
	if version.Protocol < minProtocol {
		return fmt.Errorf("protocol %d is %w", version.Protocol, errTooOld)
	}
	s := newStreams(w.client)
	defer s.close()
	if err := s.renew(ctx); err != nil {
		return err
	}
	records, err := w.client.Agents(ctx)
	if err != nil {
		return err
	}
	if _, err := s.cover(ctx, records); err != nil {
		return err
	}
	w.paneSet.rebuild(records)
	w.paneSet.takesInput = version.Protocol >= inputProtocol
	w.downSince = time.Time{}
	w.report(w.sink.Rebuild, w.paneSet.observations())
	w.tried()
	return w.follow(ctx, s)
}

func (w *watcher) report(to func(string, []session.Observation), all []session.Observation) {
	w.reported = all
	w.note(func(c *condition) { c.failure, c.panes, c.spoke = nil, all, session.Now() })
	to(w.key, all)
}

func (w *watcher) note(edit func(*condition)) {
	c := *w.condition.Load()
	edit(&c)
	w.condition.Store(&c)
}
