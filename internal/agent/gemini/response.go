package gemini

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// binaryReceived is a thought that Gemini CLI makes up, before it sends a sound or a video that was read.
const binaryReceived = "Binary content received. Proceeding with analysis."

// response adds what a model's response has gained since it was last written.
func (p *parser) response(r *record, b *session.Batch, had *taken) {
	b.Details.Merge(session.Details{Model: r.model})
	if said, thought := agent.Speech(r.content); !had.Said && thought != binaryReceived {
		for _, m := range []session.Message{
			{Kind: session.Thinking, Text: cmp.Or(thoughts(r.thoughts), thought)}, {Kind: session.Reply, Text: said},
		} {
			if !agent.Blank(m.Text) {
				had.Said = true
				p.add(r, b, m)
			}
		}
	}
	total := had.Tokens.Max(readUsage(r.tokens))
	if more := total.Minus(had.Tokens); more != (session.Tokens{}) {
		had.Tokens = total
		p.add(r, b, session.Message{Kind: session.Usage, Tokens: &more, Model: r.model, RequestSize: total.Sent()})
	}
	if r.toolCalls.IsArray() {
		calls := r.toolCalls.Array()
		for ; had.Calls < len(calls); had.Calls++ {
			p.call(r, b, calls[had.Calls])
		}
	}
}

func thoughts(list gjson.Result) string {
	var all []string
	for _, thought := range list.ForEach {
		all = append(all, strings.TrimSpace(thought.Get("subject").Str+"\n"+thought.Get("description").Str))
	}
	return strings.Join(all, "\n\n")
}

// readUsage takes the cached tokens out of the input, and adds those that the API
// counts apart: built-in tools' prompts and thoughts.
func readUsage(tokens gjson.Result) session.Tokens {
	count := func(name string) int64 { return agent.Count(tokens.Get(name)) }
	return session.Tokens{
		Input:     max(count("input")-count("cached"), 0) + count("tool"),
		Output:    count("output") + count("thoughts"),
		CacheRead: count("cached"),
	}
}

// call adds a tool call and its result, which are written together.
func (p *parser) call(r *record, b *session.Batch, entry gjson.Result) {
	var tool, status, subagent string
	var input, display, parts gjson.Result
	result := session.Message{Kind: session.Result}
	agent.Pick(entry, "id", &result.CallID, "name", &tool, "args", &input, "status", &status, "timestamp", &result.At,
		"agentId", &subagent, "resultDisplay", &display, "result", &parts)
	result.Text = output(parts, result.CallID)
	m := callOf(result.CallID, tool, input.Raw)
	if subagent != "" { // each subagent may be a tool of its own
		m = agent.Tools{tool: session.ActionSubagent}.Call(result.CallID, tool, input.Raw)
	}
	result.Failed = status == "error" || status == "cancelled" || tool == "run_shell_command" && (agent.CommandFailed(result.Text) || wasStopped(result.Text))
	if !result.Failed {
		result.Action = agent.Displayed(display)
	}
	p.add(r, b, m)
	p.add(r, b, result)
	if tool == "complete_task" && p.parentID != "" && !result.Failed {
		p.endTurn(r, b, session.Completed, 0)
	}
}

// output returns a call's own response. The list may hold those of its whole batch.
func output(parts gjson.Result, callID string) string {
	text, _ := agent.Speech(parts)
	for _, function := range parts.Get("#.functionResponse").ForEach {
		if id := function.Get("id").Str; id == callID || id == "" || callID == "" {
			text = agent.Response(function)
			break
		}
	}
	if inner, wrapped := strings.CutPrefix(text, "<untrusted_context>\n"); wrapped {
		return strings.TrimSuffix(inner, "\n</untrusted_context>")
	}
	return text
}

// wasStopped reports whether a command was cut short, after which it has no exit code.
func wasStopped(output string) bool {
	return agent.HasPrefix(output, "Command was automatically cancelled", "Command was cancelled by user")
}
