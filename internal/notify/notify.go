// Package notify tells the user, wherever they are, that a session needs them.
//
// One goroutine follows the hub and decides what to send; the hub never waits for
// it. Each target has a queue of its own, so a slow one delays no
// other. A decision is stored before its message leaves, so a restart does not make it
// again. What the log shows as awaiting a retry is taken up by the next daemon.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/history/cost"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/notify/channel"
	"whowaits/internal/notify/push"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// LiveView is the live view of this machine's sessions. live.Own is one.
type LiveView interface {
	Subscribe() (live.View, *live.Subscription)
	Unsubscribe(*live.Subscription)
}

// Rules say what is sent, and when.
type Rules struct {
	Events   []string      // among ask, finished, failed and runaway
	Grace    time.Duration // how long a need lasts before it is sent
	Reminder time.Duration // when an open ask is sent once more; zero for never
	Burst    time.Duration // the least time between two messages
	// LimitPercent of a usage window, and DailyCost in dollars, are each notified once. Zero means never.
	LimitPercent int
	DailyCost    float64
	// PublicURL starts every link. It may be empty.
	PublicURL string
}

// Options configures a Notifier.
type Options struct {
	Rules
	LiveView LiveView
	Store    *store.Store
	Prices   *cost.Table
	// Senders are the targets that the settings name. Devices add their own.
	Senders []channel.Sender
	// Active reports whether a device is still paired.
	Active      func(deviceID string) bool
	PushContact string
	// Memo, which is nil unless the database is shared, keeps what sending needs while that is down.
	Memo auth.Memo
	// Several, if set, reports whether there are other machines, so that a message must name ours.
	Several func() bool
	// Claim, if set, returns the sessions of whose needs another machine has notified, and makes the other needs ours.
	Claim func(context.Context, []Need) (taken map[string]bool, err error)
}

// Notifier sends the notifications.
type Notifier struct {
	Options
	memory  memory
	watcher *watcher
	owed    owed
	fixed   []*outbox
	workers sync.WaitGroup

	mutesMu sync.Mutex // held across the store's read

	browsersMu sync.Mutex // likewise
	identity   push.Identity
	agreed     bool  // identity is known to be the store's
	setbacks   int64 // the store's, at that time
	browsers   map[store.PushSubscription]*outbox

	lastMu sync.Mutex
	last   map[string]Delivery // by channel
}

// New returns a notifier that knows what was sent before the restart.
func New(ctx context.Context, o Options) (*Notifier, error) {
	n := &Notifier{Options: o, browsers: map[store.PushSubscription]*outbox{}, last: map[string]Delivery{}}
	spare, err := push.NewIdentity()
	if err != nil {
		return nil, fmt.Errorf("make a Web Push key: %w", err)
	}
	n.identity = spare
	n.identity.Contact = o.PushContact
	marks, err := n.restore(ctx)
	if err != nil {
		return nil, err
	}
	n.owed.before = session.Now()
	n.watcher = newWatcher(o.Rules, o.Several, marks)
	for _, sender := range o.Senders {
		n.fixed = append(n.fixed, newOutbox(n, sender, nil))
	}
	return n, nil
}

// restore learns the key and the marks. With a memo it does not need the store.
func (n *Notifier) restore(ctx context.Context) ([]store.NotifyMark, error) {
	if n.Memo == nil {
		if err := n.agreeOnKeyLocked(ctx); err != nil {
			return nil, err
		}
		return n.Store.NotifyMarks(ctx)
	}
	var last essentials
	if err := n.Memo.Load(&last); err != nil {
		slog.Warn("starting without the record of what was notified", "error", err)
	} else if last.PublicKey != "" {
		n.identity.PrivateKey, n.identity.PublicKey = last.PrivateKey, last.PublicKey
	}
	n.memory.memo, n.memory.last = n.Memo, last
	return last.Marks, nil
}

// Run notifies until ctx ends, and returns once every delivery has stopped.
func (n *Notifier) Run(ctx context.Context) {
	defer n.workers.Wait()
	if n.LimitPercent > 0 || n.DailyCost > 0 {
		n.workers.Go(func() { n.watchUsage(ctx) })
	}
	// A subscription ends when we fall behind and are dropped, or the hub stops.
	n.follow(ctx)
	for sys.Sleep(ctx, 100*time.Millisecond) {
		n.follow(ctx)
	}
}

// follow acts on one subscription for as long as it lasts.
func (n *Notifier) follow(ctx context.Context) {
	view, sub := n.LiveView.Subscribe()
	defer n.LiveView.Unsubscribe(sub)
	w := n.watcher
	w.resync(view.Rows)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			return
		case change, open := <-sub.Changes:
			if !open {
				return
			}
			w.apply(change.Rows, change.Removed)
		case <-timer.C:
		}
		// Apply the changes that are waiting first: one of them may be the answer to an ask that is due.
		for range len(sub.Changes) {
			change := <-sub.Changes
			w.apply(change.Rows, change.Removed)
		}
		n.step(ctx)
		timer.Reset(w.pause())
	}
}

// step carries out what has fallen due.
func (n *Notifier) step(ctx context.Context) {
	n.resend(ctx)
	w := n.watcher
	var outboxes []*outbox
	due := w.due()
	if len(due) > 0 || len(w.todo.messages) > 0 {
		outboxes = n.outboxes(ctx)
	}
	if len(due) > 0 {
		mutes, err := n.mutes(ctx)
		warn(ctx, err)
		w.decide(due, mutes, len(outboxes) > 0, n.sentElsewhere(ctx, due, mutes, len(outboxes) > 0))
	}
	todo := w.takeTodo()
	lasting := context.WithoutCancel(ctx) // a stop must not lose what was decided
	if len(todo.marks) > 0 {
		n.setMarks(lasting, todo.marks)
	}
	n.log(ctx, todo.skipped)
	for _, f := range todo.merges {
		warn(lasting, n.Store.MoveNotifyLog(lasting, f.placeholder.ID, f.into, f.placeholder.ConnectedAt))
	}
	for _, p := range todo.messages {
		for _, o := range outboxes {
			o.put(ctx, p)
		}
	}
}
