package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// A plan, and a question that is asked while the turn goes on, are no requests of the
// daemon's. The terminal answers each with a message, and so do we.

var (
	approvePlan = session.Choice{ID: "implement", Label: "Approve, leave Plan mode and implement", Allows: true}
	keepPlan    = session.Choice{ID: "revise", Label: "Stay in Plan mode"}
)

// pending follows a rollout for such asks. The daemon tells only its subscribers of them.
type pending struct {
	rollout string
	read    int64 // up to here
	plan    *session.Ask
	asides  []aside
}

// aside is a call of asyncQuestion.
type aside struct {
	ask    session.Ask
	turnID string
}

// update reads what the rollout has gained, or as much of that as an ask may hold.
func (p *pending) update() {
	file, info, err := agent.Open(p.rollout)
	if err != nil {
		return
	}
	defer file.Close()
	if from := info.Size() - session.MaxAskDetail; from > p.read || info.Size() < p.read {
		*p = pending{rollout: p.rollout, read: max(from, 0)}
	}
	gained := make([]byte, info.Size()-p.read)
	n, _ := file.ReadAt(gained, p.read) // a file that has shrunk gives less
	whole := gained[:bytes.LastIndexByte(gained[:n], '\n')+1]
	p.read += int64(len(whole))
	for line := range bytes.Lines(whole) {
		if bytes.Contains(line, []byte(`"event_msg"`)) && agent.ValidObject(string(line)) {
			p.take(gjson.GetBytes(line, "payload"), session.ParseTime(gjson.GetBytes(line, "timestamp").Str))
		}
	}
}

func (p *pending) take(event gjson.Result, at session.Time) {
	item := event.Get("item")
	ask := session.Ask{ID: session.Excerpt(item.Get("id").Str, session.TitleLength), At: at}
	switch cmp.Or(item.Get("type").Str, event.Get("type").Str) {
	case "task_started", "turn_started", "turn_aborted", "UserMessage", "user_message":
		p.plan, p.asides = nil, nil
	case "task_complete", "turn_complete":
		p.asides = nil
	case "Plan":
		text := session.Clean(item.Get("text").Str)
		action := &session.Action{Kind: session.ActionPlan, Summary: session.Excerpt(text, session.SummaryLength), Plan: text}
		ask.Kind, ask.Summary = session.Permission, session.Excerpt("Plan: "+text, session.SummaryLength)
		ask.Action, ask.Detail, ask.Choices = action.Bounded(), text, []session.Choice{approvePlan, keepPlan}
		p.plan = &ask
	case "AgentMessage":
		for _, q := range item.Get("questions").Array() {
			query := session.Query{Text: session.Clean(q.Get("title").Str)}
			for _, option := range q.Get("options").Array() {
				query.Options = append(query.Options, session.QueryOption{Label: session.Clean(option.Str)})
			}
			ask.Questions = append(ask.Questions, query)
		}
		if len(ask.Questions) > 0 && len(p.asides) < mostOpen {
			ask.Kind, ask.Summary = session.Question, session.Excerpt(ask.Questions[0].Text, session.SummaryLength)
			ask.Action = &session.Action{Kind: session.ActionQuestion, Summary: ask.Summary}
			p.asides = append(p.asides, aside{ask, event.Get("turn_id").Str})
		}
	}
}

// proposal returns the plan that t rests on, or nil. A terminal that resumes a thread does not ask about its plan again.
func (t *thread) proposal() *session.Ask {
	if plan := t.pending.plan; t.doing == resting && plan != nil && plan.At >= t.loaded {
		return plan
	}
	return nil
}

// answerPending applies an answer to the plan or an aside of a top-level thread.
func (w *watch) answerPending(ctx context.Context, id string, a *session.Answer) error {
	if err := w.catchUp(ctx, id); err != nil {
		return err
	}
	t := w.threads[id]
	if t == nil {
		return session.ErrStaleAsk
	}
	t.pending.update()
	if plan := t.proposal(); plan != nil && plan.ID == a.Ask.ID {
		return w.answerPlan(ctx, id, t, a)
	}
	i := slices.IndexFunc(t.pending.asides, func(q aside) bool { return q.ask.ID == a.Ask.ID })
	if i < 0 {
		return session.ErrStaleAsk
	}
	asked := t.pending.asides[i]
	_, err := w.call(ctx, "turn/steer", object{"threadId": id, "expectedTurnId": asked.turnID, "input": textInput(asked.reply(a))})
	if err != nil {
		return cmp.Or(unlessRefused(err), session.ErrStaleAsk) // its turn is over
	}
	t.pending.asides = slices.Delete(t.pending.asides, i, i+1)
	return nil
}

// reply returns the message that carries an answer.
func (q *aside) reply(a *session.Answer) string {
	var replies []object
	for i, query := range q.ask.Questions {
		answer := cmp.Or(a.Message, "The user declined to answer.")
		if a.Allow && i < len(a.Picks) && len(a.Picks[i]) > 0 {
			answer = a.Picks[i][0]
		}
		id, _ := json.Marshal([]any{asyncQuestion, q.ask.ID, i}) // strings and numbers always encode
		replies = append(replies, object{"answer": answer, "question": query.Text, "questionItemId": string(id)})
	}
	list, _ := json.Marshal(replies)
	return "<" + replyTag + "\n" + string(list) + "\n</" + replyTag
}

// answerPlan starts the turn that an answer calls for. A denial without feedback only ends the wait.
func (w *watch) answerPlan(ctx context.Context, id string, t *thread, a *session.Answer) (err error) {
	if a.Allow {
		err = implementPlan(ctx, w.socket, id, t.pending.rollout)
	} else if a.Message != "" {
		_, err = w.call(ctx, "turn/start", object{"threadId": id, "input": textInput(a.Message)})
	}
	if err != nil {
		return err
	}
	t.pending.plan = nil
	if a.Allow || a.Message != "" {
		t.doing = working // the daemon says so a moment later, and it must not look finished in between
	}
	return nil
}

// implementPlan leaves Plan mode, with the thread's model and the effort that it had before. Only a
// client of the experimental API may, so that gets a connection of its own.
func implementPlan(ctx context.Context, socket, id, rollout string) error {
	c, err := connect(ctx, socket, object{"experimentalApi": true})
	if err != nil {
		return err
	}
	defer c.close()
	read, err := c.call(ctx, "thread/read", object{"threadId": id})
	if err != nil {
		return err
	}
	before := latestSettings(rollout, func(settings gjson.Result) bool { return settings.Get("collaboration_mode.mode").Str == "default" })
	effort := before.Get("collaboration_mode.settings.reasoning_effort")
	if !before.Exists() {
		config, err := c.call(ctx, "config/read", object{"cwd": read.Get("thread.cwd").Str})
		if err != nil {
			return err
		}
		effort = config.Get("config.model_reasoning_effort")
	}
	mode := object{"mode": "default", "settings": object{"model": read.Get("thread.model").Str, "reasoning_effort": effort.Value()}}
	_, err = c.call(ctx, "turn/start", object{"threadId": id, "input": textInput("Implement the plan."), "collaborationMode": mode})
	return err
}
