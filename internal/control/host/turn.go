package host

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

const (
	cancelled     = "cancelled" // a stop reason, and the outcome of an ask
	keptTerminals = 64
	maxReason     = 4000 // characters of an agent's error
)

var rateLimit = lazyregexp.New(`(?i)\b429\b|rate.?limit|usage.?limit|quota.?exceeded|resource.exhausted`)

// Terminal is how a prompt ended.
type Terminal struct {
	PromptID   string
	StopReason string   // empty if it failed
	Failure    *Failure // nil unless it failed
	At         session.Time
}

type ending struct {
	stopReason  string
	branchPoint json.RawMessage
	failure     *Failure
	limited     bool   // the failure is a rate limit
	halted      string // unless empty, says that we ended the turn, and why
}

// advanceLocked starts the next prompt if the agent is free, or closes a session
// that was only kept for its prompts.
func (s *hosted) advanceLocked() {
	s.giveUpRevokedLocked()
	s.closeIfLeftLocked()
	if s.closing || s.running != nil || s.forks > 0 || len(s.pending) == 0 {
		return
	}
	p, now := s.pending[0], s.host.Now()
	p.Running, s.running = true, p
	s.tellQueueLocked(p, nil)
	s.recorder.begin(p.ID, p.Text, now)
	s.transcribeLocked()
	s.reportLocked(now)
	if p.queued {
		s.emitLocked(p, "pending_prompt_started", fields{"sessionId": s.id, "promptId": p.ID, "text": p.Text})
	}
	for _, block := range p.blocks {
		s.emitLocked(p, "session_update", fields{"sessionId": s.id, "update": fields{"sessionUpdate": "user_message_chunk", "content": block}})
	}
	s.child.conn.Call("session/prompt", fields{"sessionId": s.agentID, "prompt": p.blocks}, func(m acp.Message) {
		s.host.mu.Lock()
		defer s.host.mu.Unlock()
		close(p.answered)
		s.answeredLocked(p, m)
	})
	p.blocks = nil
}

func (s *hosted) answeredLocked(p *prompt, m acp.Message) {
	result, refusal := gjson.ParseBytes(m.Result), m.Refusal()
	if refusal == nil && p.failed {
		refusal = &acp.Error{Code: acp.InternalError, Message: cmp.Or(strings.TrimSpace(s.recorder.text.String()), "the turn failed")}
	}
	end := ending{stopReason: cancelled}
	switch {
	case p.interrupted:
	case refusal != nil:
		if refusal.Code == acp.AuthRequired {
			s.child.noteLocked(SignInToReply, refusal.Message)
			refusal.Message += "; " + signIn(s.child.acp.SignIn)
		}
		end = ending{
			failure: &Failure{Message: session.Cut(refusal.Message, maxReason), Code: strconv.Itoa(refusal.Code)},
			limited: refusal.Code == 429 || rateLimit.MatchString(refusal.Message+refusal.Data),
		}
		s.announceStopLocked(p, "forward_failed", "")
	default:
		s.child.noteLocked(Answered, "")
		end.stopReason = cmp.Or(result.Get("stopReason").Str, "end_turn")
		if point := all.Extension(result, agent.BranchPoint); point.IsObject() {
			end.branchPoint = json.RawMessage(point.Raw)
		}
	}
	s.vacateLocked(p, end)
}

// vacateLocked frees the agent of p, which ends as given unless it has ended already.
func (s *hosted) vacateLocked(p *prompt, end ending) {
	if s.running == p {
		s.finishLocked(p, end)
		s.running = nil
		s.advanceLocked()
	}
}

// interruptLocked tells the agent to stop the running prompt, once. One that does not
// is given up on, so that neither the terminal nor the queue waits for ever.
func (s *hosted) interruptLocked(client string) {
	p := s.running
	if p.interrupted {
		return
	}
	p.interrupted = true
	s.child.conn.Notify("session/cancel", fields{"sessionId": s.agentID})
	s.announceStopLocked(p, "", client)
	s.host.after(s.host.CancelTimeout, func() { s.vacateLocked(p, ending{stopReason: cancelled}) })
}

func (s *hosted) announceStopLocked(p *prompt, reason, client string) {
	data := fields{"sessionId": s.id}
	if reason != "" {
		data["reason"] = reason
	}
	s.emitLocked(p.by(client), "prompt_cancelled", data)
}

// by stands for p, which may be nil, in an event that another client caused.
func (p *prompt) by(client string) *prompt {
	other := &prompt{Pending: Pending{Client: client}}
	if p != nil {
		other.ID = p.ID
	}
	return other
}

// finishLocked gives p its terminal, unless it has one. No other code sends a terminal.
func (s *hosted) finishLocked(p *prompt, end ending) {
	if p.ended {
		return
	}
	p.ended, s.lastUsed = true, time.Now()
	if p.deadline != nil {
		p.deadline.Stop()
	}
	s.pending = slices.DeleteFunc(s.pending, func(other *prompt) bool { return other == p })
	s.terminals = append(s.terminals[max(len(s.terminals)+1-keptTerminals, 0):], Terminal{p.ID, end.stopReason, end.failure, s.host.Now()})
	s.changedLocked()

	dequeued := fields{"sessionId": s.id, "promptId": p.ID, "state": "removed"}
	if p.Running {
		s.endTurnLocked(end)
	} else {
		s.tellQueueLocked(p, end.failure)
		s.emitLocked(p, "pending_prompt_completed", dequeued)
		if end.failure != nil { // the conversation has no other trace of it
			s.recorder.shown.add(session.Message{Kind: session.APIError, At: s.host.Now(), Text: "A queued prompt was not sent:\n\n" + p.Text}, false)
		}
	}
	kind, data := "turn_complete", fields{"sessionId": s.id, "promptId": p.ID}
	if end.failure != nil {
		kind, data["message"] = "turn_error", end.failure.Message
		if end.failure.Code != "" {
			data["code"] = end.failure.Code
		}
	} else {
		data["stopReason"] = end.stopReason
		if end.branchPoint != nil {
			data["branchPoint"] = end.branchPoint
		}
	}
	s.emitLocked(p, kind, data)
	if p.Running && p.queued {
		dequeued["state"] = "completed"
		s.emitLocked(p, "pending_prompt_completed", dequeued)
	}
}

// endTurnLocked steps the watermark, and records how the running turn ended.
func (s *hosted) endTurnLocked(end ending) {
	now := s.host.Now()
	s.watermark = max(now, cmp.Or(s.watermark, s.createdAt)+1)
	s.settleAsksLocked(end.failure == nil && end.stopReason != cancelled)
	last := session.Message{Kind: session.TurnEnd, At: s.watermark, Outcome: session.Completed}
	switch {
	case end.limited:
		last.Outcome, last.ResetAt = session.RateLimited, agent.ResetTime(end.failure.Message, now)
	case end.failure != nil:
		last.Outcome = session.Failed
	case end.stopReason == cancelled:
		last.Outcome = session.Cancelled
	}
	if last.Outcome != session.Cancelled {
		s.turnError = end.failure
	}
	if end.failure != nil && end.failure.Code == "prompt_deadline_exceeded" {
		end.halted = "Interrupted at the prompt's deadline"
	}
	if end.halted != "" {
		s.recorder.flush(end.failure)
		s.recorder.write(session.Message{Kind: session.Notice, At: last.At, Text: end.halted, Purpose: session.Halted})
	}
	s.recorder.end(last, end.failure)
	if notice := stopNotices[end.stopReason]; notice != "" && end.halted == "" {
		s.recorder.shown.add(session.Message{Kind: session.Notice, At: last.At, Text: notice}, false)
	}
	s.transcribeLocked()
	s.reportLocked(s.watermark)
}

// Stop implements session.Stopper. The queue goes on.
func (h *Host) Stop(_ context.Context, o session.Observation) error {
	_, err := h.Cancel(o.SessionID, "")
	return err
}
