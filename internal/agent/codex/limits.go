package codex

import (
	"cmp"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// mainPool is the limit_id of a plan's main allowance.
const mainPool = "codex"

// readLimit reads a token_count's rate_limits. It has no windows for an account with an API key.
func readLimit(limits gjson.Result, at session.Time) session.Limit {
	var id, name string
	var primary, secondary, flat gjson.Result
	agent.Pick(limits, "limit_id", &id, "limit_name", &name, "primary", &primary, "secondary", &secondary, "primary_used_percent", &flat)
	l := session.Limit{Client: Name, At: at}
	if id != "" && id != mainPool {
		l.Pool = session.Excerpt(cmp.Or(name, id), session.TitleLength)
	}
	add := func(used, minutes gjson.Result, resetAt session.Time) {
		if used.Type == gjson.Number {
			l.Windows = append(l.Windows, agent.Window(used, agent.Count(minutes), resetAt))
		}
	}
	for _, window := range []gjson.Result{primary, secondary} {
		var used, minutes, date, delay gjson.Result
		if window.IsObject() {
			agent.Pick(window, "used_percent", &used, "window_minutes", &minutes, "resets_at", &date, "resets_in_seconds", &delay)
			add(used, minutes, resetOf(date, delay, at))
		}
	}
	if flat.Exists() { // the first form, which told of no reset
		add(flat, limits.Get("primary_window_minutes"), 0)
		add(limits.Get("secondary_used_percent"), limits.Get("secondary_window_minutes"), 0)
	}
	return l
}

// resetOf reads a reset in any form that Codex has had: epoch seconds, a stamp, or seconds from the record's date.
func resetOf(date, delay gjson.Result, at session.Time) session.Time {
	switch {
	case date.Type == gjson.String:
		return session.ParseTime(date.Str)
	case delay.Type == gjson.Number && date.Type != gjson.Number:
		return at + 1000*session.Time(agent.Count(delay))
	default:
		return 1000 * session.Time(agent.Count(date))
	}
}

// noteWindows reads a token_count's rate_limits.
func (p *parser) noteWindows(r *record, limits gjson.Result) {
	if !limits.IsObject() {
		return
	}
	l := readLimit(limits, r.at)
	p.FullUntil = 0
	for _, w := range l.Windows {
		if w.Percent >= 100 {
			p.FullUntil = max(p.FullUntil, w.ResetAt)
		}
	}
	if len(l.Windows) > 0 && l.At != 0 && p.Replaying == "" { // a fork gives old readings new dates
		r.batch.Limits = session.WithLimit(r.batch.Limits, l)
	}
}

// noteContext reads a token_count's info. Codex repeats that, even after a compaction, so only a change counts.
func (p *parser) noteContext(r *record, info gjson.Result) {
	var last gjson.Result
	var window int64
	agent.Pick(info, "last_token_usage", &last, "model_context_window", &window)
	tokens := agent.Count(last.Get("total_tokens"))
	if tokens == 0 || tokens == p.InContext {
		return
	}
	p.InContext, r.batch.Context = tokens, session.ContextFill{At: r.at}
	if window > 0 {
		r.batch.Context = session.FillOf(100*float64(tokens)/float64(window), r.at)
	}
}
