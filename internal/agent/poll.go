package agent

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

	"github.com/fsnotify/fsnotify"

	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

// calmTicks is how many ticks may pass between reads of a folder that is at rest, and
// how many it must have been at rest for.
const calmTicks = 4

// pauseEach is how long a read waits after the last, for each session that it showed. A read costs as
// much as there are sessions, so one for each of their changes would cost the square of that.
const pauseEach = 200 * time.Microsecond

// FolderFeed is a Feed whose sources are the files in one folder. It reads
// them when the folder changes, and on a timer, since death raises no file event.
type FolderFeed struct {
	Label string
	Dir   string
	// Read returns all that the folder shows, in a stable order. An error is an
	// outage, which ends no session.
	Read func() ([]session.Observation, error)
	// Silent says that what Read shows can change with no file event and no exit.
	Silent bool

	health atomic.Pointer[Health]
}

// Name implements Feed.
func (f *FolderFeed) Name() string { return f.Label }

// Health implements Feed.
func (f *FolderFeed) Health() (h Health) {
	if last := f.health.Load(); last != nil {
		h = *last
	}
	if _, err := os.Stat(f.Dir); err != nil && h.State != Broken {
		h.State, h.Detail = Absent, f.Dir+" does not exist yet"
	}
	return h
}

func (f *FolderFeed) noteHealth(sessions int, changed bool, err error) {
	last := f.health.Load()
	if last != nil && !changed && (err != nil) == (last.State == Broken) {
		return
	}
	h := Health{State: Healthy, Detail: fmt.Sprintf("%d live in %s", sessions, f.Dir)}
	if err != nil {
		h = Health{State: Broken, Detail: err.Error(), Fix: "let this user read " + f.Dir}
	}
	if changed {
		h.Spoke = session.Now()
	} else if last != nil {
		h.Spoke = last.Spoke
	}
	f.health.Store(&h)
}

// Run implements Feed.
func (f *FolderFeed) Run(ctx context.Context, sink session.Sink) {
	// Without a watcher the timer alone does the job, a little later.
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		f.follow(ctx, sink, nil, nil)
		return
	}
	defer func() { _ = watcher.Close() }()
	events := sys.NewSignal()
	go gather(watcher, events)
	f.follow(ctx, sink, watcher, events)
}

func (f *FolderFeed) follow(ctx context.Context, sink session.Sink, watcher *fsnotify.Watcher, events sys.Signal) {
	var last []session.Observation
	var readAt time.Time
	first, down := true, false
	for calm := 0; ; {
		if watcher != nil && len(watcher.WatchList()) == 0 && !errors.Is(watcher.Add(f.Dir), fs.ErrNotExist) {
			calm = 0 // it has appeared, or cannot be watched
		}
		if atRest := calm > calmTicks && events != nil && !down; !atRest || calm%calmTicks == 0 || !f.holds(last) {
			if pause := time.Duration(len(last))*pauseEach - time.Since(readAt); pause > 0 {
				sys.Sleep(ctx, pause)
			}
			select {
			case <-events: // this read covers them
				calm = 0
			default:
			}
			readAt = time.Now()
			all, err := f.Read()
			changed := err == nil && !reflect.DeepEqual(all, last)
			f.noteHealth(len(all), changed, err)
			switch {
			case err != nil && !down:
				slog.Warn("cannot read live status", "feed", f.Label, "error", err)
				if first {
					sink.Rebuild(f.Label, nil)
				}
			case err != nil:
			case first || down:
				sink.Rebuild(f.Label, all)
			case changed:
				sink.Update(f.Label, all)
			}
			last, first, down = all, false, err != nil
			if changed && ctx.Err() == nil {
				calm = 0
				continue // Read may give a burst one step at a time
			}
		}

		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(session.Tick):
			calm++
		case <-events:
			calm = 0
		}
	}
}

// gather turns any number of a watcher's events into one signal, until it is closed.
func gather(watcher *fsnotify.Watcher, events sys.Signal) {
	for open := true; open; events.Raise() {
		select {
		case _, open = <-watcher.Events:
		case _, open = <-watcher.Errors: // events were lost
		}
	}
}

// holds reports, at a fraction of a read's cost, whether a folder that raised no event
// still shows all. It misses a process that has ended but is yet to be waited for.
func (f *FolderFeed) holds(all []session.Observation) bool {
	for i := range all {
		// A hook's wait can end with no word, when its command starts or the hook is killed.
		o := &all[i]
		if o.Source == session.SourceHook && (o.Status == session.Blocked || len(o.Asks) > 0 || o.TakesReplies) || !proc.Exists(o.PID) {
			return false
		}
	}
	return !f.Silent
}
