package codex_test

import (
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestRecordedScripts(t *testing.T) {
	b := recorded(t, "code-mode")
	agenttest.Equal(t, "the turn", agenttest.Outline(b.Messages), []string{
		"start", "prompt: [t:code] fix the rounding", "call web_search: zebrafish vat rounding", "result: ",
		"call exec_command: ls /nonexistent-dir", "failed: ls: cannot access '/nonexistent-dir': No such file or directory\n",
		"call exec_command: echo one", "call exec_command: false", "result: one\n", "failed: Exit code: 1",
		"call apply_patch: a.txt", "result: Success. Updated the following files:\nA a.txt\n",
		`call exec: throw new Error("boom")`, "failed: Script error:\nError: boom\n    at exec_main.mjs:1:7",
		"reply: All done.", "end completed",
	})
	actions := map[string]*session.Action{}
	for _, m := range b.Messages {
		actions[string(m.Kind)+" "+m.CallID] = m.Action
	}
	agenttest.Equal(t, "a command", actions["call call_2_0.2"],
		&session.Action{Kind: session.ActionCommand, Tool: "Bash", Summary: "false", Command: "false", Fields: []string{"cmd"}})
	agenttest.Equal(t, "a patch as it was made", actions["result call_3_0"].Edits,
		[]session.FileEdit{{Path: "/home/dev/src/shop/a.txt", Note: "new", Hunks: []session.Hunk{{New: 1, Lines: "+hello\n"}}}})

	mishaps := recorded(t, "mishaps")
	late := slices.IndexFunc(mishaps.Messages, func(m session.Message) bool { return m.Failed && m.Text == "late\n" })
	agenttest.Equal(t, "the call of a late failure", mishaps.Messages[late].CallID, "call_5_0")
	agenttest.Equal(t, "what leaves no ending, or a late one", turnOf(mishaps, "[t:mix] go"), []string{
		"call mcp__probe__ping", "result: pong",
		"call view_image: /nope.png", "failed: Script error:\nunable to locate image at `/nope.png`: No such file or directory (os error 2)",
		"call apply_patch: zz.txt",
		"failed: Script error:\napply_patch verification failed: Failed to read file to update /home/dev/src/shop/zz.txt: No such file or directory (os error 2)",
		"call exec_command: sleep 2; echo late; exit 3", "result: ", "call write_stdin", "failed: late\n", "result: late\n",
		"call exec_command: sleep 2; echo slow", "result: slow\n",
		"call exec_command: echo 1", "result: 1\n", "call exec_command: echo 2", "result: 2\n",
		"notice: The script failed: Error: after\n    at exec_main.mjs:1:81",
		"call exec_command: seq -f row%gend 20000", "result: [shortened]",
		"call exec_command: touch ro.txt", "failed: touch: cannot touch 'ro.txt': Read-only file system\n",
		"reply: All done.", "end completed",
	})
	agenttest.Equal(t, "Esc at the ask", turnOf(recorded(t, "async-plan"), "[t:cmd] touch"), []string{
		"call exec_command: touch c.txt", "failed: aborted by user after 5.1s", "notice: Interrupted by the user", "end cancelled",
	})
}

func (x *rollout) script(source string) string {
	return x.response("custom_tool_call", object{"name": "exec", "call_id": "s", "input": source})
}

func (x *rollout) printed(state string, texts ...string) string {
	blocks := []object{{"text": "Script " + state + "\nWall time 0.1 seconds\nOutput:\n"}}
	for _, text := range texts {
		blocks = append(blocks, object{"text": text})
	}
	return x.response("custom_tool_call_output", object{"call_id": "s", "output": blocks})
}

func (x *rollout) ran(command string) string {
	return x.item("CommandExecution", object{
		"id": "exec-" + command, "command": []string{"/bin/sh", "-lc", command}, "status": "completed", "aggregated_output": "did " + command,
	})
}

const (
	runA, runB = `tools.exec_command({cmd: "a"})`, `tools.exec_command({cmd: "b"})`
	inTurn     = "await " + runA + "; await " + runB
	together   = "await Promise.all([" + runA + ", " + runB + "])"
	computed   = "await Promise.all(load('all').map(cmd => tools.exec_command({cmd})))"
	patchP     = `tools.apply_patch("*** Begin Patch\n*** Delete File: p\n*** End Patch")`
)

func TestScripts(t *testing.T) {
	x := newRollout(t)
	newer, older := x.Meta(object{"history_mode": "paginated"}), x.Meta(nil)
	mcp := func(n int, result object) string {
		return x.event("mcp_tool_call_end", object{
			"call_id": "exec-1", "result": result, "invocation": object{"server": "s", "tool": "x.get", "arguments": object{"n": n}},
		})
	}
	for name, test := range map[string]struct{ lines, want []string }{
		"one after another": {
			[]string{newer, x.script(inTurn), x.ran("a"), x.ran("b"), x.printed("completed")},
			[]string{"call exec_command: a", "result: did a", "call exec_command: b", "result: did b"},
		},
		"refused at the first": {
			[]string{newer, x.script(inTurn), x.printed("failed", "no")},
			[]string{"call exec_command: a", "failed: no"},
		},
		"a refusal that is caught": {
			[]string{newer, x.script(together), x.ran("b"), x.printed("completed", "exec_command failed: Rejected")},
			[]string{"call exec_command: a", "call exec_command: b", "result: did b", "failed: exec_command failed: Rejected"},
		},
		"a branch that is not taken": {
			[]string{newer, x.script("if (x) await " + runA + "; else await " + runB), x.ran("b"), x.printed("completed")},
			[]string{"call exec_command: b", "result: did b"},
		},
		"computed, and refused": {
			[]string{newer, x.script(computed), x.response("custom_tool_call_output", object{"call_id": "s", "output": "aborted by user after 1s"})},
			[]string{"call exec: " + computed, "failed: aborted by user after 1s"},
		},
		"a command that survives Esc": {
			[]string{
				newer, x.script(inTurn), x.response("custom_tool_call_output", object{"call_id": "s", "output": "aborted by user after 1s"}),
				x.item("CommandExecution", object{"id": "exec-1", "command": []string{"a"}, "exit_code": 1}),
			},
			[]string{"call exec_command: a", "failed: aborted by user after 1s", "result: Exit code: 1"},
		},
		"no call": {[]string{newer, x.script("text(ALL_TOOLS)"), x.printed("completed", "[]")}, []string{}},
		"more images than are written": {
			[]string{
				newer, x.script("for (const path of load('all')) image(await tools.view_image({path}))"),
				x.item("ImageView", object{"id": "exec-1", "path": "a.png"}), x.item("ImageView", object{"id": "exec-2", "path": "b.png"}),
				x.printed("completed", "seen"),
			},
			[]string{"call view_image", "call view_image: b.png", "result: ", "result: seen"},
		},
		"a server's results in another order": {
			[]string{
				older, x.script("await Promise.all([tools.mcp__s__x_get({n: 1}), tools.mcp__s__x_get({n: 2})])"),
				mcp(2, object{"Err": "gone"}), mcp(1, object{"Ok": object{"content": []object{{"text": "one"}}}}), x.printed("completed"),
			},
			[]string{"call mcp__s__x_get", "call mcp__s__x_get", "failed: gone", "result: one"},
		},
		"older, with results": {
			[]string{older, x.script(inTurn), x.printed("completed",
				`{"wall_time_seconds":0,"exit_code":2,"output":"bad"}`, `{"wall_time_seconds":0,"exit_code":0,"output":"good"}`)},
			[]string{"call exec_command: a", "call exec_command: b", "failed: bad", "result: good"},
		},
		"older, with words": {
			[]string{older, x.script(together), x.printed("completed", "both")},
			[]string{"call exec_command: a", "call exec_command: b", "result: The script's output is with its last call.", "result: both"},
		},
		"older, computed": {
			[]string{older, x.script(computed), x.printed("completed", "all")},
			[]string{"call exec: " + computed, "result: all"},
		},
		"older, failing at its patch": {
			[]string{older, x.script("await " + runA + "; await " + patchP + "; await " + runB), x.printed("failed", "Script error:\napply_patch verification failed")},
			[]string{
				"call exec_command: a", "call apply_patch: p",
				"result: The script failed, and gave no output for this call.", "failed: Script error:\napply_patch verification failed",
			},
		},
		"older, waited for": {
			[]string{
				older, x.script("await " + runA), x.printed("running with cell ID 7", "so "),
				x.response("custom_tool_call_output", object{"call_id": "s", "name": "exec", "output": "very "}),
				x.response("function_call", object{"name": "wait", "call_id": "w", "arguments": `{"cell_id":"7"}`}),
				x.output("w", "Script completed\nWall time 1 seconds\nOutput:\nslow"),
			},
			[]string{"call exec_command: a", "result: so very slow"},
		},
	} {
		b := x.parse(test.lines...)
		agenttest.Equal(t, name, agenttest.Outline(b.Messages), test.want)
		checkPaired(t, b)
	}
}

// Live status takes what a session does, or asks, from these.
func TestTheCallsThatAScriptHasOpen(t *testing.T) {
	x := newRollout(t)
	start := x.Meta(object{"history_mode": "paginated"}) + x.Start("go")
	for _, test := range []struct {
		lines, want string
		resumed     bool
	}{
		{x.script(inTurn), "exec_command: a", false},
		{x.script(inTurn) + x.ran("a"), "exec_command: b", true},
		{x.script(together), "exec_command: a, exec_command: b", false},
		{x.script(together) + x.ran("b") + x.printed("running with cell ID 1"), "exec_command: a", true},
		{x.script(computed) + x.ran("a"), "", false}, // its neighbour may still wait
	} {
		var turn session.Turn
		for _, m := range x.parse(start, test.lines).Messages {
			turn.Follow(&m)
		}
		var open []string
		for _, c := range turn.Open {
			open = append(open, c.Summary)
		}
		agenttest.Equal(t, test.lines, []any{strings.Join(open, ", "), turn.Resumed != 0}, []any{test.want, test.resumed})
	}
}
