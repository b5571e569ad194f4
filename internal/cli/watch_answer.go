package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// answer runs a key that answers the ask in the pane, or says why not.
func (m *inbox) answer(row *wire.Live, key string) (cmd tea.Cmd, refusal string) {
	p := &m.pane
	switch {
	case p.ask == nil || !p.ask.Answerable:
		return nil, whyNoAnswer(row)
	case key == "d":
		m.openDenial()
		return nil, ""
	case p.cut():
		return nil, "Nothing was sent: not all of it is here."
	case !p.readAll:
		return nil, "Nothing was sent: there is more to read. Space shows it."
	case p.question() != nil:
		return m.answerQuestion(key)
	case key == "a" && !allowsOnce(p.ask):
		return nil, "Pick an option by its number."
	case key == "a":
		return m.send(p.answering(), wire.AnswerRequest{Decision: "allow"}), ""
	}
	i := int(key[0] - '1')
	if i >= len(p.ask.Options) {
		return nil, "It has no option " + key + "."
	}
	return m.send(p.answering(), wire.AnswerRequest{Decision: p.ask.Options[i].Decision, OptionID: p.ask.Options[i].ID}), ""
}

func whyNoAnswer(row *wire.Live) string {
	if row.Status != "blocked" {
		return "It asks nothing."
	}
	return cmp.Or(row.WhyNot[session.CanAnswer], "Answer it in the agent's terminal.")
}

// allowsOnce reports whether "allow" can mean only one thing.
func allowsOnce(ask *wire.Ask) bool {
	once := slices.DeleteFunc(slices.Clone(ask.Options), func(o wire.AskOption) bool { return o.Lasting || o.Decision != "allow" })
	return len(ask.Questions) == 0 && (len(ask.Options) == 0 || len(once) == 1)
}

func (p *pane) answering() action { return action{id: p.id, askID: p.ask.ID, answers: true} }

func (m *inbox) send(a action, request wire.AnswerRequest) tea.Cmd {
	request.AskID = a.askID
	a.run = func(ctx context.Context, c *client.Client) (string, error) {
		return actWords(c.Answer(ctx, a.id, request))
	}
	return m.act(a)
}

// openDenial binds the field to this ask, so that it denies none that comes while the user types.
func (m *inbox) openDenial() {
	a, label := m.pane.answering(), "Deny, because"
	if isPlan(m.pane.ask) {
		label = "Send back, to change"
	}
	a.draft = "deny " + a.id
	m.openField(label, a.draft, func(reason string) tea.Cmd {
		return m.send(a, wire.AnswerRequest{Decision: "deny", Message: reason})
	})
	m.field.optional = true
}

func (m *inbox) answerQuestion(key string) (cmd tea.Cmd, refusal string) {
	p := &m.pane
	question, i := p.question(), int(key[0]-'1')
	switch {
	case key == "r":
		m.openOwnWords()
	case key == "enter" && len(p.ticked) > 0:
		return m.pick(p.answering(), p.ticked), ""
	case key == "a", key == "enter":
		return nil, "Pick an option by its number, or press r for your own words."
	case i >= len(question.Options):
		return nil, "It has no option " + key + "."
	case !question.Multiple:
		return m.pick(p.answering(), wire.Picks{question.Options[i].Label}), ""
	case slices.Contains(p.ticked, question.Options[i].Label):
		p.ticked = slices.DeleteFunc(p.ticked, func(label string) bool { return label == question.Options[i].Label })
	default:
		p.ticked = append(p.ticked, question.Options[i].Label)
	}
	p.lines = nil
	return nil, ""
}

func (m *inbox) openOwnWords() {
	a, index := m.pane.answering(), len(m.pane.picks)
	a.draft = fmt.Sprint("answer ", a.id, " ", index)
	m.openField("Answer", a.draft, func(text string) tea.Cmd {
		if m.pane.question() == nil || m.pane.ask.ID != a.askID || len(m.pane.picks) != index {
			m.say("Nothing was sent: that question is no longer open.")
			return nil
		}
		return m.pick(a, slices.Concat(m.pane.ticked, wire.Picks{text}))
	})
}

// pick answers the question that is shown, and shows the next one or sends them all.
func (m *inbox) pick(a action, picked wire.Picks) tea.Cmd {
	p := &m.pane
	all := slices.Concat(p.picks, []wire.Picks{picked})
	if len(all) < len(p.ask.Questions) {
		*p = pane{id: p.id, ask: p.ask, whole: p.whole, picks: all, shownAt: m.now()}
		delete(m.drafts, a.draft)
		return nil
	}
	request := wire.AnswerRequest{Decision: "allow", Answers: map[string]wire.Picks{}}
	for i, picks := range all {
		request.Answers[strconv.Itoa(i)] = picks
	}
	return m.send(a, request)
}
