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

// noteLimits reads the plan's windows and the context's from a token_count.
func (p *parser) noteLimits(r *record) {
	var info, limits gjson.Result
	agent.Pick(r.payload, "info", &info, "rate_limits", &limits)
	p.noteContext(r, info)
	p.noteWindows(r, limits)
}

// noteTier reads the service tier, which only a thread_settings_applied has.
func (p *parser) noteTier(r *record) {
	p.Tier = session.Excerpt(r.payload.Get("thread_settings.service_tier").Str, session.TitleLength)
}

func (p *parser) spend(r *record, tokens session.Tokens) {
	if tokens.Sum() > 0 {
		p.add(r, session.Message{Kind: session.Usage, Tokens: &tokens, Model: session.AtSpeed(p.Model, p.Tier), RequestSize: tokens.Sent()})
	}
}

// readUsage takes the cached tokens out of the input, where Codex includes them.
func readUsage(usage gjson.Result) (t session.Tokens) {
	agent.Pick(usage, "input_tokens", &t.Input, "output_tokens", &t.Output,
		"cached_input_tokens", &t.CacheRead, "cache_write_input_tokens", &t.CacheWrite)
	t.Input = max(t.Input-t.CacheRead-t.CacheWrite, 0)
	return t
}
