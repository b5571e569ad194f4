package host

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/session"
)

// keptResolutions is how many answered asks a session remembers, for late votes.
const keptResolutions = 256

// Vote answers an Ask. The zero Vote cancels it.
type Vote struct {
	OptionID string
	Answers  map[string]string // to questions, by their index from 0
	Client   string

	picks   [][]string // Answers, each taken apart, if the voter gave them so
	content fields     // what they put into a form
	// feedback is the reason for a denial. ACP has no place for it, so it is the next prompt.
	feedback string
}

type resolution struct {
	askID   string
	outcome fields
}

func (v Vote) outcome() fields {
	if v.OptionID == "" {
		return fields{"outcome": cancelled}
	}
	return fields{"outcome": "selected", "optionId": v.OptionID}
}

// result is what the agent is told of a vote on a.
func (a *Ask) result(v Vote) fields {
	switch {
	case a.form != nil && v.OptionID == acceptForm:
		return fields{"action": acceptForm, "content": v.content}
	case a.form != nil:
		return fields{"action": cmp.Or(v.OptionID, "cancel")}
	case v.OptionID == "" || len(v.Answers) == 0:
		return fields{"outcome": v.outcome()}
	default:
		return fields{"outcome": v.outcome(), "answers": v.Answers}
	}
}

// Vote gives the first vote on an ask to the agent, and refuses any later one as
// session.Missing. An empty id means whichever session made the ask.
func (h *Host) Vote(id, askID string, v Vote) (act session.Act, err error) {
	stale := session.Refuse(session.Missing, "", "that request is not open; it may have been answered already").With("requestId", askID)
	if id == "" {
		id = h.asker(askID)
		if id == "" {
			return act, stale
		}
	}
	err = h.with(id, func(s *hosted) (err error) {
		v.Client = s.knownLocked(v.Client)
		ask, past := s.findAskLocked(askID)
		if past != nil {
			s.emitLocked(s.running.by(v.Client), "permission_already_resolved", fields{"requestId": askID, "sessionId": s.id, "outcome": past.outcome})
		}
		if ask == nil {
			return stale
		}
		if v.OptionID != "" && !slices.ContainsFunc(ask.Options, func(o Option) bool { return o.ID == v.OptionID }) {
			return session.Refuse(session.Invalid, "invalid_option_id", "the request has no option %q", session.Cut(v.OptionID, session.TitleLength)).
				With("requestId", askID)
		}
		fills := ask.form != nil && v.OptionID == acceptForm
		if fills {
			v.content, err = ask.form.fill(v)
		}
		if err != nil {
			return err
		}
		s.lastUsed, act = time.Now(), ask.act(s.id, v)
		s.resolveLocked(ask, v)
		if fills && ask.late() {
			s.queueLocked(newPrompt(v.Client, TextPrompt(ask.form.reply(v))), h.Settings.PromptDeadline)
		}
		if v.feedback != "" {
			s.sayNextLocked(v.feedback)
		}
		s.reportLocked(h.Now())
		return nil
	})
	return act, err
}

// sayNextLocked queues a prompt ahead of those that wait.
func (s *hosted) sayNextLocked(text string) {
	p := newPrompt("", TextPrompt(text))
	s.queueLocked(p, s.host.Settings.PromptDeadline)
	if i := slices.IndexFunc(s.pending, func(other *prompt) bool { return !other.Running }); i >= 0 && !p.Running {
		s.pending = slices.Insert(s.pending[:len(s.pending)-1], i, p)
	}
}

// Answer implements session.Answerer.
func (h *Host) Answer(_ context.Context, o session.Observation, a session.Answer) error {
	vote := Vote{OptionID: a.Choice.ID, Answers: map[string]string{}, picks: a.Picks}
	for i, picks := range a.Picks {
		vote.Answers[strconv.Itoa(i)] = strings.Join(picks, ", ")
	}
	if !a.Allow {
		vote.feedback = a.Message
	}
	if a.Allow && vote.OptionID == "" {
		return session.Refuse(session.Invalid, "invalid_answer", "the agent offers no way to allow this")
	}
	_, err := h.Vote(o.SessionID, a.Ask.ID, vote)
	if refusal, ok := errors.AsType[*session.Refusal](err); ok && refusal.Kind == session.Missing || errors.Is(err, session.ErrNotFound) {
		return session.ErrStaleAsk
	}
	return err
}

// act returns the record of a vote on a, less who gave it.
func (a *Ask) act(sessionID string, v Vote) session.Act {
	act := session.Act{SessionID: sessionID, Decision: session.Denied, AskID: a.ID, Summary: a.brief.Summary}
	for _, c := range a.brief.Choices {
		if c.ID == v.OptionID {
			act.Text = c.Label
			if c.Allows {
				act.Decision = session.Allowed
			}
		}
	}
	var answers []string
	for i := range a.Questions {
		answers = append(answers, v.Answers[strconv.Itoa(i)])
	}
	if len(answers) > 0 && act.Decision == session.Allowed {
		act.Text = session.Excerpt(strings.Join(answers, "; "), session.SummaryLength)
	}
	return act
}

// asker returns the id of the session that made an ask, or "".
func (h *Host) asker(askID string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, s := range h.sessions {
		if open, past := s.findAskLocked(askID); open != nil || past != nil {
			return id
		}
	}
	return ""
}

func (s *hosted) findAskLocked(id string) (open *Ask, past *resolution) {
	if i := slices.IndexFunc(s.asks, func(a *Ask) bool { return a.ID == id }); i >= 0 {
		return s.asks[i], nil
	}
	if i := slices.IndexFunc(s.resolved, func(r resolution) bool { return r.askID == id }); i >= 0 {
		return nil, &s.resolved[i]
	}
	return nil, nil
}

// resolveLocked closes an open ask. The caller reports the status that follows.
func (s *hosted) resolveLocked(ask *Ask, v Vote) {
	s.asks = slices.DeleteFunc(s.asks, func(other *Ask) bool { return other == ask })
	s.resolved = append(s.resolved[max(len(s.resolved)+1-keptResolutions, 0):], resolution{ask.ID, v.outcome()})
	s.changedLocked()
	if !ask.late() {
		s.child.conn.Answer(ask.request, ask.result(v))
	}
	data := fields{"requestId": ask.ID, "outcome": v.outcome()}
	if v.Client != "" {
		data["voterClientId"] = v.Client
	}
	s.emitLocked(s.running.by(v.Client), "permission_resolved", data)
}

func (s *hosted) cancelAsksLocked() {
	if len(s.asks) == 0 {
		return
	}
	for len(s.asks) > 0 {
		s.resolveLocked(s.asks[0], Vote{})
	}
	// A turn that is about to end is not shown as working in between.
	if !s.closing || !s.recorder.turn.Running {
		s.reportLocked(s.host.Now())
	}
}
