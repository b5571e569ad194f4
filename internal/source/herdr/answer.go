package herdr

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"whowaits/internal/session"
)

// Answer implements session.Answerer. It presses one key, once, and only if a fresh
// read shows the same dialog in the same wait.
func (f *feed) Answer(ctx context.Context, observation session.Observation, a session.Answer) error {
	key, err := keyFor(&a)
	if err != nil {
		return err
	}
	w, pane, err := f.reach(observation.Terminal)
	if err != nil {
		return err
	}
	s := w.locks.at(pane)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.lookLocked(ctx, w, pane); err != nil {
		return err
	}
	if s.ask == nil || s.ask.ID != a.Ask.ID || s.spent {
		return session.ErrStaleAsk
	}
	err = w.client.press(ctx, pane, key)
	_, unsent := errors.AsType[*Error](err) // after any other error the key may have arrived
	s.spent = !unsent
	if vacated(err) {
		s.ask = nil
		return session.ErrStaleAsk
	}
	return err
}

func keyFor(a *session.Answer) (session.Key, error) {
	switch {
	case !a.Allow:
		return session.Escape, nil
	case a.Choice.Allows:
		return session.Key(a.Choice.ID), nil
	case len(a.Ask.Questions) == 1 && len(a.Picks) == 1 && len(a.Picks[0]) == 1:
		picked := func(o session.QueryOption) bool { return o.Label == a.Picks[0][0] }
		if i := slices.IndexFunc(a.Ask.Questions[0].Options, picked); i >= 0 {
			return session.Key(strconv.Itoa(i + 1)), nil
		}
	}
	return "", session.Refuse(session.Invalid, "invalid_answer", "in a Herdr pane only one of the listed options can be picked")
}
