// Package control takes the user's answers and replies to the source that can deliver
// them, and keeps a record of each.
package control

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

const (
	// deliveryTime bounds a delivery, which goes on even if the caller leaves: a
	// phone that loses its signal must not leave one half done.
	deliveryTime = 20 * time.Second
	recordTime   = time.Second
	// LongestRequest bounds Carry.
	LongestRequest = deliveryTime + recordTime
)

// Store keeps the record.
type Store interface {
	AddAct(ctx context.Context, act session.Act) error
}

// Controller routes answers and replies.
type Controller struct {
	Hub   *live.Hub
	Store Store
	// Sources are those that an Observation's Controller may name. Each may be a
	// session.Answerer and a session.Replier.
	Sources map[string]any
	// Focusers are by kind of terminal.
	Focusers map[string]session.Focuser
	// Relay reaches the sessions of other machines. It is nil unless the database is shared.
	Relay Relay
}

func (d *Controller) answer(ctx context.Context, by auth.Device, sessionID string, r AnswerRequest) (session.Act, error) {
	row := d.Hub.Own().Row(sessionID)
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
	offer, giveBack, ok := d.Hub.Take(sessionID, r.AskID)
	source, answers := d.Sources[offer.Source.Route].(session.Answerer)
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
	return Record(ctx, d.Store, by, act), nil
}

func (d *Controller) reply(ctx context.Context, by auth.Device, sessionID, text string) (session.Act, error) {
	text = session.Clean(text)
	if strings.TrimSpace(text) == "" {
		return session.Act{}, session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	}
	observation, ok := d.Hub.Replier(sessionID)
	source, replies := d.Sources[observation.Route].(session.Replier)
	if !ok || !replies {
		return session.Act{}, session.Refuse(session.Conflict, "not_replyable",
			"text can be sent only to a hosted session, a Herdr pane or a session in its agent's own daemon")
	}
	if row := d.Hub.Own().Row(sessionID); row == nil || row.Status == session.Blocked {
		return session.Act{}, session.ErrDialogOpen
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	if err := source.Reply(ctx, observation, text); err != nil {
		return session.Act{}, undelivered(err)
	}
	d.Hub.Seen(sessionID)
	return Record(ctx, d.Store, by, session.Act{SessionID: sessionID, Decision: session.Replied, Text: text}), nil
}

func (d *Controller) focus(ctx context.Context, sessionID string) error {
	row := d.Hub.Own().Row(sessionID)
	if row == nil || d.Focusers[row.Terminal.Kind] == nil {
		return session.Refuse(session.Conflict, "no_terminal", "the session is in no tmux or Herdr pane that we know of")
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	return undelivered(d.Focusers[row.Terminal.Kind].Focus(ctx, row.Terminal))
}

func undelivered(err error) error {
	if _, refused := errors.AsType[*session.Refusal](err); err == nil || refused {
		return err
	}
	return session.Refuse(session.AgentFailed, "undelivered", "it may not have arrived: %v", err)
}

// Record stores who did an act. It waits only briefly, and never fails the act, which has happened.
func Record(ctx context.Context, store Store, by auth.Device, act session.Act) session.Act {
	const kept = 2000
	act.At, act.DeviceID, act.DeviceName, act.Text = session.Now(), by.ID, by.Name, session.Cut(act.Text, kept)
	stored := make(chan struct{})
	go func() {
		defer close(stored)
		if err := store.AddAct(context.WithoutCancel(ctx), act); err != nil {
			slog.Error("an answer was given, and is not on record", "session", act.SessionID, "device", by.Name, "error", err)
		}
	}()
	select {
	case <-stored:
	case <-time.After(recordTime):
	}
	return act
}

func describe(a *session.Answer) string {
	var picks []string
	for _, labels := range a.Picks {
		picks = append(picks, strings.Join(labels, ", "))
	}
	return cmp.Or(strings.Join(picks, "; "), a.Message, a.Choice.Label)
}
