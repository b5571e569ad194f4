package cline

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// operation is what came of one command, file or query of a call.
type operation struct {
	query, text, problem string
	failed               bool
}

// result reads a tool_result. Its is_error marks only a call that did not run: one that ran and failed says so in its content.
func (p *parser) result(r *record, b *session.Batch, block gjson.Result) {
	m := session.Message{Kind: session.Result}
	var tool string
	var content gjson.Result
	agent.Pick(block, "tool_use_id", &m.CallID, "name", &tool, "content", &content, "is_error", &m.Failed)
	all := operationsOf(tool, content, m.Failed)
	var texts []string
	aborted := false
	for _, o := range all {
		m.Failed, aborted = m.Failed || o.failed, aborted || strings.HasSuffix(o.problem, "Command was aborted")
		if len(all) > 1 && o.query != "" {
			o.text = strings.TrimSuffix(headingOf(tool, o.query)+"\n"+o.text, "\n")
		}
		texts = append(texts, o.text)
	}
	m.Text = strings.Join(texts, "\n\n")
	switch {
	case tool == "editor" && !m.Failed:
		m.Action = appliedEdit(m.Text)
	case tool == "run_commands" && m.Failed && len(all) > 1 && !all[len(all)-1].failed:
		// A reader of the command line would lay the failure on its last command.
		m.Action = &session.Action{Kind: session.ActionCommand, Unconfirmed: true}
	}
	p.add(r, b, m)
	switch {
	case aborted && p.InTurn:
		p.say(r, b, session.Notice, "Interrupted by the user")
		p.endTurn(r, b, session.Cancelled, 0)
	case tool == "submit_and_exit" && !m.Failed:
		p.endTurn(r, b, session.Completed, 0)
	}
}

func headingOf(tool, query string) string {
	if tool == "run_commands" {
		return "$ " + query
	}
	return query + ":"
}

// operationsOf reads a result's content: a list, or a string that may hold JSON.
func operationsOf(tool string, content gjson.Result, refused bool) (all []operation) {
	if content.IsArray() {
		for _, entry := range content.ForEach {
			all = append(all, operationOf(entry))
		}
		return all
	}
	text := cmp.Or(content.Str, strings.TrimSuffix(content.Raw, `""`))
	switch object := gjson.Parse(text); {
	case !agent.ValidObject(text):
	case refused:
		text = cmp.Or(object.Get("error").Str, text)
	case tool == "spawn_agent":
		text = cmp.Or(object.Get("text").Str, text)
	case tools()[tool] == session.ActionEdit:
		return []operation{operationOf(object)}
	}
	return []operation{{text: text}}
}

func operationOf(entry gjson.Result) (o operation) {
	var result, success gjson.Result
	agent.Pick(entry, "query", &o.query, "result", &result, "error", &o.problem, "success", &success)
	if !success.IsBool() || !result.Exists() { // a block of text or an image, or an MCP server's own JSON
		return operation{text: cmp.Or(entry.Str, agent.Text(gjson.Parse("["+entry.Raw+"]")), entry.Raw)}
	}
	o.text, o.failed = agent.Text(result), !success.Bool()
	if !strings.Contains(o.text, o.problem) {
		o.text = strings.TrimSpace(o.problem + "\n" + o.text)
	}
	return o
}

// appliedEdit reads the editor's report of a replacement, whose lines are such as "-12: text". It
// returns nil for any other report, and for one that was cut short.
func appliedEdit(report string) *session.Action {
	rest, edited := strings.CutPrefix(report, "Edited ")
	path, diff, found := strings.Cut(rest, "\n```diff\n")
	if !edited || !found {
		return nil
	}
	var hunk session.Hunk
	var lines strings.Builder
	for line := range strings.Lines(strings.TrimSuffix(diff, "```")) {
		label, text, _ := strings.Cut(line[1:], ": ")
		number, _ := strconv.Atoi(label)
		switch {
		case number < 1 || !strings.HasSuffix(text, "\n"):
			return nil
		case line[0] == '-':
			hunk.Old = cmp.Or(hunk.Old, number)
		case line[0] == '+':
			hunk.New = cmp.Or(hunk.New, number)
		default:
			return nil
		}
		lines.WriteString(line[:1] + text)
	}
	if lines.Len() == 0 {
		return &session.Action{Kind: session.ActionEdit} // it changed nothing
	}
	hunk.Old, hunk.New, hunk.Lines = cmp.Or(hunk.Old, lineAbove(hunk.New)), cmp.Or(hunk.New, lineAbove(hunk.Old)), lines.String()
	return session.EditAction(session.FileEdit{Path: path, Hunks: []session.Hunk{hunk}})
}

// lineAbove returns the number that a hunk has on the side where it has no lines.
func lineAbove(line int) int { return max(line-1, 1) }
