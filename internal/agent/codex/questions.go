package codex

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// asyncQuestion is the tool that shows a question while the turn goes on. Its output only says
// that it is shown, so we keep the call open for as long as the terminal offers the question: until
// it is answered, another prompt is sent or the turn ends.
const asyncQuestion = "request_user_input_async"

// replyTag ends the tags around the message that answers such a question.
const replyTag = "send_user_message_question_reply>"

const unanswered = "Not answered"

// askAside makes m, a call of asyncQuestion, a question.
func askAside(m *session.Message) {
	if !agent.ValidObject(m.Input) {
		return
	}
	first := gjson.Get(m.Input, "questions.0")
	m.Purpose, m.Text, m.Options = session.AskingAside, session.Cut(first.Get("title").Str, 2000), nil
	for _, option := range first.Get("options").Array() {
		m.Options = append(m.Options, option.Str)
	}
	m.Action.Summary = session.Excerpt(m.Text, session.SummaryLength)
}

// answersIn returns the user's answers to such questions, if text is the message that carries them.
func answersIn(text string) string {
	if !agent.HasPrefix(text, "<"+replyTag) {
		return ""
	}
	replies := between(text, "<"+replyTag, "</"+replyTag)
	if !session.ValidJSON(replies) {
		return ""
	}
	var answers []string
	for _, reply := range gjson.Parse(replies).Array() {
		answers = append(answers, reply.Get("answer").Str)
	}
	return strings.TrimSpace(strings.Join(answers, "\n"))
}

func (p *parser) closeQuestions(r *record, result string) {
	open := p.Questions
	p.Questions = nil
	for _, id := range open {
		p.add(r, session.Message{Kind: session.Result, CallID: id, Text: result})
	}
}
