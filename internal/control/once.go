package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/control/queue"
	"whowaits/internal/session"
)

const (
	// keptResults is how many results are also in memory, for when the store is away.
	keptResults = 1024
	// receiptTime is how long a reply waits for a receipt to be read or written. It then goes without.
	receiptTime = 2 * time.Second
)

var errCutShort = session.Refuse(session.AgentFailed, "undelivered",
	"this request came before, and may have arrived; look at the session before you send the text as a new one")

// results are those of the latest requests that had an id.
type results struct {
	mu  sync.Mutex
	all []*result
}

type result struct {
	key string
	get func() (session.Act, error)
}

// once calls reply, unless r has come before and may have done something. Then it gives the first one's result.
func (c *Controller) once(ctx context.Context, by auth.Device, r Request, reply func() (session.Act, error)) (session.Act, error) {
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", by.ID, r.SessionID, r.ID)))
	first := c.replies.first(&result{key, sync.OnceValues(func() (session.Act, error) {
		return c.withReceipt(context.WithoutCancel(ctx), key, by, r, reply)
	})})
	act, err := first.get()
	if err != nil && !queue.MayHaveArrived(err) {
		c.replies.forget(first)
	}
	return act, err
}

// withReceipt is once for a request that this daemon does not remember.
func (c *Controller) withReceipt(ctx context.Context, key string, by auth.Device, r Request, reply func() (session.Act, error)) (session.Act, error) {
	soon, cancel := context.WithTimeout(ctx, receiptTime)
	defer cancel()
	switch earlier, _ := c.Store.Receipt(soon, key); earlier.State { // a reply works without the store
	case session.RequestDone:
		return replyAct(by, r.SessionID, session.Clean(r.Text), earlier.At, earlier.Queued), nil
	case session.RequestBegun:
		return session.Act{}, errCutShort
	}
	begun := c.saveReceipt(ctx, nil, session.Receipt{Key: key, At: session.Now(), State: session.RequestBegun})
	act, err := reply()
	if err == nil {
		c.saveReceipt(ctx, begun, session.Receipt{Key: key, At: act.At, State: session.RequestDone, Queued: act.Queued})
	} else if !queue.MayHaveArrived(err) {
		c.saveReceipt(ctx, begun, session.Receipt{Key: key, At: session.Now()})
	}
	return act, err
}

// saveReceipt stores r once an earlier write, if any, is over. It returns a channel that is closed
// when this write is, and waits for that only briefly.
func (c *Controller) saveReceipt(ctx context.Context, earlier <-chan struct{}, r session.Receipt) <-chan struct{} {
	over := make(chan struct{})
	go func() {
		defer close(over)
		if earlier != nil {
			<-earlier
		}
		if err := c.Store.SaveReceipt(ctx, r); err != nil && !errors.Is(err, session.ErrNoDatabase) {
			slog.Error("a request's id is not on record", "error", err)
		}
	}()
	select {
	case <-over:
	case <-time.After(receiptTime):
	}
	return over
}

// first returns the result that has r's key, which is r if there was none.
func (rs *results) first(r *result) *result {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if i := slices.IndexFunc(rs.all, func(old *result) bool { return old.key == r.key }); i >= 0 {
		return rs.all[i]
	}
	rs.all = append(rs.all[max(len(rs.all)+1-keptResults, 0):], r)
	return r
}

func (rs *results) forget(r *result) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.all = slices.DeleteFunc(rs.all, func(old *result) bool { return old == r })
}
