// Package control is the one way to act on a session. It checks the device's role, takes
// the request to the source or the machine that can deliver it, and keeps a record.
package control

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/control/tmux"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

const (
	// deliveryTime bounds a delivery, which goes on even if the caller leaves: a
	// phone that loses its signal must not leave one half done.
	deliveryTime = 20 * time.Second
	recordTime   = time.Second
	// LongestRequest bounds Execute.
	LongestRequest = deliveryTime + recordTime
)

// Store keeps the record.
type Store interface {
	AddAct(ctx context.Context, act session.Act) error
}

var errReadOnly = session.Refuse(session.Forbidden, "read_only", "this device may only read")

// Options is what a Controller acts through.
type Options struct {
	Hub   *live.Hub
	Store Store
	Host  *host.Host
	// Feeds are the other sources. Each may be a session.Answerer, Replier or Focuser.
	Feeds []agent.Feed
	// Relay reaches the sessions of other machines. It is nil unless the database is shared.
	Relay Relay
}

// Controller acts on sessions.
type Controller struct {
	Options
	sources  map[string]any             // by an Observation's Route
	focusers map[string]session.Focuser // by kind of terminal
	replies  results
}

// New returns a Controller.
func New(o Options) *Controller {
	c := &Controller{
		Options:  o,
		sources:  map[string]any{host.FeedName: o.Host},
		focusers: map[string]session.Focuser{session.Tmux: tmux.Focuser{}},
	}
	for _, feed := range o.Feeds {
		c.sources[feed.Name()] = feed
		if focuser, ok := feed.(session.Focuser); ok { // of the feeds, only Herdr's has panes
			c.focusers[session.Herdr] = focuser
		}
	}
	return c
}

func (c *Controller) answer(ctx context.Context, sessionID string, r AnswerRequest) (session.Act, error) {
	row := c.Hub.Own().Row(sessionID)
	if row == nil || row.Ask == nil {
		return session.Act{}, session.ErrStaleAsk
	}
	i := slices.IndexFunc(row.Asks, func(ask session.Ask) bool { return ask.ID == r.AskID })
	if i < 0 && row.Ask.ID == r.AskID {
		return session.Act{}, session.Refuse(session.Conflict, "not_answerable", "this can be answered only in the agent's terminal")
	} else if i < 0 {
		return session.Act{}, session.ErrStaleAsk
	}
	answer, err := r.check(row.Asks[i])
	if err != nil {
		return session.Act{}, err
	}
	offer, giveBack, ok := c.Hub.Take(sessionID, r.AskID)
	source, answers := c.sources[offer.Source.Route].(session.Answerer)
	if !ok || !answers {
		return session.Act{}, session.ErrStaleAsk
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	if err := source.Answer(ctx, offer.Source, answer); err != nil {
		if !errors.Is(err, session.ErrStaleAsk) {
			giveBack() // the source refuses a second answer if this one did arrive
		}
		return session.Act{}, undelivered(err)
	}
	act := session.Act{SessionID: sessionID, Decision: session.Denied, AskID: r.AskID, Summary: answer.Ask.Summary, Text: describe(&answer)}
	if answer.Allow {
		act.Decision = session.Allowed
	}
	return act, nil
}

func (c *Controller) reply(ctx context.Context, sessionID string, r ReplyRequest) (session.Act, error) {
	text := session.Clean(r.Text)
	if strings.TrimSpace(text) == "" {
		return session.Act{}, session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	}
	observation, ok := c.Hub.Replier(sessionID)
	source, replies := c.sources[observation.Route].(session.Replier)
	if !ok || !replies {
		return session.Act{}, session.Refuse(session.Conflict, "not_replyable",
			"text can be sent only to a hosted session, a Herdr pane or a session in its agent's own daemon")
	}
	queues := r.Queue && observation.Route == host.FeedName
	if row := c.Hub.Own().Row(sessionID); row == nil || row.Status == session.Blocked && !queues {
		return session.Act{}, session.ErrDialogOpen
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	if err := source.Reply(ctx, observation, text); err != nil {
		return session.Act{}, undelivered(err)
	}
	c.Hub.Seen(sessionID)
	return session.Act{SessionID: sessionID, Decision: session.Replied, Text: text}, nil
}

func (c *Controller) focus(ctx context.Context, sessionID string) error {
	row := c.Hub.Own().Row(sessionID)
	if row == nil || c.focusers[row.Terminal.Kind] == nil {
		return session.Refuse(session.Conflict, "no_terminal", "the session is in no tmux or Herdr pane that we know of")
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	return undelivered(c.focusers[row.Terminal.Kind].Focus(ctx, row.Terminal))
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
	const kept = 2000
	if !by.Role.Allows(auth.Operator) {
		return session.Act{}, errReadOnly
	}
	act, err := do()
	if err != nil || act.Decision == "" {
		return session.Act{}, err
	}
	act.At, act.DeviceID, act.DeviceName, act.Text = session.Now(), by.ID, by.Name, session.Cut(act.Text, kept)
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

func describe(a *session.Answer) string {
	var picks []string
	for _, labels := range a.Picks {
		picks = append(picks, strings.Join(labels, ", "))
	}
	return cmp.Or(strings.Join(picks, "; "), a.Message, a.Choice.Label)
}
