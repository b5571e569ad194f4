package herdr

import (
	"context"
	"strings"
	"time"
	"unicode"

	"whowaits/internal/session"
)

var (
	// Herdr presses Enter a moment after the text.
	errWorking = session.Refuse(session.Conflict, "not_replyable", "the agent is working, and a dialog that it opens now would take the Enter; send it when the turn ends")
	errUnsure  = session.Refuse(session.Conflict, "not_replyable", "Herdr cannot tell what the pane shows, and text might answer a dialog")
)

// Reply implements session.Replier for an agent that has no Keyboard. We cannot read
// its screen, so this goes by Herdr's status, and leaves the typing to Herdr.
func (f *feed) Reply(ctx context.Context, observation session.Observation, text string) error {
	w, pane, err := f.reach(observation.Terminal)
	if err != nil {
		return err
	}
	s := w.locks.at(pane)
	s.mu.Lock()
	defer s.mu.Unlock()
	err = w.checkPrompt(ctx, pane, observation)
	if err == nil {
		err = w.client.Call(ctx, "agent.prompt", map[string]any{"target": pane, "text": oneLine(text)}, nil)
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
func (w *watcher) checkPrompt(ctx context.Context, pane string, observation session.Observation) error {
	record, err := w.client.agent(ctx, pane)
	switch status := statusOf(record.Status); {
	case err != nil:
		return err
	case !record.continues(observation):
		return errOtherPane
	case status == session.Blocked:
		return session.ErrDialogOpen
	case status == session.Unknown:
		return errUnsure
	case status == session.Working:
		return errWorking
	}
	return nil
}

// oneLine returns text with nothing that a terminal would take for a key, or for the end of a paste.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case !unicode.IsControl(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		default:
			return -1
		}
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}
