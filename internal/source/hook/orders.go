package hook

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// order is a reply or a stop for a plugin to carry out. It travels as an answer does, through
// an askFile that stays posted for as long as the plugin takes orders.
type order struct {
	Do      string `json:"do"` // "reply" or "stop"
	Session string `json:"session"`
	Text    string `json:"text,omitempty"`
}

var errOrderFailed = errors.New("the agent did not take it from our plugin")

// orderFolder is beside f, in which a posted ask always means that an agent waits.
func (f folder) orderFolder() folder { return f + "-orders" }

func (f folder) orders(pid int) askFile { return f.orderFolder().askFile(strconv.Itoa(pid)) }

// taker returns who waits at s, and whether it still does.
func (s askFile) taker() (p postedAsk, ok bool) {
	ok = s.read(askSuffix, &p) == nil && p.Key != nil && p.Waiter.Alive()
	return p, ok
}

// takeOrders hands each order to give, which reports whether the agent carried it out, until ctx ends.
func (r *Recorder) takeOrders(ctx context.Context, give func(order) bool) {
	dir := folderOf(r.Data, r.Agent.Name)
	s := dir.orders(r.Process.PID)
	dir.orderFolder().sweep()
	self, _ := proc.Identify(os.Getpid())
	private, public, err := newKeys()
	if err == nil {
		err = os.MkdirAll(string(dir.orderFolder()), 0o700)
	}
	if err == nil {
		err = writeJSON(s.file(askSuffix), postedAsk{Waiter: self, Key: public})
	}
	if err != nil {
		return // and the session's row offers no reply and no stop
	}
	defer s.remove(askSuffix)
	s.remove(takenSuffix) // by an earlier process, which died
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-looks.C:
		}
		if !s.move(answerSuffix, takenSuffix) {
			continue
		}
		var d delivery
		var o order
		if s.read(takenSuffix, &d) == nil && private.open(d.Sealed, &o) && give(o) {
			s.move(takenSuffix, givenSuffix)
		} else {
			s.remove(takenSuffix)
		}
	}
}

// PluginFeed is the Feed of an agent that has a plugin, which may take replies and stops too.
type PluginFeed struct {
	*Feed
	ordering sync.Map // a *sync.Mutex for each pid
}

// WithOrders returns f as the feed of an agent that has a plugin.
func (f *Feed) WithOrders() *PluginFeed {
	read := f.Read
	f.Read = func() ([]session.Observation, error) {
		all, err := read()
		for i := range all {
			if _, ok := folder(f.Dir).orders(all[i].PID).taker(); ok {
				all[i].Route, all[i].TakesReplies, all[i].TakesStops = f.Label, true, true
			}
		}
		return all, err
	}
	return &PluginFeed{Feed: f}
}

// Reply implements session.Replier. The text starts a turn, or joins one that runs. It answers no ask.
func (f *PluginFeed) Reply(ctx context.Context, w session.Observation, text string) error {
	return f.order(ctx, w.PID, order{"reply", w.SessionID, text})
}

// Stop implements session.Stopper.
func (f *PluginFeed) Stop(ctx context.Context, w session.Observation) error {
	return f.order(ctx, w.PID, order{Do: "stop", Session: w.SessionID})
}

// order returns nil only once the plugin of a process has carried o out.
func (f *PluginFeed) order(ctx context.Context, pid int, o order) error {
	turn, _ := f.ordering.LoadOrStore(pid, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	s := folder(f.Dir).orders(pid)
	taker, ok := s.taker()
	if !ok || s.has(takenSuffix) {
		return errNotTaken
	}
	s.remove(givenSuffix) // the receipt of an order that we gave up on
	if err := writeJSON(s.file(answerSuffix), delivery{taker.Key.seal(o)}); err != nil {
		return err
	}
	err := awaitReceipt(ctx, s, taker.Waiter)
	if errors.Is(err, session.ErrStaleAsk) {
		return errOrderFailed
	}
	return err
}
