package opencode

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Version 2 puts its questions in a form, as it does those of plugins and MCP servers.

// noSession is the session of a form that belongs to none.
const noSession = "global"

func formRequest(form gjson.Result) agent.Request {
	r := agent.Request{Key: form.Get("id").Str, Reason: session.Question, Summary: form.Get("title").Str}
	if first := form.Get("fields.0"); form.Get("metadata.kind").Str == "question" {
		r.Summary = cmp.Or(first.Get("description").Str, r.Summary)
		for _, label := range first.Get("options.#.label").ForEach {
			r.Options = append(r.Options, session.Excerpt(label.Str, session.TitleLength))
		}
	}
	r.Action = &session.Action{Kind: session.ActionQuestion, Tool: "question", Summary: session.Excerpt(r.Summary, session.SummaryLength)}
	return r
}

// formQueries returns a form's fields as questions, or nil unless all can be put that way.
func formQueries(form gjson.Result) (all []session.Query) {
	if len(form.Raw) > session.MaxAskDetail {
		return nil
	}
	for _, field := range form.Get("fields").Array() {
		kind, header := field.Get("type").Str, field.Get("title").Str
		if kind != "string" && kind != "multiselect" || field.Get("hidden").Bool() || field.Get("when.0").Exists() {
			return nil
		}
		query := session.Query{Text: cmp.Or(field.Get("description").Str, header, field.Get("key").Str), Header: header, Multiple: kind == "multiselect"}
		for _, option := range field.Get("options").Array() {
			query.Options = append(query.Options, session.QueryOption{Label: option.Get("label").Str, Description: option.Get("description").Str})
		}
		all = append(all, query)
	}
	return all
}

// formAnswer returns the body that answers a form with these picks, one list for each of its fields.
func formAnswer(form gjson.Result, picks [][]string) map[string]any {
	answer, fields := map[string]any{}, form.Get("fields").Array()
	for i, field := range fields[:min(len(fields), len(picks))] {
		options, values := field.Get("options").Array(), slices.Clone(picks[i])
		for j, label := range values {
			if k := slices.IndexFunc(options, func(o gjson.Result) bool { return o.Get("label").Str == label }); k >= 0 {
				values[j] = options[k].Get("value").Str
			}
		}
		if key := field.Get("key").Str; field.Get("type").Str == "multiselect" {
			answer[key] = values
		} else if len(values) > 0 {
			answer[key] = values[0]
		}
	}
	return map[string]any{"answer": answer}
}
