package control

import (
	"slices"
	"strconv"
	"strings"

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
