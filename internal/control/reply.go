package control

import (
	"context"
	"slices"
	"strings"
	"sync"

	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/session"
)

// ReplyRequest is a reply as a caller gives it.
type ReplyRequest struct {
	Text string `json:"Text"`
	// ID, unless empty, makes a repeat of the request get the first one's result.
	ID string `json:"RequestID,omitempty"`
	// Queue lets a hosted session take the text while it waits for an answer.
	Queue bool `json:"Queue,omitempty"`
}

// Reply sends text to a session as its next prompt.
func (c *Controller) Reply(ctx context.Context, by auth.Device, sessionID string, r ReplyRequest) (session.Act, error) {
	result, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: replying, SessionID: sessionID, ReplyRequest: r})
	return result.Act, err
}

func (c *Controller) replyOnce(ctx context.Context, by auth.Device, r Request) (session.Act, error) {
	return c.replies.once(r, func() (session.Act, error) {
		return c.apply(ctx, by, func() (session.Act, error) { return c.reply(ctx, r.SessionID, r.ReplyRequest) })
	})
}

func (c *Controller) reply(ctx context.Context, sessionID string, r ReplyRequest) (session.Act, error) {
	text := session.Clean(r.Text)
	if strings.TrimSpace(text) == "" {
		return session.Act{}, session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	}
	observation, _ := c.Hub.Replier(sessionID)
	source, replies := c.sources[observation.Route].(session.Replier)
	row := c.Hub.Own().Row(sessionID)
	if row == nil || !row.Able(session.CanReply) {
		return session.Act{}, session.Refuse(session.Conflict, "not_replyable", "there is no way to send text to this session")
	}
	queues := r.Queue && observation.Route == host.FeedName
	if row.Status == session.Blocked && !queues {
		return session.Act{}, session.ErrDialogOpen
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	var err error
	if replies {
		err = source.Reply(ctx, observation, text)
	} else {
		err = c.terminals.Reply(ctx, sessionID, text)
	}
	if err != nil {
		return session.Act{}, undelivered(err)
	}
	c.Hub.Seen(sessionID)
	return session.Act{SessionID: sessionID, Decision: session.Replied, Text: text}, nil
}

// keptResults is how many replies are remembered by their request's id.
const keptResults = 1024

// results are those of the latest requests that had an id.
type results struct {
	mu  sync.Mutex
	all []result
}

type result struct {
	key [3]string
	get func() (session.Act, error)
}

// once calls do, unless r has come before. Then it waits for the first one's result.
func (rs *results) once(r Request, do func() (session.Act, error)) (session.Act, error) {
	if r.ID == "" {
		return do()
	}
	first := result{[3]string{r.DeviceID, r.SessionID, r.ID}, sync.OnceValues(do)}
	rs.mu.Lock()
	if i := slices.IndexFunc(rs.all, func(old result) bool { return old.key == first.key }); i >= 0 {
		first = rs.all[i]
	} else {
		rs.all = append(rs.all[max(len(rs.all)+1-keptResults, 0):], first)
	}
	rs.mu.Unlock()
	return first.get()
}
