package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/auth"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

// Delivery is how an attempt to send ended.
type Delivery struct {
	At  session.Time
	Err error // nil if the service took the message
}

// State is how notifications are set up.
type State struct {
	Targets    map[string][]string // by channel
	Last       map[string]Delivery // by channel, since our start
	PublicKey  string              // for subscribing
	Subscribed bool                // whether the asking device gets Web Push
	Muted      []string
}

// State returns the set-up as a device sees it. It holds no secret.
func (n *Notifier) State(ctx context.Context, device auth.Device) (s State, err error) {
	outboxes, err := n.readOutboxes(ctx)
	if err != nil { // our key may not be the one that all machines use
		return s, err
	}
	s = State{Targets: map[string][]string{}, Last: map[string]Delivery{}, PublicKey: n.memory.get().PublicKey}
	for _, o := range outboxes {
		s.Targets[o.Channel] = append(s.Targets[o.Channel], o.Target)
		s.Subscribed = s.Subscribed || o.subscription != nil && o.subscription.DeviceID == device.ID
	}
	s.Muted, err = n.mutes(ctx)
	n.lastMu.Lock()
	defer n.lastMu.Unlock()
	maps.Copy(s.Last, n.last)
	return s, err
}

func (n *Notifier) noteDelivery(channelName string, err error) {
	n.lastMu.Lock()
	defer n.lastMu.Unlock()
	n.last[channelName] = Delivery{session.Now(), err}
}

// Mute silences the sessions whose folder or project is in a folder, or undoes that.
func (n *Notifier) Mute(ctx context.Context, directory string, muted bool) error {
	if !filepath.IsAbs(directory) {
		return session.Refuse(session.Invalid, "invalid_directory", "directory must be an absolute path")
	}
	return n.Store.SetMute(ctx, filepath.Clean(session.Clean(directory)), muted)
}

// Result is what became of a test at one target.
type Result struct {
	Channel, Target string
	Err             error
}

// Test sends a message to all targets at once, past their queues and with no second attempt.
func (n *Notifier) Test(ctx context.Context) []Result {
	notes := []note{{kind: channel.Test, title: "whowaits", body: "Notifications work."}}
	p := &outgoing{Message: compose(notes, n.PublicURL, 0), notes: notes}
	p.ID = uuid.NewString()
	outboxes := n.outboxes(ctx)
	results := make([]Result, len(outboxes))
	var running sync.WaitGroup
	for i, o := range outboxes {
		running.Go(func() {
			err := o.test(ctx, p.Message)
			o.logEnd(ctx, p, err)
			results[i] = Result{o.Channel, o.Target, err}
		})
	}
	running.Wait()
	return results
}

// test is one attempt that keeps to the service's limits.
func (o *outbox) test(ctx context.Context, m channel.Message) error {
	if wait := o.quiet(); wait > 0 {
		return fmt.Errorf("the service asked for a pause, of which %v is left", max(wait.Round(time.Second), time.Second))
	}
	soon, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if o.pace.Wait(soon) != nil {
		return errors.New("the service's rate limit is used up; try again in a moment")
	}
	return o.attempt(ctx, m)
}
