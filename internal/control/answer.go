package control

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// AnswerRequest is an answer as a caller gives it.
type AnswerRequest struct {
	AskID string `json:"AskID"`
	Allow bool   `json:"Allow"`
	// OptionID names one of the ask's choices or, by its index from 0, an option of its only question.
	OptionID string `json:"OptionID"`
	// Answers are by a question's index from 0, or by its text.
	Answers map[string][]string `json:"Answers"`
	Message string              `json:"Message"`
}

func invalid(format string, args ...any) error {
	return session.Refuse(session.Invalid, "invalid_answer", format, args...)
}

// check returns the one answer that r can mean for ask.
func (r *AnswerRequest) check(ask session.Ask) (a session.Answer, err error) {
	a = session.Answer{Ask: ask, Allow: r.Allow, Message: strings.TrimSpace(session.Clean(r.Message))}
	optionID := r.OptionID
	if len(ask.Questions) > 0 {
		optionID = ""
		if r.Allow {
			a.Picks, err = r.picks(ask.Questions)
		}
	}
	if err != nil || len(ask.Choices) == 0 && optionID == "" {
		return a, err
	}
	i := slices.IndexFunc(ask.Choices, func(c session.Choice) bool {
		return c.Allows == r.Allow && (c.ID == optionID || optionID == "" && !c.Lasting)
	})
	switch {
	case i >= 0:
		a.Choice = ask.Choices[i]
	case optionID != "":
		err = invalid("the ask has no option %q that goes with this decision", session.Cut(optionID, session.TitleLength))
	case r.Allow:
		err = invalid("name one of the ask's options with option_id")
	}
	return a, err // a source can always deny, by dismissing the ask
}

func (r *AnswerRequest) picks(questions []session.Query) ([][]string, error) {
	if r.OptionID != "" {
		i, err := strconv.Atoi(r.OptionID)
		if len(questions) > 1 || err != nil || i < 0 || i >= len(questions[0].Options) {
			return nil, invalid("option_id must name an option of the only question; for several questions give answers")
		}
		return [][]string{{questions[0].Options[i].Label}}, nil
	}
	picks := make([][]string, len(questions))
	for i, q := range questions {
		given, byIndex := r.Answers[strconv.Itoa(i)]
		if !byIndex {
			given = r.Answers[q.Text]
		}
		for _, text := range given {
			text = strings.TrimSpace(session.Clean(text))
			if text != "" {
				picks[i] = append(picks[i], text)
			}
		}
		if len(picks[i]) == 0 || len(picks[i]) > 1 && !q.Multiple {
			return nil, invalid("give one answer to %q", session.Excerpt(q.Text, session.TitleLength))
		}
	}
	return picks, nil
}

// Answer applies a request to exactly the ask that it names, once.
func (c *Controller) Answer(ctx context.Context, by auth.Device, sessionID string, r AnswerRequest) (session.Act, error) {
	result, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: answering, SessionID: sessionID, Answer: r})
	return result.Act, err
}

func (c *Controller) answer(ctx context.Context, sessionID string, r AnswerRequest) (session.Act, error) {
	row := c.Hub.Own().Row(sessionID)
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
	offer, giveBack, ok := c.Hub.Take(sessionID, r.AskID)
	source, answers := c.sources[offer.Source.Route].(session.Answerer)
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
	return act, nil
}

func describe(a *session.Answer) string {
	var picks []string
	for _, labels := range a.Picks {
		picks = append(picks, strings.Join(labels, ", "))
	}
	return cmp.Or(strings.Join(picks, "; "), a.Message, a.Choice.Label)
}
