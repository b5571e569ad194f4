package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"whowaits/internal/history/store"
	"whowaits/internal/notify/channel"
	"whowaits/internal/sys"
)

// maxQueue is how many messages wait for one target before the oldest is given up.
const maxQueue = 32

// backoff has the pause before each further attempt, unless the service asks for a longer one.
var backoff = []time.Duration{2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute}

// outgoing is a message with what the log says of it. All outboxes share it.
type outgoing struct {
	channel.Message
	notes []note
	// restored says that it clears a message from before our start, which any target may have.
	restored bool
}

// queueItem is an outgoing message in one target's queue.
type queueItem struct {
	*outgoing
	ctx    context.Context
	cancel context.CancelCauseFunc // the cause is why it is not delivered
}

var (
	errSettled  = errors.New("it was answered or seen before it could be delivered")
	errReplaced = errors.New("a newer message took its place")
	errOverflow = errors.New("too many messages were waiting for the service")
)

// outbox delivers to one target, in order. Its goroutine runs only while its queue is not empty.
type outbox struct {
	channel.Traits
	notifier     *Notifier
	sender       channel.Sender
	subscription *store.PushSubscription // nil unless the target is a device
	pace         *rate.Limiter
	shown        map[string]bool // the tags that the target may be showing; used only by run

	mu         sync.Mutex
	queue      []*queueItem // the first is being delivered
	quietUntil time.Time    // the service wants no request before this
	closed     error        // why the target takes nothing more
}

func newOutbox(n *Notifier, sender channel.Sender, subscription *store.PushSubscription) *outbox {
	traits := sender.Traits()
	return &outbox{
		Traits: traits, notifier: n, sender: sender, subscription: subscription,
		pace: rate.NewLimiter(rate.Every(traits.Interval), traits.Burst), shown: map[string]bool{},
	}
}

// put queues p in place of undelivered messages with its tag. It never waits.
func (o *outbox) put(ctx context.Context, p *outgoing) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, older := range o.queue {
		switch {
		case older.Tag == p.Tag && p.Kind == channel.Clear:
			older.cancel(errSettled)
		case older.Tag == p.Tag:
			older.cancel(errReplaced)
		case len(o.queue)-i >= maxQueue:
			older.cancel(errOverflow)
		}
	}
	item := &queueItem{outgoing: p}
	item.ctx, item.cancel = context.WithCancelCause(ctx)
	o.queue = append(o.queue, item)
	if len(o.queue) == 1 {
		o.notifier.workers.Go(func() { o.run(ctx, item) })
	}
}

// run delivers item, and then the rest of the queue.
func (o *outbox) run(ctx context.Context, item *queueItem) {
	for item != nil {
		if item.Kind != channel.Clear || o.Clears && (item.restored || o.shown[item.Tag]) {
			o.deliver(ctx, item)
		}
		item.cancel(nil)
		if item.Kind == channel.Clear {
			delete(o.shown, item.Tag)
		}
		o.mu.Lock()
		o.queue, item = slices.Delete(o.queue, 0, 1), nil
		if len(o.queue) > 0 {
			item = o.queue[0]
		}
		o.mu.Unlock()
	}
}

// deliver tries until item has arrived, is withdrawn or is given up, and logs which.
// Only the end of ctx cuts an attempt short: after abandoning a request, we
// would not know whether it left a notification to clear.
func (o *outbox) deliver(ctx context.Context, item *queueItem) {
	var pause time.Duration
	for tries := 0; sys.Sleep(item.ctx, max(pause, o.quiet())) && sys.Sleep(item.ctx, o.pace.Reserve().Delay()); tries++ {
		err := o.attempt(ctx, item.Message)
		if ctx.Err() != nil && err != nil {
			break
		}
		refusal, _ := errors.AsType[*channel.Error](err)
		if err == nil || refusal == nil || !refusal.Retry || tries == len(backoff) {
			if err == nil {
				o.shown[item.Tag] = true
			}
			o.logEnd(ctx, item.outgoing, err)
			return
		}
		pause = backoff[tries]
		if tries == 0 {
			o.log(ctx, item.outgoing, failed, err.Error()+"; it will be tried again")
		}
	}
	switch cause := context.Cause(item.ctx); {
	case ctx.Err() != nil:
		o.log(ctx, item.outgoing, failed, "the daemon stopped before it was delivered")
	case errors.Is(cause, errOverflow):
		o.log(ctx, item.outgoing, failed, cause.Error())
	case item.Kind != channel.Clear:
		o.log(ctx, item.outgoing, skipped, cause.Error())
	}
}

// quiet returns how much longer the service wants to be left alone.
func (o *outbox) quiet() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Until(o.quietUntil)
}

// attempt sends m once, and heeds what the service says of later messages.
func (o *outbox) attempt(ctx context.Context, m channel.Message) error {
	o.mu.Lock()
	err := o.closed
	o.mu.Unlock()
	if err != nil {
		return err
	}
	if o.subscription != nil && !o.notifier.Active(o.subscription.DeviceID) {
		return errors.New("the device was revoked")
	}
	err = o.sender.Send(ctx, m)
	o.notifier.noteDelivery(o.Channel, err)
	if refusal, ok := errors.AsType[*channel.Error](err); ok {
		o.mu.Lock()
		if until := time.Now().Add(refusal.After); until.After(o.quietUntil) {
			o.quietUntil = until
		}
		o.mu.Unlock()
		if refusal.Expired && o.subscription != nil {
			o.close(err)
			o.notifier.forget(ctx, o.subscription)
		}
	}
	return err
}

// close makes every further attempt fail for this reason.
func (o *outbox) close(why error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed == nil {
		o.closed = why
	}
}

// logEnd logs the last attempt at p.
func (o *outbox) logEnd(ctx context.Context, p *outgoing, err error) {
	switch {
	case err != nil:
		o.log(ctx, p, failed, err.Error())
	case p.Kind == channel.Clear:
		o.log(ctx, p, cleared, "")
	case p.Kind == channel.Burst:
		o.log(ctx, p, sent, fmt.Sprintf("merged into one message about %d sessions", len(p.notes)))
	default:
		o.log(ctx, p, sent, "")
	}
}

// log writes an entry for each session in p, so that each can be deleted alone.
func (o *outbox) log(ctx context.Context, p *outgoing, result, reason string) {
	if p.Kind == channel.Clear && result == failed {
		reason = "it could not be cleared: " + reason
	}
	entries := make([]store.NotifyEntry, len(p.notes))
	for i, n := range p.notes {
		entries[i] = n.entry(result, reason, o.Traits)
	}
	o.notifier.log(ctx, entries)
}
