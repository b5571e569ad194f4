package codex_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex"
	"whowaits/internal/session"
)

type object = agenttest.Object

// rollout makes lines, and parses them.
type rollout struct {
	agenttest.Codex
	t testing.TB
}

func newRollout(t testing.TB) *rollout {
	t.Helper()
	return &rollout{agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}, t}
}

func typed(kind string, fields object) object {
	all := object{"type": kind}
	maps.Copy(all, fields)
	return all
}

func (x *rollout) event(kind string, fields object) string {
	return x.Record("event_msg", typed(kind, fields))
}

func (x *rollout) item(kind string, fields object) string {
	return x.event("item_completed", object{"item": typed(kind, fields)})
}

func (x *rollout) response(kind string, fields object) string {
	return x.Record("response_item", typed(kind, fields))
}

func (x *rollout) message(role, text string) string {
	return x.response("message", object{"role": role, "content": []object{{"text": text}}})
}

func (x *rollout) typed(text string) string { return x.event("user_message", object{"message": text}) }

func (x *rollout) output(id string, output any) string {
	return x.response("function_call_output", object{"call_id": id, "output": output})
}

// parse reads lines with the parser's state stored after each, which must give what one go does.
func (x *rollout) parse(lines ...string) *session.Batch {
	x.t.Helper()
	log := codex.New(agent.Env{Getenv: func(string) string { return "" }}).Logs[0]
	var whole session.Batch
	parser := log.NewParser(x.File(), x.ID)
	for line := range strings.Lines(strings.Join(lines, "")) {
		if agent.ValidObject(line) {
			parser.Parse(line, &whole)
		}
	}
	agenttest.Equal(x.t, "read in pieces", agenttest.Parse(x.t, log, x.File(), x.ID, lines...), &whole)
	return &whole
}

func recording(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(agenttest.Captures(), "codex-code-mode", "rollout-"+name+".jsonl"))
	agenttest.Must(t, err)
	return string(text)
}

func recorded(t *testing.T, name string) *session.Batch {
	t.Helper()
	b := newRollout(t).parse(recording(t, name))
	agenttest.Equal(t, "unknown records", b.Unknown, 0)
	checkPaired(t, b)
	return b
}

// checkPaired fails unless each call has an id of its own and a result, and each result a call.
func checkPaired(t *testing.T, b *session.Batch) {
	t.Helper()
	var calls, results []string
	for _, m := range b.Messages {
		if m.Kind == session.Call {
			calls = append(calls, m.CallID)
		} else if m.Kind == session.Result && !slices.Contains(results, m.CallID) {
			results = append(results, m.CallID)
		}
	}
	slices.Sort(calls)
	slices.Sort(results)
	agenttest.Equal(t, "the ids of the results", results, calls)
}

// turnOf outlines what follows a prompt, up to the next turn.
func turnOf(b *session.Batch, prompt string) []string {
	lines := append(agenttest.Outline(b.Messages), "start")
	lines = lines[slices.Index(lines, "prompt: "+prompt)+1:]
	return lines[:slices.Index(lines, "start")]
}

func TestRecordedTurns(t *testing.T) {
	const ask = "ask: Which database should the quokka service use? [Postgres SQLite]"
	plans, mishaps, child := recorded(t, "async-plan"), recorded(t, "mishaps"), recorded(t, "subagent")
	agenttest.Equal(t, "a plan", turnOf(plans, "[t:plan] plan it"), []string{"reply: # Wombat plan\n1. Round at the end\n", "end completed"})
	agenttest.Equal(t, "a question that outlasts the turn", turnOf(plans, "[t:async] set up storage"), []string{
		ask, "call sleep", "result: Wall time: 20.0144 seconds\nSleep completed.", "reply: All done.", "result: Not answered", "end completed",
	})
	agenttest.Equal(t, "one that is answered", turnOf(mishaps, "[t:async] d"), []string{
		ask, "call sleep", "result: Wall time: 2.9123 seconds\nSleep interrupted by new input.",
		"result: Postgres", "prompt: Postgres", "reply: All done.", "end completed",
	})
	agenttest.Equal(t, "one that a prompt ends", turnOf(mishaps, "[t:async] e")[3:5], []string{"result: Not answered", "prompt: plain steer"})
	agenttest.Equal(t, "prompts, with no /review and no shell command", agenttest.Tally(mishaps.Messages).Prompts, 11)

	agenttest.Equal(t, "a subagent", agenttest.Outline(child.Messages), []string{
		"start", "brief: [t:child] Survey the numbat folder", "call exec_command: echo child", "result: child\n", "reply: All done.", "end completed",
	})
	d := child.Details
	agenttest.Equal(t, "its family", []any{d.ParentID, d.DeclaredFork, d.Helper}, []any{"01a2c215-296c-7c92-97ea-523bb581f4d3", "", false})
	i := slices.IndexFunc(plans.Messages, func(m session.Message) bool { return m.Link != nil })
	agenttest.Equal(t, "the link to it", plans.Messages[i].Link.SessionID, "01a2c216-e08d-76b2-9ef5-f943cb294293")
}

func TestWhatIsSaid(t *testing.T) {
	x := newRollout(t)
	const editor = "# Context from my IDE setup:\n\n## Active file: a.go\n\n## My request for Codex:\n"
	sealed := []object{{"text": "Message Type: NEW_TASK\nPayload:\n"}, {"encrypted_content": "gAAAAAB"}}
	for name, test := range map[string]struct{ lines, want []string }{
		"after an editor's context": {
			[]string{x.message("user", editor+"Fix it\n"), x.typed(editor + "Fix it\n"), x.typed(editor), x.typed("Why ## My request for Codex: ?")},
			[]string{"prompt: Fix it", "prompt: " + editor, "prompt: Why ## My request for Codex: ?"},
		},
		"context": {
			[]string{
				x.event("user_message", object{"message": "Use tabs", "kind": "user_instructions"}),
				x.typed("<environment_context>\n</environment_context>"), x.typed("<skills> are what?"),
			},
			[]string{"prompt: <skills> are what?"},
		},
		"only a picture": {[]string{x.event("user_message", object{"message": "", "local_images": []string{"a.png"}})}, []string{"prompt: [image]"}},
		"with no events": {
			[]string{x.message("user", "# AGENTS.md instructions for /src"), x.message("user", "Hello"), x.message("assistant", "Hi")},
			[]string{"prompt: Hello", "reply: Hi"},
		},
		"a review": {
			[]string{
				x.event("entered_review_mode", object{"user_facing_hint": "current changes"}), x.typed("Review this"), x.typed("Review this"),
				x.event("exited_review_mode", nil), x.message("assistant", "Fine"), x.event("agent_message", object{"message": "Fine"}), x.typed("Thanks"),
			},
			[]string{"notice: /review current changes", "brief: Review this", "reply: Fine", "prompt: Thanks"},
		},
		"the desktop app's directives": {
			[]string{x.event("agent_message", object{"message": "Done.\n::code-comment{title=\"A \\\"leak\\\"\" body=\"Close it\" file=\"a.go\" start=3}\n::git-push{cwd=\"/src\"}"})},
			[]string{"reply: Done.\n**A \"leak\"** Close it (`a.go:3`)"},
		},
		"an encrypted brief": {
			[]string{x.Meta(object{"parent_thread_id": "p"}), x.response("agent_message", object{"author": "/root", "recipient": "/root/a", "content": sealed})},
			[]string{"brief: Task /root/a [encrypted]"},
		},
		"an encrypted task": {
			[]string{x.response("function_call", object{"name": "spawn_agent", "arguments": `{"message":"gAAAAAB","task_name":"survey"}`})},
			[]string{"delegate: survey"},
		},
		"an error of its own": {
			[]string{
				x.Start("a"), x.event("error", object{"message": "Try again in 2 hours.", "codex_error_info": "usage_limit_exceeded"}), x.event("task_complete", nil),
				x.Start("b"), x.event("error", object{"message": "Lost"}), x.Finish("Back"),
			},
			[]string{
				"start", "prompt: a", "error: Try again in 2 hours.", "end rate_limited for 1h59m59s",
				"start", "prompt: b", "error: Lost", "reply: Back", "end completed",
			},
		},
	} {
		agenttest.Equal(t, name, agenttest.Outline(x.parse(test.lines...).Messages), test.want)
	}
}

func TestHowACallFails(t *testing.T) {
	x := newRollout(t)
	called := func(id, tool string) string {
		return x.response("function_call", object{"name": tool, "call_id": id, "arguments": "{}"})
	}
	errorsIn := func(lines ...string) int {
		return agenttest.Tally(x.parse(called("c", "shell"), strings.Join(lines, "")).Messages).Errors
	}
	for want, outputs := range [][]any{{
		"Plan updated", "errors.go\nmain.go", "3 tests failed to impress", `{"output":"error: none","metadata":{"exit_code":0}}`,
		"Exit code: 0\nOutput:\nExit code: 1", "Wall time: 1 seconds\nOutput:\naborted by user",
		"Command: sh -c 'cat <<E\nExit code: 1\nE'\nChunk ID: a\nProcess exited with code 0\nOutput:\n",
	}, {
		"aborted", "err: tool call failed", "execution error: Io(NotADirectory)", "exec command rejected by user", "unsupported custom tool call: x",
		"exec_command failed for `ls`: Denied", "collab spawn failed: limit", "unable to locate image at `a`", "agent with id 7 not found",
		"request_user_input is unavailable in Default mode", "request_user_input was cancelled before receiving a response",
		"This action was rejected due to unacceptable risk.", "approval policy is Never; reject command", "user cancelled MCP tool call",
		"update_plan is a TODO/checklist tool and is not allowed in Plan mode", "`rm -rf x` rejected: blocked by policy",
		"collab manager unavailable", "Reasoning effort `max` is not supported for model `a`", "image path `a b` is not a file",
		"Wall time: 9 seconds\naborted by user", `{"content":[],"isError":true}`, object{"content": "no", "success": false},
	}} {
		for _, output := range outputs {
			agenttest.Equal(t, agenttest.Line(object{"output": output}), errorsIn(x.output("c", output)), want)
		}
	}
	ended := func(kind string, fields object) string { fields["call_id"] = "c"; return x.event(kind, fields) }
	agenttest.Equal(t, "a status over words", errorsIn(ended("mcp_tool_call_end", object{"result": object{"Ok": object{}}}), x.output("c", "Error rates: 0")), 0)
	agenttest.Equal(t, "a server's", errorsIn(ended("mcp_tool_call_end", object{"result": object{"Ok": object{"isError": true}}}), x.output("c", "?")), 1)
	agenttest.Equal(t, "a patch's", errorsIn(ended("patch_apply_end", object{"success": false}), x.output("c", "?")), 1)
	agenttest.Equal(t, "a late one that a poll repeats", errorsIn(
		x.output("c", "Chunk ID: a\nProcess running with session ID 8\nOutput:\n"), called("p", "write_stdin"),
		ended("exec_command_end", object{"exit_code": 1}), x.output("p", "Chunk ID: b\nProcess exited with code 1\nOutput:\n")), 1)
}

func TestAReplayEndsAtTheFirstTurnThatIsYoungerThanTheFork(t *testing.T) {
	x := newRollout(t)
	x.ID = "01a2c216-e08d-76b2-9ef5-f943cb294293"
	turn := func(id, prompt string) string {
		return x.event("task_started", object{"turn_id": id}) + x.typed(prompt)
	}
	b := x.parse(x.Meta(object{"forked_from_id": "parent"}), x.Meta(object{"id": "parent"}),
		turn("01a2c216-e08c-7fff-8000-000000000000", "copied"), x.event("thread_name_updated", object{"thread_id": "parent", "thread_name": "Theirs"}),
		turn("01a2c216-e08d-7000-8000-000000000000", "own"))
	var origins []string
	for _, m := range b.Messages {
		origins = append(origins, m.Origin)
	}
	agenttest.Equal(t, "origins and title", append(origins, b.Details.Title), []string{"parent", "parent", "", "", ""})
}

func TestAHelperIsToldFromASubagent(t *testing.T) {
	x := newRollout(t)
	for helper, sources := range map[bool][]any{
		true:  {object{"subagent": "review"}, object{"subagent": object{"other": "guardian"}}, object{"internal": "memory_consolidation"}},
		false: {"cli", object{"custom": "app"}, object{"subagent": object{"thread_spawn": object{"parent_thread_id": "p"}}}},
	} {
		for _, source := range sources {
			meta := x.Meta(object{"source": source})
			agenttest.Equal(t, meta, x.parse(meta).Details.Helper, helper)
		}
	}
}

func TestOnlyNewKindsAreUnknown(t *testing.T) {
	x := newRollout(t)
	agenttest.Equal(t, "bookkeeping", x.parse(x.Record("world_state", object{}), x.event("agent_reasoning", nil), x.item("Reasoning", nil),
		x.response("ghost_snapshot", nil), agenttest.Line(object{"record_type": "state"})).Unknown, 0)
	agenttest.Equal(t, "new kinds", x.parse(x.Record("new", object{}), x.event("new", nil), x.item("New", nil),
		x.response("new", nil), agenttest.Line(object{"type": "new"}), agenttest.Line(object{"new": 1})).Unknown, 6)
}

func FuzzRollout(f *testing.F) {
	x := newRollout(f)
	f.Add(x.Meta(object{"history_mode": "paginated"}) + x.script(inTurn+"; await "+patchP) + x.ran("a") + x.printed("failed", "no"))
	f.Add(x.message("user", "Hello") + x.script(computed) + x.printed("running with cell ID 1", "{}") + x.printed("completed", "[]"))
	f.Add(x.response("function_call", object{"name": "request_user_input_async", "arguments": `{"questions":[{"title":"?"}]}`}) + x.typed("a"))
	f.Fuzz(func(t *testing.T, text string) {
		messages := newRollout(t).parse(text).Messages
		// A rollout of an older version ends turns that it has not begun.
		agenttest.CheckSound(t, slices.DeleteFunc(messages, func(m session.Message) bool { return m.Kind == session.TurnEnd }))
	})
}
