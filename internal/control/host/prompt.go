package host

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Pending is a prompt that has no terminal yet.
type Pending struct {
	ID, Text string
	Client   string // empty if it gave no id
	QueuedAt session.Time
	Running  bool
}

type prompt struct {
	Pending
	device   auth.Device
	blocks   []json.RawMessage
	deadline *time.Timer
	answered chan struct{} // closed when the agent has answered it

	queued      bool // it could not start at once
	interrupted bool // the agent was told to stop
	failed      bool // the agent has said that the turn failed
	ended       bool // it has its terminal
}

// Receipt tells a client how to find a prompt's events: they come after LastEventID.
type Receipt struct {
	SessionID       string // the one that it goes by now
	PromptID, Epoch string
	LastEventID     int64
	Text            string // what the prompt says
	Queued          bool   // it could not start at once
}

// Prompt is PromptFrom for no device.
func (h *Host) Prompt(id, client string, blocks []json.RawMessage, deadline time.Duration) (Receipt, error) {
	return h.PromptFrom(auth.Device{}, id, client, blocks, deadline)
}

// PromptFrom queues ACP content blocks for a turn, which starts at once if none is running.
// A deadline, unless zero, counts from now, and can only shorten the Host's own.
func (h *Host) PromptFrom(device auth.Device, id, client string, blocks []json.RawMessage, deadline time.Duration) (r Receipt, err error) {
	if most := h.Settings.PromptDeadline; most > 0 && (deadline == 0 || deadline > most) {
		deadline = most
	}
	p := newPrompt(client, blocks)
	p.device = device
	err = h.with(id, func(s *hosted) error {
		if err := s.touchLocked(client); err != nil {
			return err
		}
		if limit := h.Settings.MaxPendingPrompts; len(s.pending) >= limit {
			return session.Refuse(session.Unavailable, "prompt_queue_full", "the session has %d prompts pending already", limit).
				With("sessionId", id).With("limit", limit).With("pendingCount", len(s.pending)).Retry(retryLater)
		}
		r = Receipt{SessionID: s.id, PromptID: p.ID, Epoch: s.epoch, LastEventID: s.ring.lastID, Text: p.Text}
		s.queueLocked(p, deadline)
		r.Queued = p.queued
		s.dropLateAsksLocked()
		return nil
	})
	return r, err
}

func newPrompt(client string, blocks []json.RawMessage) *prompt {
	return &prompt{Pending: Pending{ID: uuid.NewString(), Text: textOf(blocks), Client: client}, blocks: blocks, answered: make(chan struct{})}
}

func (s *hosted) queueLocked(p *prompt, deadline time.Duration) {
	p.QueuedAt, s.pending = s.host.Now(), append(s.pending, p)
	s.changedLocked()
	if deadline > 0 {
		p.deadline = s.host.after(deadline, func() { s.expireLocked(p, deadline) })
	}
	s.advanceLocked()
	if !p.Running {
		p.queued = true
		s.tellQueueLocked(p, nil)
		s.emitLocked(p, "pending_prompt_added", fields{"sessionId": s.id, "promptId": p.ID, "text": p.Text, "queuedAt": p.QueuedAt})
	}
}

// OnQueue has hear told of each prompt that waits: as it begins to, as its session takes another id,
// as it is given up, in which case it has a Problem, and as it is gone, because it runs or was withdrawn.
// One whose device is no longer paired is given up before the next turn starts.
// Both are called under the Host's lock, so they must neither wait for I/O nor call the Host.
func (h *Host) OnQueue(paired func(deviceID string) bool, hear func(p session.QueuedPrompt, gone bool)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.paired, h.onQueue = paired, hear
}

// deviceRevoked is the code of a prompt's failure.
const deviceRevoked = "device_revoked"

// giveUpRevokedLocked ends the waiting prompts of revoked devices.
func (s *hosted) giveUpRevokedLocked() {
	for _, p := range slices.Clone(s.pending) {
		if p.queued && !p.Running && s.host.paired != nil && !s.host.paired(p.device.ID) {
			s.finishLocked(p, ending{failure: &Failure{Message: "the device that queued the prompt has been revoked", Code: deviceRevoked}})
		}
	}
}

// tellQueueLocked calls OnQueue's function for p, if that has had to wait. failure, unless nil, has ended p.
func (s *hosted) tellQueueLocked(p *prompt, failure *Failure) {
	if !p.queued || s.host.onQueue == nil {
		return
	}
	told := session.QueuedPrompt{ID: p.ID, SessionID: s.id, Text: session.Clean(p.Text), QueuedAt: p.QueuedAt, DeviceID: p.device.ID, DeviceName: p.device.Name}
	if slices.ContainsFunc(p.blocks, func(block json.RawMessage) bool { return gjson.GetBytes(block, "type").Str != "text" }) {
		told.Blocks = string(encode(p.blocks))
	}
	switch {
	case p.Running || !p.ended:
	case s.closing:
		told.Problem = s.ending.Text
	case failure != nil && failure.Code == deviceRevoked:
		told.Problem = "The device that queued it has been revoked."
	case failure != nil:
		told.Problem = "Its deadline passed while it waited."
	}
	s.host.onQueue(told, p.Running || p.ended && told.Problem == "")
}

// Reply implements session.Replier. The text waits its turn, and answers no ask.
func (h *Host) Reply(_ context.Context, o session.Observation, text string) error {
	_, err := h.Prompt(o.SessionID, "", TextPrompt(text), 0)
	return err
}

// after calls f under the lock, later.
func (h *Host) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		f()
	})
}

// TextPrompt returns the content blocks of a prompt that is only text.
func TextPrompt(text string) []json.RawMessage {
	return []json.RawMessage{encode(fields{"type": "text", "text": text})}
}

// textOf returns what content blocks say. An attachment leaves a placeholder.
func textOf(blocks []json.RawMessage) string {
	parts := make([]string, len(blocks))
	for i, raw := range blocks {
		if block := gjson.ParseBytes(raw); block.Get("type").Str == "text" {
			parts[i] = block.Get("text").Str
		} else {
			parts[i] = agent.Attachment(block.Get("mimeType").Str)
		}
	}
	return strings.Join(parts, "\n")
}

// RemovePrompt cancels one prompt, queued or running, and reports whether it was pending.
func (h *Host) RemovePrompt(id, promptID, client string) (removed bool, err error) {
	err = h.with(id, func(s *hosted) error {
		i := slices.IndexFunc(s.pending, func(p *prompt) bool { return p.ID == promptID })
		removed = i >= 0
		if removed && s.pending[i].Running {
			s.cancelLocked(client)
		} else if removed {
			s.finishLocked(s.pending[i], ending{stopReason: cancelled})
			s.advanceLocked()
		}
		return nil
	})
	return removed, err
}

// Cancel stops the running turn, and reports whether there was one to stop. The queue goes on.
func (h *Host) Cancel(id, client string) (stopped bool, err error) {
	err = h.with(id, func(s *hosted) error {
		stopped = s.running != nil && !s.running.interrupted
		s.cancelLocked(client)
		return nil
	})
	return stopped, err
}

func (s *hosted) cancelLocked(client string) {
	if s.running != nil {
		s.interruptLocked(s.knownLocked(client))
	}
	s.cancelAsksLocked()
}

func (s *hosted) expireLocked(p *prompt, deadline time.Duration) {
	if p.ended {
		return
	}
	s.finishLocked(p, ending{failure: &Failure{Message: "the prompt did not end within its deadline of " + deadline.String(), Code: "prompt_deadline_exceeded"}})
	if p.Running {
		s.interruptLocked("")
	}
	s.advanceLocked()
}
