package qwen

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// chat makes the lines of a session, all dated alike.
type chat struct{ count int }

func (c *chat) line(kind string, fields agenttest.Object, parts ...agenttest.Object) string {
	c.count++
	all := agenttest.Object{"type": kind, "uuid": fmt.Sprint(c.count), "timestamp": "2026-03-01T12:00:00Z", "message": agenttest.Object{"parts": parts}}
	maps.Copy(all, fields)
	return agenttest.Line(all)
}

func (c *chat) user(text string) string { return c.line("user", nil, agenttest.Object{"text": text}) }

func (c *chat) event(name string, fields agenttest.Object) string {
	event := agenttest.Object{"event.name": "qwen-code." + name, "prompt_id": "q########0"}
	maps.Copy(event, fields)
	return c.line("system", agenttest.Object{"subtype": "ui_telemetry", "systemPayload": agenttest.Object{"uiEvent": event}})
}

func (c *chat) failures(n, status int, text string) string {
	return strings.Repeat(c.event("api_error", agenttest.Object{"status_code": status, "error_message": text}), n)
}

func (c *chat) reply(parts ...agenttest.Object) string {
	return c.event("api_response", nil) + c.line("assistant", nil, parts...)
}

func (c *chat) result(id, status, text string) string {
	return c.line("tool_result", agenttest.Object{"toolCallResult": agenttest.Object{"status": status}},
		agenttest.Object{"functionResponse": agenttest.Object{"id": id, "response": agenttest.Object{"output": text}}})
}

func parseLines(t testing.TB, lines ...string) *session.Batch {
	t.Helper()
	return agenttest.Parse(t, agent.Log{NewParser: newParser}, "q.jsonl", "q", lines...)
}

func recordedChat(t testing.TB, id string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(agenttest.Captures(), "qwen/.qwen/projects/*/chats/"+id+"*.jsonl"))
	agenttest.Must(t, err)
	content, err := os.ReadFile(files[0])
	agenttest.Must(t, err)
	return string(content)
}

// turns returns the lines of the outline that say something about status.
func turns(b *session.Batch) string {
	return strings.Join(slices.DeleteFunc(agenttest.Outline(b.Messages), func(line string) bool {
		return !agent.HasPrefix(line, "start", "end", "ask", "delegate")
	}), ", ")
}

func TestRecordedTurns(t *testing.T) {
	for id, want := range map[string]string{
		"05dd2af3": "start, end completed, start, end completed, start, ask: Which database should we use? [Postgres SQLite], end completed",
		"5f88d844": "start, end cancelled, start, end completed",
		"d796edf5": "start, end cancelled, start, end cancelled, start, end cancelled",
		"a7800a53": "start, end error, start, end completed",
		"7d49623f": "start, end completed, start, delegate: Survey the repo, end completed, start, end completed",
		"c33a2428": "start, end completed, start, end completed, start, end cancelled, start, end error, start, end completed",
	} {
		agenttest.Equal(t, id, turns(parseLines(t, recordedChat(t, id))), want)
	}
}

func TestATurnEndsOnlyWhereQwenStops(t *testing.T) {
	c, done := &chat{}, agenttest.Object{"text": "Done."}
	two := c.reply(agenttest.Object{"functionCall": agenttest.Object{"id": "a"}}, agenttest.Object{"functionCall": agenttest.Object{"id": "b"}})
	for name, test := range map[string]struct{ lines, want string }{
		"retrying":           {c.failures(6, 500, "down"), ""},
		"out of attempts":    {c.failures(7, 500, "down"), ", end error"},
		"throttled":          {c.failures(76, 429, "slow down"), ""},
		"throttled for good": {c.failures(77, 429, "slow down"), ", end rate_limited"},
		"quota":              {c.failures(1, 429, "Quota exhausted. It will reset at 03-01 13:00:00 UTC."), ", end rate_limited for 1h0m0s"},
		"a retry succeeds":   {c.failures(3, 429, "slow down") + c.reply(done), ", end completed"},
		"a broken stream":    {c.failures(1, 400, "bad") + c.line("assistant", nil, done), ", end error"},
		"a subagent fails":   {c.event("api_error", agenttest.Object{"status_code": 400, "prompt_id": "q#helper#0"}), ""},
		"only thought":       {c.reply(agenttest.Object{"text": "Hm.", "thought": true}), ""},
		"a hook goes on":     {c.reply(done) + two, ", end completed, start"},
		"one of two refused": {two + c.result("a", "cancelled", "no") + c.result("b", "success", "ok"), ""},
		"both refused":       {two + c.result("a", "cancelled", "no") + c.result("b", "cancelled", "no"), ", end cancelled"},
		"one interrupted":    {two + c.result("a", "success", "ok") + c.result("b", "cancelled", "User intentionally cancelled."), ", end cancelled"},
		"its server says so": {c.line("system", agenttest.Object{"subtype": "turn_result", "systemPayload": agenttest.Object{"state": "error"}}), ", end error"},
	} {
		agenttest.Equal(t, name, turns(parseLines(t, c.user("go"), test.lines)), "start"+test.want)
	}
}

func TestWhatWasInjectedIsNoPrompt(t *testing.T) {
	c := &chat{}
	command := c.line("system", agenttest.Object{"subtype": "slash_command", "systemPayload": agenttest.Object{"phase": "invocation", "rawCommand": "/model"}})
	b := parseLines(t, command,
		c.user("<system-reminder>x</system-reminder>go<qwen:user-prompt-submit-context>y</qwen:user-prompt-submit-context>"),
		c.line("user", agenttest.Object{"subtype": "mid_turn_user_message", "systemPayload": agenttest.Object{"displayText": "faster"}}),
		c.line("user", agenttest.Object{"provenance": "goal_runtime"}, agenttest.Object{"text": "keep going"}), command, c.line("novelty", nil))
	agenttest.Equal(t, "messages", agenttest.Outline(b.Messages), []string{"start", "prompt: go", "prompt: faster", "notice: keep going", "notice: /model"})
	agenttest.Equal(t, "unknown records", b.Unknown, 1)
}

func TestThoughtsCountOnceAsOutput(t *testing.T) {
	for total, want := range map[int]int64{130: 30, 150: 50, 0: 30} {
		b := parseLines(t, (&chat{}).line("assistant", agenttest.Object{"usageMetadata": agenttest.Object{
			"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 30, "thoughtsTokenCount": 20, "totalTokenCount": total,
		}}))
		agenttest.Equal(t, fmt.Sprint("total ", total), agenttest.Tally(b.Messages).Tokens, session.Tokens{Input: 40, CacheRead: 60, Output: want})
	}
}

func TestWhereTranscriptsAre(t *testing.T) {
	home := t.TempDir()
	for want, variables := range map[string]map[string]string{
		".qwen": nil,
		"a":     {"QWEN_HOME": filepath.Join(home, "a")},
		"b":     {"QWEN_HOME": "~/a", "QWEN_RUNTIME_DIR": filepath.Join(home, "b")},
		"c":     {"QWEN_RUNTIME_DIR": "~/c"},
	} {
		log := New(agent.Env{Home: home, Getenv: func(name string) string { return variables[name] }}).Logs[0]
		agenttest.Equal(t, "root", log.Root, filepath.Join(home, want, "projects"))
	}
	for rel, want := range map[string]bool{
		"p/chats/id.jsonl": true, "p/chats/archive/id.jsonl": true, "p/subagents/id/agent-x.jsonl": true,
		"p/chats/id.runtime.json": false, "p/chats/id.ledger.jsonl": false, "p/subagents/id/agent-x.meta.json": false, "p/memory/x.jsonl": false,
	} {
		agenttest.Equal(t, rel, isTranscript(rel), want)
	}
}

func FuzzTranscript(f *testing.F) {
	for _, id := range []string{"d796edf5", "a7800a53", "7d49623f"} {
		f.Add(recordedChat(f, id))
	}
	f.Add(`{"type":"assistant","message":{"parts":[1,{"functionCall":null}]},"usageMetadata":{"promptTokenCount":1,"cachedContentTokenCount":9}}`)
	f.Fuzz(func(t *testing.T, junk string) {
		c := &chat{}
		b := parseLines(t, junk, "\n", c.user("last"), c.reply(agenttest.Object{"text": "Done."}))
		agenttest.CheckSound(t, b.Messages)
		all := agenttest.Outline(b.Messages)
		agenttest.Equal(t, "last turn", all[len(all)-4:], []string{"start", "prompt: last", "reply: Done.", "end completed"})
	})
}

func calling(id, tool string, args agenttest.Object) agenttest.Object {
	return agenttest.Object{"functionCall": agenttest.Object{"id": id, "name": tool, "args": args}}
}

func TestACallThroughTheBridgeIsOfTheToolThatItNames(t *testing.T) {
	c := &chat{}
	b := parseLines(t, c.user("Go"), c.reply(
		calling("a", bridge, agenttest.Object{"name": "web_fetch", "arguments": agenttest.Object{"url": "https://example.com"}}),
		calling("b", bridge, agenttest.Object{"name": "web_fetch", "arguments": "broken"})))
	agenttest.Equal(t, "the call", []any{b.Messages[2].Tool, b.Messages[2].Text, b.Messages[2].Action.Kind, b.Messages[3].Tool},
		[]any{"web_fetch", "https://example.com", session.ActionFetch, bridge})
}

func TestACommandFailsByItsExitCodeWhateverItsStatus(t *testing.T) {
	c := &chat{}
	for ending, want := range map[string]bool{
		"Exit Code: 0\nSignal: (none)": false, "Exit Code: 128\nSignal: (none)": true, "Exit Code: (none)\nSignal: 15": true,
	} {
		text := "Command: make\nOutput: built\nExit Code: 2\nError: (none)\n" + ending + "\nProcess Group PGID: (none)"
		for _, tool := range []string{"run_shell_command", "read_file"} {
			b := parseLines(t, c.line("tool_result", agenttest.Object{"toolCallResult": agenttest.Object{"status": "success"}},
				agenttest.Object{"functionResponse": agenttest.Object{"name": tool, "response": agenttest.Object{"output": text}}}))
			agenttest.Equal(t, tool+" "+ending, b.Messages[0].Failed, want && tool != "read_file")
		}
	}
}

func TestRefusalsAndAbortsThatOnlyTelemetryTellsOf(t *testing.T) {
	c := &chat{}
	failed := func(text string) string {
		return c.event("tool_call", agenttest.Object{"function_name": "edit", "status": "error", "error": text})
	}
	b := parseLines(t, c.user("Go"),
		c.reply(calling("a", "edit", nil)), failed("No such text"), c.result("a", "error", "No such text"),
		c.reply(calling("b", "edit", nil)), c.result("b", "error", "No such file"), failed("No such file"),
		c.reply(calling("c", "edit", nil)), failed("Refused"),
		c.reply(calling("d", "edit", nil)), failed("Refused again"),
		c.event("api_error", agenttest.Object{"error_type": "APIUserAbortError", "error_message": "Request was aborted."}),
		c.line("assistant", nil, agenttest.Object{"text": "I was about"}))
	agenttest.Equal(t, "messages", slices.DeleteFunc(agenttest.Outline(b.Messages), func(line string) bool { return strings.HasPrefix(line, "call") }), []string{
		"start", "prompt: Go", "failed: No such text", "failed: No such file", "failed: Refused", "failed: Refused again",
		"notice: Interrupted by the user", "end cancelled", "reply: I was about",
	})
}

func TestTheEditorsFilesAreNotThePersonsWords(t *testing.T) {
	c := &chat{}
	for files, want := range map[string]string{
		`c:\My Work\cart.ts`: `c:\My Work\cart.ts`, "/src/a.go#3-9\nUntitled-2": "/src/a.go#3-9, Untitled-2",
		"/review": "", "/bin/sh: make: not found": "", "/src/a.go is wrong": "", "cart.ts": "",
	} {
		text := files + "\n\nWhy?"
		wanted := []string{"start", "prompt: Why?", "notice: Sent with " + want}
		if want == "" {
			wanted = []string{"start", "prompt: " + text}
		}
		agenttest.Equal(t, files, agenttest.Outline(parseLines(t, c.user(text)).Messages), wanted)
	}
}

func TestBookkeepingIsNotUnknown(t *testing.T) {
	c := &chat{}
	for kind := range strings.FieldsSeq(`at_command attribution_snapshot background_task_completed branch_checkpoint file_history_snapshot
		goal_state goal_turn_end omni_recall parent_session session_artifact_event session_artifact_snapshot session_model session_source
		session_sources_snapshot user_text_elements`) {
		b := parseLines(t, c.line("system", agenttest.Object{"subtype": kind}))
		agenttest.Equal(t, kind, []int{b.Unknown, len(b.Messages)}, []int{0, 0})
	}
}

func TestACommandThatExpandsIsAPromptAsTyped(t *testing.T) {
	c := &chat{}
	command := func(typed string, sent bool, at string) string {
		return c.line("system", agenttest.Object{"subtype": "slash_command", "timestamp": "2026-03-01T" + at + "Z", "systemPayload": agenttest.Object{
			"phase": "invocation", "rawCommand": typed, "sentToModel": sent,
		}})
	}
	done := c.reply(agenttest.Object{"text": "Done"})
	b := parseLines(t, command("/why the cart", true, "11:59:59"), c.user("Explain at length: the cart"), done, c.user("Thanks"), done,
		command("/stats", false, "11:59:59"), command("/blocked", true, "11:59:00"), c.user("Bye"))
	agenttest.Equal(t, "messages", slices.DeleteFunc(agenttest.Outline(b.Messages), func(line string) bool { return !agent.HasPrefix(line, "prompt", "notice") }),
		[]string{"prompt: /why the cart", "prompt: Thanks", "notice: /stats", "prompt: Bye"})
}

func TestAnEmptyFileThatIsFilledIsNotNew(t *testing.T) {
	for said, want := range map[string]string{
		"Successfully overwrote file: /a.":                "",
		"The file: /a has been updated.":                  "",
		"Successfully created and wrote to new file: /a.": session.NoteNew,
		"Created new file: /a with provided content.":     session.NoteNew,
	} {
		display := agenttest.Object{"filePath": "/a", "fileDiff": "@@ -0,0 +1 @@\n+x\n", "originalContent": "", "newContent": "x\n"}
		b := parseLines(t, (&chat{}).line("tool_result", agenttest.Object{"toolCallResult": agenttest.Object{"status": "success", "resultDisplay": display}},
			agenttest.Object{"functionResponse": agenttest.Object{"id": "a", "response": agenttest.Object{"output": said}}}))
		agenttest.Equal(t, said, b.Messages[0].Action.Edits[0].Note, want)
	}
}
