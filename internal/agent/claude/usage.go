package claude

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// spent is the tokens of a response.
type spent struct {
	session.Tokens
	CacheWrite1h int64 `cbor:"5,keyasint,omitempty"`
}

// usage is what the API says of a response, or of one step of it.
type usage struct {
	spent
	speed string
	steps gjson.Result
}

func readUsage(object gjson.Result) (u usage) {
	var writes gjson.Result
	agent.Pick(object, "input_tokens", &u.Input, "output_tokens", &u.Output, "cache_read_input_tokens", &u.CacheRead,
		"cache_creation_input_tokens", &u.CacheWrite, "cache_creation", &writes, "speed", &u.speed, "iterations", &u.steps)
	agent.Pick(writes, "ephemeral_1h_input_tokens", &u.CacheWrite1h)
	return u
}

// countResponse adds a response's tokens, and those of the models that it consulted, which its own leave out.
func (p *parser) countResponse(r *record, b *session.Batch, id, model string, counted *spent, object gjson.Result) {
	u := readUsage(object)
	own := session.Message{Model: session.AtSpeed(model, u.speed), Aside: !p.leads(r)}
	var advisors []gjson.Result
	for _, step := range u.steps.ForEach {
		switch step.Get("type").Str {
		case "message": // the response's tokens are the sum of these, each a request of its own
			own.RequestSize = readUsage(step).Sent()
		case "advisor_message":
			advisors = append(advisors, step)
		}
	}
	p.count(r, b, id, own, counted, u.spent)
	for i, step := range advisors {
		advice := id + " advisor " + strconv.Itoa(i)
		counted, _ := p.Responses.At(advice)
		p.count(r, b, advice, session.Message{Model: step.Get("model").Str, Aside: true}, counted, readUsage(step).spent)
	}
}

// count adds m with what now has beyond counted. Each block's line repeats the usage, which may grow from line to line.
func (p *parser) count(r *record, b *session.Batch, id string, m session.Message, counted *spent, now spent) {
	total := counted.Max(now.Tokens)
	if total == counted.Tokens {
		return
	}
	m.Kind, m.Tokens = session.Usage, new(total.Minus(counted.Tokens))
	m.Key = session.KeyOf(id, "usage", strconv.FormatInt(total.Sum(), 10))
	m.CacheWrite1h = min(max(now.CacheWrite1h-counted.CacheWrite1h, 0), m.Tokens.CacheWrite)
	m.RequestSize = cmp.Or(m.RequestSize, total.Sent())
	*counted = spent{total, counted.CacheWrite1h + m.CacheWrite1h}
	p.add(r, b, id, m)
}
