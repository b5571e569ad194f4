package herdr

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"whowaits/internal/session"
)

var (
	errNoSession = errors.New("its Herdr session is not running")
	errOtherPane = session.Refuse(session.Conflict, "not_replyable", "the session has left its Herdr pane")
	// Herdr presses Enter a moment after the text.
	errWorking = session.Refuse(session.Conflict, "not_replyable", "the agent is working, and a dialog that it opens now would take the Enter; send it when the turn ends")
	errUnsure  = session.Refuse(session.Conflict, "not_replyable", "Herdr cannot tell what the pane shows, and text might answer a dialog")
)

// reach returns the watcher of a terminal's Herdr session, and the pane's id there.
func (f *feed) reach(t session.Terminal) (w *watcher, pane string, err error) {
	herdrSession, pane := session.Unqualify(t.Target)
	f.mu.Lock()
	defer f.mu.Unlock()
	w = f.watcherOfLocked(herdrSession)
	if w == nil {
		return nil, "", errNoSession
	}
	return w, pane, nil
}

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
	err = w.client.Call(ctx, "agent.send_keys", map[string]any{"target": pane, "keys": []string{key}}, nil)
	_, unsent := errors.AsType[*Error](err) // after any other error the key may have arrived
	s.spent = !unsent
	if vacated(err) {
		s.ask = nil
		return session.ErrStaleAsk
	}
	return err
}

func keyFor(a *session.Answer) (string, error) {
	switch {
	case !a.Allow:
		return "esc", nil
	case a.Choice.Allows:
		return a.Choice.ID, nil
	case len(a.Ask.Questions) == 1 && len(a.Picks) == 1 && len(a.Picks[0]) == 1:
		picked := func(o session.QueryOption) bool { return o.Label == a.Picks[0][0] }
		if i := slices.IndexFunc(a.Ask.Questions[0].Options, picked); i >= 0 {
			return strconv.Itoa(i + 1), nil
		}
	}
	return "", session.Refuse(session.Invalid, "invalid_answer", "in a Herdr pane only one of the listed options can be picked")
}

// Reply implements session.Replier, if a fresh read shows the same session and no dialog.
func (f *feed) Reply(ctx context.Context, observation session.Observation, text string) error {
	w, pane, err := f.reach(observation.Terminal)
	if err != nil {
		return err
	}
	s := w.locks.at(pane)
	s.mu.Lock()
	defer s.mu.Unlock()
	err = w.checkPrompt(ctx, pane, &observation)
	if err == nil {
		// The agents whose screens we know take a paste as text, line breaks included.
		text = typeable(text, w.layouts[observation.Client] != nil)
		err = w.client.Call(ctx, "agent.prompt", map[string]any{"target": pane, "text": text}, nil)
	}
	switch {
	case refused(err, "agent_blocked"):
		return session.ErrDialogOpen
	case refused(err, "empty_agent_prompt"):
		return session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	case vacated(err):
		return errOtherPane
	case err == nil:
		time.Sleep(f.pace.enter) // a second reply must not join this one before its Enter
	}
	return err
}

// checkPrompt returns nil if text and Enter would reach the observation's session as a prompt.
func (w *watcher) checkPrompt(ctx context.Context, pane string, observation *session.Observation) error {
	record, err := w.client.agent(ctx, pane)
	if err != nil {
		return err
	}
	own := record.Session.id()
	switched := own != "" && record.Session.Agent == record.Kind && !observation.Placeholder && own != observation.SessionID
	switch status := statusOf(record.Status); {
	case switched || record.Kind != observation.Client:
		return errOtherPane
	case status == session.Blocked:
		return session.ErrDialogOpen
	case status == session.Unknown:
		return errUnsure
	case status == session.Working:
		return errWorking
	}
	// Herdr's status lags the screen.
	screen, err := w.client.screen(ctx, pane)
	if _, open := w.layouts.match(record.Kind, screenLines(screen)); open {
		return session.ErrDialogOpen
	}
	return err
}

// typeable returns text with nothing that a terminal would take for a key, or for the
// end of a paste.
func typeable(text string, keepLines bool) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\n' && keepLines || !unicode.IsControl(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		default:
			return -1
		}
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// Focus implements session.Focuser.
func (f *feed) Focus(ctx context.Context, t session.Terminal) error {
	w, pane, err := f.reach(t)
	if err != nil {
		return err
	}
	return w.client.Call(ctx, "pane.focus", map[string]any{"pane_id": pane}, nil)
}
