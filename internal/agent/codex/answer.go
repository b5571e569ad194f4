package codex

import (
	"context"
	"encoding/json"
	"errors"

	"whowaits/internal/session"
)

var (
	errDisconnected = errors.New("there is no connection to Codex's daemon")
	errUnloaded     = session.Refuse(session.Conflict, "not_replyable", "the session is no longer open in Codex's daemon")
)

// Answer implements session.Answerer. It returns once the daemon has settled the
// request. The daemon does not say whose answer came first, so one that loses to the
// terminal's within the same round trip is reported as applied, though it was ignored.
func (f *socketFeed) Answer(ctx context.Context, observation session.Observation, a session.Answer) error {
	w := f.watch.Load()
	var sent *request
	err := w.do(ctx, func(ctx context.Context) error {
		sent = w.threads.unanswered(a.Ask.ID)
		if sent == nil {
			return w.answerPending(ctx, observation.SessionID, &a)
		}
		return w.answer(ctx, sent, &a)
	})
	if err != nil || sent == nil {
		return err
	}
	select {
	case <-sent.settled:
		return nil
	case <-w.stopped:
		return errDisconnected
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Reply implements session.Replier. It returns once the daemon has taken the text, which starts a turn
// or joins the one that runs.
func (f *socketFeed) Reply(ctx context.Context, observation session.Observation, text string) error {
	w, id := f.watch.Load(), observation.SessionID
	return w.do(ctx, func(ctx context.Context) error {
		if err := w.catchUp(ctx, id); err != nil {
			return err
		}
		root := w.threads[id]
		if root == nil {
			return errUnloaded
		}
		for _, t := range w.threads {
			if t.doing.waits() && !t.hidden && w.threads.root(t) == root {
				return session.ErrDialogOpen
			}
		}
		_, err := w.call(ctx, "turn/start", object{"threadId": id, "input": textInput(text)})
		return err
	})
}

func textInput(text string) []object { return []object{{"type": "text", "text": text}} }

func (w *watch) answer(ctx context.Context, r *request, a *session.Answer) error {
	id := r.params.Get("threadId").Str
	if err := w.catchUp(ctx, id); err != nil {
		return err
	}
	if w.threads.unanswered(a.Ask.ID) == nil {
		return session.ErrStaleAsk
	}
	if !a.Allow && a.Message != "" {
		// A denial carries no reason. Sent ahead, this reaches the model along with it.
		steer := object{"threadId": id, "expectedTurnId": r.params.Get("turnId").Str, "input": textInput(a.Message)}
		if _, err := w.call(ctx, "turn/steer", steer); unlessRefused(err) != nil {
			return err
		}
	}
	r.spent = true
	return w.send(ctx, object{"id": json.RawMessage(r.id), "result": r.result(a)})
}

// catchUp applies all that the daemon has said up to now, which a round trip brings in.
func (w *watch) catchUp(ctx context.Context, id string) error {
	if _, err := w.call(ctx, "thread/read", object{"threadId": id}); unlessRefused(err) != nil {
		return err
	}
	for range len(w.notices) {
		if err := w.hear(ctx, <-w.notices); err != nil {
			return err
		}
	}
	return nil
}

// do runs work between two notices, and returns its error. w may be nil.
func (w *watch) do(ctx context.Context, work job) error {
	if w == nil {
		return errDisconnected
	}
	done := make(chan error, 1)
	select {
	case w.jobs <- func(ctx context.Context) error {
		err := work(ctx)
		done <- err
		if _, ours := errors.AsType[*session.Refusal](err); ours {
			return nil
		}
		return unlessRefused(err)
	}:
		return <-done
	case <-w.stopped:
		return errDisconnected
	case <-ctx.Done():
		return ctx.Err()
	}
}
