// Package control is the one way to act on a session. It checks the device's role, takes
// the request to the source or the machine that can deliver it, and keeps a record.
package control

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/control/queue"
	"whowaits/internal/control/terminal"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
)

const (
	// deliveryTime bounds a delivery, which goes on even if the caller leaves: a
	// phone that loses its signal must not leave one half done.
	deliveryTime = 20 * time.Second
	recordTime   = time.Second
	// actText is how many characters of its text an act keeps.
	actText = 2000
	// storeTimes is what a reply may wait for its receipts and its queue.
	storeTimes = 10 * time.Second
	// LongestRequest bounds Execute.
	LongestRequest = deliveryTime + recordTime + storeTimes
)

// Store keeps the record, and what became of requests.
type Store interface {
	AddAct(ctx context.Context, act session.Act) error
	Receipt(ctx context.Context, key string) (session.Receipt, error)
	SaveReceipt(ctx context.Context, r session.Receipt) error
}

var (
	errReadOnly = session.Refuse(session.Forbidden, "read_only", "this device may only read")
	errRevoked  = session.Refuse(session.Forbidden, "revoked", "the device that queued it has been revoked")
)

// Options is what a Controller acts through.
type Options struct {
	Hub     *live.Hub
	Store   Store
	Prompts queue.Store
	Host    *host.Host
	Starter *Starter
	// Agents are those of this machine. Each of their feeds may be a session.Answerer, Replier, Stopper or Focuser.
	Agents agent.Set
	// Active reports whether a device is still paired.
	Active func(deviceID string) bool
	// Excludes reports whether a folder is excluded from the history.
	Excludes func(directory string) bool
	// Relay reaches the sessions of other machines. It is nil unless the database is shared.
	Relay Relay
	// AwayMode is this machine's.
	AwayMode hook.AwayMode
}

// Controller acts on sessions.
type Controller struct {
	Options
	sources   map[string]any // by an Observation's Route
	terminals *terminal.Driver
	replies   results
	queue     *queue.Queue
}

// New returns a Controller.
func New(o Options) *Controller {
	c := &Controller{Options: o, sources: map[string]any{host.FeedName: o.Host}}
	var feeds []agent.Feed
	for _, a := range o.Agents {
		feeds = append(feeds, a.Feeds...)
	}
	for _, feed := range feeds {
		c.sources[feed.Name()] = feed
	}
	c.terminals = terminal.New(o.Hub, o.Agents, feeds)
	c.sources[agent.PaneRoute] = c.terminals
	c.queue = queue.New(o.Hub, o.Prompts, c.sendQueued, c.hostAgain, queue.Starter{Ready: c.terminals.Ready, SendFirst: c.sendFirst})
	if o.Host != nil {
		o.Host.OnQueue(o.Active, c.queue.Hosted)
	}
	return c
}

// Run sends the queued prompts as their turns come, and watches plans and the titles of panes, until ctx ends.
func (c *Controller) Run(ctx context.Context) {
	var watching sync.WaitGroup
	watching.Go(func() { c.watchPlans(ctx) })
	watching.Go(func() { c.watchTitles(ctx) })
	c.queue.Run(ctx)
	watching.Wait()
}

func undelivered(err error) error {
	if _, refused := errors.AsType[*session.Refusal](err); err == nil || refused {
		return err
	}
	return session.Refuse(session.AgentFailed, "undelivered", "it may not have arrived: %v", err)
}

// apply is the way of every act: it checks the role, calls do, and records what do
// returns, unless that is nothing. It waits only briefly for the record, which never fails the act.
func (c *Controller) apply(ctx context.Context, by auth.Device, do func() (session.Act, error)) (session.Act, error) {
	if !by.Role.Allows(auth.Operator) {
		return session.Act{}, errReadOnly
	}
	began := session.Now() // the agent may end the turn before do returns, and the act must come before that
	act, err := do()
	if err != nil || act.Decision == "" {
		return session.Act{}, err
	}
	act.At, act.DeviceID, act.DeviceName, act.Text = began, by.ID, by.Name, session.Cut(act.Text, actText)
	stored := make(chan struct{})
	go func() {
		defer close(stored)
		if err := c.Store.AddAct(context.WithoutCancel(ctx), act); err != nil {
			slog.Error("an act is not on record", "session", act.SessionID, "device", by.Name, "error", err)
		}
	}()
	select {
	case <-stored:
	case <-time.After(recordTime):
	}
	return act, nil
}
