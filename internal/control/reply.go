package control

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

var errNotRunning = session.Refuse(session.Conflict, "not_replyable", "the session is not running; continue or resume it first")

// ReplyRequest is a reply as a caller gives it.
type ReplyRequest struct {
	Text string `json:"Text"`
	// ID, unless empty, makes a repeat of the request get the first one's result.
	ID string `json:"RequestID,omitempty"`
	// Queue has text that cannot go now stored, to go when the turn ends.
	Queue bool `json:"Queue,omitempty"`
	// NotBefore, unless zero, has it stored to go at that time.
	NotBefore session.Time `json:"NotBefore,omitempty"`
}

// Reply sends text to a session as its next prompt.
func (c *Controller) Reply(ctx context.Context, by auth.Device, sessionID string, r ReplyRequest) (session.Act, error) {
	result, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: replying, SessionID: sessionID, ReplyRequest: r})
	return result.Act, err
}

func (c *Controller) replyOnce(ctx context.Context, by auth.Device, r Request) (session.Act, error) {
	p := session.QueuedPrompt{SessionID: r.SessionID, Text: session.Clean(r.Text)}
	if strings.TrimSpace(p.Text) == "" {
		return session.Act{}, session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	}
	reply := func() (session.Act, error) { return c.reply(ctx, by, p, r.Queue) }
	if r.NotBefore != 0 {
		p.NotBefore = r.NotBefore
		reply = func() (session.Act, error) { return c.schedule(ctx, by, p) }
	}
	if r.ID == "" {
		return reply()
	}
	return c.once(ctx, by, r, reply)
}

// reply sends what p says, or stores it as a new prompt. The record has it once the agent or the host does.
func (c *Controller) reply(ctx context.Context, by auth.Device, p session.QueuedPrompt, mayWait bool) (act session.Act, err error) {
	row, err := c.replyable(p.SessionID)
	if err != nil {
		return act, err
	}
	if source, _ := c.Hub.Replier(p.SessionID); source.Route == host.FeedName {
		if row.Status == session.Blocked && !mayWait {
			return act, session.ErrDialogOpen
		}
		return c.replyHosted(ctx, by, p)
	}
	if p.Blocks != "" {
		return act, session.Refuse(session.Conflict, "not_replyable", "the prompt has attachments, which only a hosted session takes")
	}
	p = stamped(session.QueuedPrompt{SessionID: p.SessionID, Text: p.Text}, by)
	stored, err := c.queue.Offer(ctx, p, mayWait, func(ctx context.Context, p session.QueuedPrompt) (err error) {
		act, err = c.sendNow(ctx, p)
		return err
	})
	if stored {
		return replyAct(by, p.SessionID, p.Text, p.QueuedAt, p.ID), nil
	}
	return act, err
}

// stamped returns p as a new prompt of a device.
func stamped(p session.QueuedPrompt, by auth.Device) session.QueuedPrompt {
	p.ID, p.QueuedAt, p.DeviceID, p.DeviceName = uuid.NewString(), session.Now(), by.ID, by.Name
	return p
}

// senderOf returns the device that queued p.
func senderOf(p session.QueuedPrompt) auth.Device {
	return auth.Device{ID: p.DeviceID, Name: p.DeviceName, Role: auth.Operator}
}

// replyAct returns the result of a reply that is not to be recorded now.
func replyAct(by auth.Device, sessionID, text string, at session.Time, queued string) session.Act {
	return session.Act{
		At: at, SessionID: sessionID, DeviceID: by.ID, DeviceName: by.Name, Decision: session.Replied, Text: session.Cut(text, actText), Queued: queued,
	}
}

func (c *Controller) replyable(sessionID string) (*live.Row, error) {
	switch row := c.Hub.Own().Row(sessionID); {
	case row == nil || !row.Connected:
		return nil, errNotRunning
	case !row.Able(session.CanReply):
		return nil, unable(row, session.CanReply, "not_replyable", "there is no way to send text to this session")
	default:
		return row, nil
	}
}

// sendNow gives a session a prompt, by the best route that it has, and records that.
func (c *Controller) sendNow(ctx context.Context, p session.QueuedPrompt) (session.Act, error) {
	row, err := c.replyable(p.SessionID)
	if err != nil {
		return session.Act{}, err
	} else if row.Status == session.Blocked {
		return session.Act{}, session.ErrDialogOpen
	}
	return c.apply(ctx, senderOf(p), func() (session.Act, error) {
		err := c.give(ctx, p)
		// Whoever replies has seen the last result, but not that of a turn which is over already.
		if now := c.Hub.Own().Row(p.SessionID); err == nil && now != nil && now.Watermark == row.Watermark {
			c.Hub.Seen(p.SessionID)
		}
		return session.Act{SessionID: p.SessionID, Decision: session.Replied, Text: p.Text}, err
	})
}

// sendFirst gives a session that we started its first prompt, which the record of the start has already.
func (c *Controller) sendFirst(ctx context.Context, p session.QueuedPrompt) error {
	if !c.Active(p.DeviceID) {
		return errRevoked
	}
	return c.give(ctx, p)
}

func (c *Controller) give(ctx context.Context, p session.QueuedPrompt) error {
	return deliver(ctx, func(ctx context.Context) error {
		observation, _ := c.Hub.Replier(p.SessionID)
		if source, replies := c.sources[observation.Route].(session.Replier); replies {
			return source.Reply(ctx, observation, p.Text)
		}
		return c.terminals.Reply(ctx, p.SessionID, p.Text)
	})
}

func (c *Controller) replyHosted(ctx context.Context, by auth.Device, p session.QueuedPrompt) (session.Act, error) {
	blocks := host.TextPrompt(p.Text)
	if p.Blocks != "" {
		if err := json.Unmarshal([]byte(p.Blocks), &blocks); err != nil {
			return session.Act{}, err
		}
	}
	act, _, err := c.promptHosted(ctx, by, p.SessionID, "", blocks, 0)
	if errors.Is(err, session.ErrNotFound) {
		return act, errNotRunning
	}
	return act, err
}

// promptHosted gives the host a prompt, which waits its turn.
func (c *Controller) promptHosted(ctx context.Context, by auth.Device, id, client string, blocks []json.RawMessage, deadline time.Duration) (act session.Act, r host.Receipt, err error) {
	act, err = c.apply(ctx, by, func() (session.Act, error) {
		r, err = c.Host.PromptFrom(by, id, client, blocks, deadline)
		return session.Act{SessionID: r.SessionID, Decision: session.Replied, Text: session.Clean(r.Text)}, err
	})
	if r.Queued {
		act.Queued = r.PromptID
		c.queue.SaveBriefly(ctx)
	}
	return act, r, err
}
