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
	// tried is closed once its first attempt is over or will not be made, and done once it has left the queue.
	tried, done chan struct{}
	markTried   func()
}

var (
	errSettled  = errors.New("it was answered or seen before it could be delivered")
	errReplaced = errors.New("a newer message took its place")
	errOverflow = errors.New("too many messages were waiting for the service")
)

// outbox delivers to one target. First attempts are made in order, one at a time. Further
// attempts are made beside them, so that a message that fails holds up no other.
type outbox struct {
	channel.Traits
	notifier     *Notifier
	sender       channel.Sender
	subscription *store.PushSubscription // nil unless the target is a device
	pace         *rate.Limiter

	mu         sync.Mutex
	queue      []*queueItem    // oldest first
	shown      map[string]bool // the tags that the target may be showing
	quietUntil time.Time       // the service wants no request before this
	closed     error           // why the target takes nothing more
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
	var ahead []chan struct{}
	for i, older := range o.queue {
		switch {
		case older.Tag == p.Tag && p.Kind == channel.Clear:
			older.cancel(errSettled)
		case older.Tag == p.Tag:
			older.cancel(errReplaced)
		case len(o.queue)-i >= maxQueue:
			older.cancel(errOverflow)
		}
		ahead = append(ahead, older.tried)
		if older.Tag == p.Tag {
			ahead = append(ahead, older.done)
		}
	}
	item := &queueItem{outgoing: p, tried: make(chan struct{}), done: make(chan struct{})}
	item.ctx, item.cancel = context.WithCancelCause(ctx)
	item.markTried = sync.OnceFunc(func() { close(item.tried) })
	o.queue = append(o.queue, item)
	o.notifier.workers.Go(func() {
		for _, turn := range ahead {
			<-turn
		}
		o.run(ctx, item)
	})
}

// run delivers item, and takes it off the queue.
func (o *outbox) run(ctx context.Context, item *queueItem) {
	o.mu.Lock()
	wanted := item.Kind != channel.Clear || o.Clears && (item.restored || o.shown[item.Tag])
	o.mu.Unlock()
	mayShow := wanted && o.deliver(ctx, item)
	item.cancel(nil)

	o.mu.Lock()
	defer o.mu.Unlock()
	if item.Kind == channel.Clear {
		delete(o.shown, item.Tag)
	} else if mayShow {
		o.shown[item.Tag] = true
	}
	o.queue = slices.DeleteFunc(o.queue, func(other *queueItem) bool { return other == item })
	item.markTried()
	close(item.done)
}

// deliver tries until item has arrived, is withdrawn or is given up, and logs which. It reports
// whether the target may have it. Only the end of ctx cuts a first attempt short. A later one is
// abandoned when item is withdrawn, since what takes its place is waiting.
func (o *outbox) deliver(ctx context.Context, item *queueItem) (mayShow bool) {
	sending, stopped := ctx, cutShort
	for tries, ready := 0, o.awaitTurn(item.ctx); ready; tries++ {
		err := o.attempt(sending, item.Message)
		if sending.Err() != nil && err != nil {
			mayShow = true
			if tries == 0 {
				stopped = mayHaveArrived
			}
			break
		}
		refusal, _ := errors.AsType[*channel.Error](err)
		if err == nil || refusal == nil || !refusal.Retry || tries == len(backoff) {
			o.logEnd(ctx, item.outgoing, err)
			return err == nil
		}
		if tries == 0 {
			o.log(ctx, item.outgoing, failed, err.Error()+willRetry)
			item.markTried()
		}
		sending, ready = item.ctx, o.awaitSpareTurn(item.ctx, backoff[tries])
	}
	switch cause := context.Cause(item.ctx); {
	case ctx.Err() != nil:
		o.log(ctx, item.outgoing, failed, stopped)
	case errors.Is(cause, errOverflow):
		o.log(ctx, item.outgoing, failed, cause.Error())
	case item.Kind != channel.Clear:
		o.log(ctx, item.outgoing, skipped, cause.Error())
	}
	return mayShow
}

// awaitTurn waits until the service takes a request, and reports whether that was before ctx ended.
func (o *outbox) awaitTurn(ctx context.Context) bool {
	for sys.Sleep(ctx, o.quiet()) && sys.Sleep(ctx, o.pace.Reserve().Delay()) {
		if o.quiet() <= 0 { // another attempt may have been asked for a pause meanwhile
			return true
		}
	}
	return false
}

// awaitSpareTurn is awaitTurn for a further attempt, after a pause. It books no turn
// ahead, and takes none while a message waits for its first.
func (o *outbox) awaitSpareTurn(ctx context.Context, pause time.Duration) bool {
	const lookEvery = time.Second
	for ; sys.Sleep(ctx, max(pause, o.quiet())); pause = lookEvery {
		if o.quiet() <= 0 && o.allTried() && o.pace.Allow() {
			return true
		}
	}
	return false
}

func (o *outbox) allTried() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case <-o.queue[len(o.queue)-1].tried: // the caller's own message is there, at least
		return true
	default:
		return false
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
	if err != nil && ctx.Err() != nil { // it says nothing of the service
		return err
	}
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

const notCleared = "it could not be cleared: "

// log writes an entry for each session in p, so that each can be deleted alone.
func (o *outbox) log(ctx context.Context, p *outgoing, result, reason string) {
	if p.Kind == channel.Clear && result == failed {
		reason = notCleared + reason
	}
	entries := make([]store.NotifyEntry, len(p.notes))
	for i, n := range p.notes {
		entries[i] = n.entry(result, reason, o.Traits)
	}
	o.notifier.log(ctx, entries)
}
