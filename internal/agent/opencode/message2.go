package opencode

import (
	"cmp"
	"database/sql"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// maxShells bounds reader.Shells against commands whose end is never told.
const maxShells = 32

// message2 reads the message of version 2 that the reader is at, given those after it.
func (p *pass) message2(later []position) error {
	if p.At.Copy || p.Taken.Done && len(p.Taken.Open) == 0 {
		p.Taken.Done = true
		return nil
	}
	data, err := p.tables.message(p.At)
	if err != nil {
		return err
	}
	p.Bytes += int64(len(data.String))
	// A response is rewritten at each of its steps, and kept only when it has given more, or made us panic.
	had, keep := len(p.batch.Messages), true
	defer func() {
		if keep {
			p.keepMessage(data)
		}
	}()
	err = p.byType(data, later)
	keep = p.Taken.Done || len(p.batch.Messages) > had
	return err
}

func (p *pass) byType(data sql.NullString, later []position) error {
	if !p.readable(data) {
		p.Taken.Done, p.Taken.Open = true, nil
		return nil
	}
	switch m := gjson.Parse(data.String); p.At.Type {
	case "assistant":
		return p.response2(m, later)
	case "shell":
		p.shell(m, later)
	case "compaction":
		p.compaction(m, later)
	default:
		p.Taken.Done = true
		p.instant(m)
	}
	return nil
}

// instant reads a message that is whole when it is written.
func (p *pass) instant(m gjson.Result) {
	switch p.At.Type {
	case "user":
		p.prompt2(m)
	case "idle":
		p.idle(m)
	case "synthetic":
		p.synthetic(m)
	case "skill":
		p.add(session.Message{Kind: session.Notice, Text: "Skill: " + cmp.Or(m.Get("name").Str, m.Get("skill").Str)})
	case "location-switched":
		p.add(session.Message{Kind: session.Notice, Text: "Moved to " + m.Get("location.directory").Str})
	case "system", "agent-switched", "model-switched":
	default:
		p.batch.Unknown++
	}
}

// prompt2 reads a prompt. One that was queued is written only when it is taken up, and joins the turn.
func (p *pass) prompt2(m gjson.Result) {
	var words []string
	if text := m.Get("text").Str; !agent.Blank(text) {
		words = append(words, text)
	}
	for _, file := range m.Get("files").ForEach {
		words = withAttachment(words, file)
	}
	if len(words) == 0 {
		for _, name := range m.Get("[skills.#.name,files.#.name].@flatten").ForEach {
			words = append(words, name.Str)
		}
	}
	if len(words) == 0 {
		return
	}
	if killed := p.Responded == 0; !p.InTurn || killed {
		p.startTurn()
	}
	p.addPrompt(strings.Join(words, "\n"))
}

// synthetic reads what OpenCode itself told the model, such as the result of work in the background.
func (p *pass) synthetic(m gjson.Result) {
	text, about := m.Get("text").Str, m.Get("metadata")
	if about.Get("source").Str != "shell" || about.Get("jobID").Exists() {
		if !agent.Blank(text) {
			p.add(session.Message{Kind: session.Notice, Text: text})
		}
		return
	}
	// It repeats a command of the user's own, whose result we have unless that was still running.
	if i := slices.Index(p.Shells, about.Get("shellID").Str); i >= 0 {
		p.add(session.Message{Kind: session.Result, CallID: p.Shells[i], Text: text, Failed: about.Get("exit").Raw != "0"})
		p.Shells = slices.Delete(p.Shells, i, i+1)
	}
}

// shell reads a command that the user ran. It may run for days, so it holds up nothing that follows.
func (p *pass) shell(m gjson.Result, later []position) {
	id := session.Excerpt(m.Get("shellID").Str, session.TitleLength)
	if !p.Taken.Called {
		p.Taken.Called = true
		p.add(call(id, "shell", `{"command":`+cmp.Or(m.Get("command").Raw, `""`)+`}`))
	}
	switch {
	case m.Get("status").Str != "running":
		p.Taken.Done = true
		p.add(session.Message{
			Kind: session.Result, CallID: id, At: moment(m.Get("time.completed")),
			Text: m.Get("output.output").Str, Failed: m.Get("exit").Raw != "0",
		})
	case len(later) > 0:
		p.Taken.Done = true
		p.Shells = append(p.Shells[max(len(p.Shells)+1-maxShells, 0):], id)
	}
}

func (p *pass) compaction(m gjson.Result, later []position) {
	if !p.InTurn {
		p.startTurn()
	}
	status := m.Get("status").Str
	if status == "running" && !overtaken(later) {
		return
	}
	p.Taken.Done, p.Responded = true, p.At.Created
	switch status {
	case "completed":
		p.add(session.Message{Kind: session.Notice, Text: cmp.Or(m.Get("summary").Str, "Conversation compacted")})
	case "failed":
		p.add(session.Message{Kind: session.Notice, Text: "Compaction failed: " + m.Get("error.message").Str})
	}
	p.addUsage(m.Get("tokens"), 0, m.Get("model.id").Str)
}

// overtaken reports whether the model has gone on, or stopped, since a message. Others, such
// as a change of model, can be written while it is under way.
func overtaken(later []position) bool {
	return slices.ContainsFunc(later, func(at position) bool {
		return !at.V2 || slices.Contains([]string{"assistant", "user", "compaction", "idle"}, at.Type)
	})
}

func (p *pass) idle(m gjson.Result) {
	switch failure := m.Get("error"); m.Get("outcome").Str {
	case "succeeded":
		p.endTurn(p.At.Created, session.Completed, 0)
	case "interrupted":
		p.add(session.Message{Kind: session.Notice, Text: "Interrupted"})
		p.endTurn(p.At.Created, session.Cancelled, 0)
	case "failed":
		if failure.IsObject() && !p.Reported {
			p.add(session.Message{Kind: session.APIError, Text: wordsOf(failure)})
		}
		outcome, resetAt := outcomeOf(failure, p.At.Created)
		p.endTurn(p.At.Created, outcome, resetAt)
	default:
		p.batch.Unknown++
	}
	p.Reported = false
}

// wordsOf returns the text of an error of version 2.
func wordsOf(failure gjson.Result) string {
	return cmp.Or(failure.Get("message").Str, failure.Get("type").Str)
}

// outcomeOf says how a turn ended that failed at a moment with an error of version 2.
func outcomeOf(failure gjson.Result, at session.Time) (_ session.Outcome, resetAt session.Time) {
	limited := failure.Get("status").Int() == http.StatusTooManyRequests || failure.Get("type").Str == "provider.rate-limit" ||
		strings.Contains(failure.Get("response.body").Str, "UsageLimitError")
	if !limited {
		return session.Failed, 0
	}
	wait := session.Time(agent.Count(failure.Get("retryAfterMs")))
	return session.RateLimited, cmp.Or(agent.ResetAfter(at+wait, at), agent.ResetTime(wordsOf(failure), at))
}
