package cline

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

const recordedPath = "testdata/recorded/1798700272341_105wv/1798700272341_105wv.messages.json"

func itemLine(id, message string) string {
	return agenttest.Line(agenttest.Object{"part": agent.PartItem, "name": id, "value": json.RawMessage(message)})
}

func recordedLines(t testing.TB) (lines []string) {
	t.Helper()
	content, err := os.ReadFile(recordedPath)
	agenttest.Must(t, err)
	for _, m := range gjson.GetBytes(content, "messages").Array() {
		lines = append(lines, itemLine(m.Get("id").Str, m.Raw))
	}
	return lines
}

func parseLines(t testing.TB, lines ...string) *session.Batch {
	t.Helper()
	b := agenttest.Parse(t, logIn("testdata/recorded"), recordedPath, "s", lines...)
	agenttest.CheckSound(t, b.Messages)
	return b
}

func TestARecordedSession(t *testing.T) {
	b := parseLines(t, recordedLines(t)...)
	var lines []string
	for _, line := range agenttest.Outline(b.Messages) {
		if line != "reply: I will use a tool." {
			line, _, _ = strings.Cut(strings.ReplaceAll(line, "/home/dev/src/shop/", ""), "\n")
			lines = append(lines, line)
		}
	}
	agenttest.Equal(t, "outline", lines, []string{
		"start", "prompt: Look the VAT rate up [edit]", "thinking: The rate is fixed in cart.ts, so I should read that first.",
		"call read_files: cart.ts", "call search_codebase: vat, total", "result: 1 | export const vat = 0.2;", "result: vat:",
		"call editor: cart.ts", "result: Edited cart.ts",
		"call editor: rates.ts", "result: File created successfully at: rates.ts",
		"call editor: cart.ts", "result: Inserted content at line 1 in cart.ts.",
		"call editor: cart.ts", "failed: Editor operation failed: No replacement performed: text not found in cart.ts.",
		"reply: Done.", "end completed",
		"start", "prompt: Run three commands [list]", "call run_commands: echo one; ls missing; echo three", "failed: $ echo one", "reply: Done.", "end completed",
		"start", "prompt: Wait a while [slow]", "call run_commands: sleep 25", "failed: Command failed: Command was aborted",
		"notice: Interrupted by the user", "end cancelled",
		"start", "prompt: Survey the repo [subagent]", "delegate: Child task: list the folders [list]", "result: Done.", "reply: Done.", "end completed",
		"start", "prompt: What about [file: cart.ts] now?", "reply: Done.", "end completed",
		"start", "prompt: Once more [limit]", "error: Rate limit reached. Please try again in 20s.", "end rate_limited for 20s",
	})
	agenttest.Equal(t, "unknown", b.Unknown, 0)
	agenttest.Equal(t, "the first usage", agenttest.Usages(b.Messages)[0], "claude-sonnet-4-5 {101 11 1000 0} of 1101")

	var made []session.FileEdit
	calls := map[string]*session.Message{}
	for i := range b.Messages {
		switch m := &b.Messages[i]; {
		case m.Kind == session.Call:
			calls[m.CallID] = m
			agenttest.Equal(t, "a subagent's system prompt is shown", strings.Contains(m.Input, "You survey"), false)
		case m.Kind == session.Result && strings.HasPrefix(m.Text, "$ "):
			agenttest.Equal(t, "the result of a list", m.Text, "$ echo one\none\n\n$ ls missing\n[Command exited with code 2]\n\n"+
				"[stderr]\nls: cannot access 'missing': No such file or directory\n\n$ echo three\nthree")
			agenttest.Equal(t, "it does not tell of the last command", m.Action.Unconfirmed, true)
		case m.Kind == session.Result:
			made = append(made, session.EditsMade(calls[m.CallID], m)...)
		}
	}
	const cart, rates = "/home/dev/src/shop/cart.ts", "/home/dev/src/shop/rates.ts"
	agenttest.Equal(t, "edits", made, []session.FileEdit{
		{Path: cart, Hunks: []session.Hunk{{Old: 1, New: 1, Lines: "-export const vat = 0.2;\n+export const vat = rates.DE;\n"}}},
		{Path: rates, Note: session.NoteNew, Hunks: []session.Hunk{{New: 1, Lines: "+export const rates = { DE: 0.19 };\n"}}},
		{Path: cart, Hunks: []session.Hunk{{Old: 1, New: 1, Lines: "+import { rates } from \"./rates\";\n"}}},
	})
}

func TestOtherMessages(t *testing.T) {
	const result = `{"role":"user","content":[{"type":"tool_result",%s}]}`
	for message, want := range map[string][]string{
		`{"role":"user","content":"<user_input mode=\"act\">a <b> c</user_input>"}`:                       {"start", "prompt: a <b> c"},
		`{"role":"user","content":[{"type":"text","text":"See"},{"type":"image","data":"AAAA"}]}`:         {"start", "prompt: See\n[image]"},
		`{"role":"user","content":"<user_command slash=\"team\">split it</user_command>"}`:                {"start", "prompt: /team split it"},
		`{"role":"user","content":"Go on","metadata":{"kind":"completion_reminder"}}`:                     {"notice: Go on"},
		`{"role":"system","content":"You are a quokka"}`:                                                  {},
		`{"role":"assistant","content":"Bad key","metadata":{"displayRole":"error"}}`:                     {"error: Bad key", "end error"},
		`{"role":"assistant","content":[{"type":"redacted_thinking","data":"AAAA"}]}`:                     {"end completed"},
		fmt.Sprintf(result, `"name":"run_commands","content":"{\"error\":\"Rejected\"}","is_error":true`): {"failed: Rejected"},
		fmt.Sprintf(result, `"name":"mcp","content":"{\"success\":false,\"result\":1}"`):                  {`result: {"success":false,"result":1}`},
		fmt.Sprintf(result, `"name":"mcp","content":[{"type":"text","text":"a"},{"type":"image"}]`):       {"result: a\n\n[image]"},
		fmt.Sprintf(result, `"name":"submit_and_exit","content":"Submitted"`):                             {"result: Submitted", "end completed"},

		fmt.Sprintf(result, `"name":"run_commands","content":[{"result":"Command was aborted","success":true}]`): {"result: Command was aborted"},
	} {
		b := parseLines(t, itemLine("a", `{"role":"user","content":"Hello"}`), itemLine("b", message))
		agenttest.Equal(t, message, agenttest.Outline(b.Messages)[2:], want)
	}
}

func TestAnAskShowsAllOfACall(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"run_commands", `{"commands":["make","rm -r out"]}`, "make\nrm -r out"},
		{"run_commands", `{"commands":"make"}`, "make"},
		{"run_commands", `{"commands":[{"command":"rm","args":["a b"]},{"command":"ls","cwd":"/"}]}`, "rm 'a b'\n" + `{"command":"ls","cwd":"/"}`},
		{"run_commands", `{"command":"rm","args":["x"]}`, "Args: [\"x\"]\n\nrm"},
		{"editor", `{"path":"a","old_text":"x\ny","new_text":"x\nz"}`, "--- a\n+++ a\n@@\n x\n-y\n+z\n"},
		{"editor", `{"path":"a","new_text":"x","insert_line":3}`, "--- a\n+++ a\n@@ -2,0 +3,1 @@\n+x\n"},
		{"apply_patch", `{"input":"*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}`, "--- a\n+++ a\n@@ new @@\n@@\n+x\n"},
	} {
		agenttest.Equal(t, c.input, agent.Detail(callOf("c", c.tool, c.input).Action, c.input), c.want)
	}
	question := callOf("c", "ask_question", `{"question":"Which?","options":["A","B"]}`)
	agenttest.Equal(t, "a question", agenttest.Outline([]session.Message{question}), []string{"ask: Which? [A B]"})
}

func TestAppliedEdit(t *testing.T) {
	hunks := func(diff string) []session.Hunk {
		if a := appliedEdit("Edited a\n```diff\n" + diff + "```"); a != nil {
			return a.Edits[0].Hunks
		}
		return nil
	}
	agenttest.Equal(t, "added", hunks("+5: a: b\n+6: \n"), []session.Hunk{{Old: 4, New: 5, Lines: "+a: b\n+\n"}})
	agenttest.Equal(t, "removed", hunks("-5: a\n"), []session.Hunk{{Old: 5, New: 4, Lines: "-a\n"}})
	agenttest.Equal(t, "cut short", hunks("-5: a\n... diff truncated (1 more removed, 0 more added lines) ...\n"), nil)
}

func TestTheVariablesMoveItsSessions(t *testing.T) {
	for variable, want := range map[string]string{"CLINE_DIR": "data/sessions", "CLINE_DATA_DIR": "sessions", "CLINE_SESSION_DATA_DIR": ""} {
		home := agenttest.NewHome(t)
		env := home.Env()
		env.Getenv = func(name string) string { return map[string]string{variable: home.Path("moved")}[name] }
		agenttest.Equal(t, variable, New(env).Logs[0].Root, home.Path("moved/"+want))
	}
}

func FuzzParse(f *testing.F) {
	lines := recordedLines(f)
	for i := 1; i < len(lines); i++ {
		f.Add(lines[i-1] + lines[i])
	}
	f.Add(`{"part":"sidecar","name":"compaction","value":{"ts":-1}}`)
	f.Fuzz(func(t *testing.T, journal string) { parseLines(t, journal) })
}
