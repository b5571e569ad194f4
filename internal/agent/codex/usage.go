package codex

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// itemizedUsage counts a token_usage_record, of which each request has one.
func (p *parser) itemizedUsage(r *record) {
	p.Itemized = true
	if total := r.payload.Get("thread_token_usage"); total.Exists() {
		p.Total = readUsage(total).Sum()
	}
	p.spend(r, readUsage(r.payload.Get("usage")))
}

// cumulativeUsage counts a token_count, which is all that older versions write.
// Codex repeats it when only the rate limits moved, so a request is told by the
// total moving. The total itself is never counted: in a fork it includes the parent's.
func (p *parser) cumulativeUsage(r *record) {
	info := r.payload.Get("info")
	if !info.IsObject() {
		return
	}
	total := readUsage(info.Get("total_token_usage")).Sum()
	last := readUsage(info.Get("last_token_usage"))
	moved := total != p.Total
	// Before any request of its own, such a fork restates its parent's last one.
	inherited := p.Total == 0 && p.Continues && !p.Responded
	p.Total = total
	if moved && !p.Itemized && !inherited {
		p.spend(r, last)
	}
}

// noteLimits reads the plan's windows from a token_count.
func (p *parser) noteLimits(r *record) {
	limits := r.payload.Get("rate_limits")
	if !limits.IsObject() {
		return
	}
	p.FullUntil = 0
	for _, window := range limits.ForEach {
		if window.IsObject() && window.Get("used_percent").Float() >= 100 {
			p.FullUntil = max(p.FullUntil, 1000*session.Time(agent.Count(window.Get("resets_at"))))
		}
	}
}

func (p *parser) spend(r *record, tokens session.Tokens) {
	if tokens.Sum() > 0 {
		p.add(r, session.Message{Kind: session.Usage, Tokens: &tokens, Model: p.Model, RequestSize: tokens.Sent()})
	}
}

// readUsage takes the cached tokens out of the input, where Codex includes them.
func readUsage(usage gjson.Result) (t session.Tokens) {
	agent.Pick(usage, "input_tokens", &t.Input, "output_tokens", &t.Output,
		"cached_input_tokens", &t.CacheRead, "cache_write_input_tokens", &t.CacheWrite)
	t.Input = max(t.Input-t.CacheRead-t.CacheWrite, 0)
	return t
}
