package copilot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// script makes the lines of a session, a second apart.
type script struct{ count int }

func (s *script) of(agentID, kind string, data agenttest.Object) string {
	s.count++
	line := agenttest.Object{"type": kind, "data": data, "id": fmt.Sprint(s.count), "timestamp": fmt.Sprintf("2026-03-01T12:%02d:%02dZ", s.count/60, s.count%60)}
	if agentID != "" {
		line["agentId"] = agentID
	}
	return agenttest.Line(line)
}

func (s *script) line(kind string, data agenttest.Object) string { return s.of("", kind, data) }

func (s *script) user(text string) string {
	return s.line("user.message", agenttest.Object{"content": text})
}

// request is one request to the model, up to its response, which calls bash once for each id.
func (s *script) request(text string, callIDs ...string) string {
	var calls []agenttest.Object
	for _, id := range callIDs {
		calls = append(calls, agenttest.Object{"toolCallId": id, "name": "bash", "arguments": agenttest.Object{"command": "ls"}})
	}
	return s.line("assistant.turn_start", nil) + s.line("assistant.message", agenttest.Object{"content": text, "toolRequests": calls})
}

func (s *script) end() string { return s.line("assistant.turn_end", nil) }

const scriptedPath = "session-state/s/events.jsonl"

func parseScript(t testing.TB, lines ...string) *session.Batch {
	t.Helper()
	return agenttest.Parse(t, logOf(""), scriptedPath, "s", lines...)
}

// divided returns the parts of a transcript, storing the parser's state after each line as the index may.
func divided(t testing.TB, path, content string) map[string]string {
	t.Helper()
	parts, state := map[string]string{}, []byte{0xa0}
	for line := range strings.Lines(content) {
		p, _ := newParser(path, sessionOf(path)).(agent.Divider)
		agenttest.Must(t, cbor.Unmarshal(state, p))
		if agent.ValidObject(line) {
			p.Divide(line, func(id, line string) { parts[id] += line })
		}
		var err error
		state, err = cbor.Marshal(p)
		agenttest.Must(t, err)
	}
	return parts
}

// recordings returns the content of each recorded transcript whose session's id begins so, by path.
func recordings(t testing.TB, id string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/.copilot/session-state/" + id + "*/events.jsonl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recording of %s: %v", id, err)
	}
	all := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		agenttest.Must(t, err)
		all[path] = string(content)
	}
	return all
}

func parseRecording(t testing.TB, id string) (b *session.Batch) {
	t.Helper()
	for path, content := range recordings(t, id) {
		b = agenttest.Parse(t, logOf(""), path, sessionOf(path), content)
	}
	return b
}

// outlineOf returns the lines of the outline that begin with one of prefixes.
func outlineOf(b *session.Batch, prefixes ...string) string {
	return strings.Join(slices.DeleteFunc(agenttest.Outline(b.Messages), func(line string) bool { return !agent.HasPrefix(line, prefixes...) }), ", ")
}

func TestRecordedTurns(t *testing.T) {
	for id, want := range map[string]string{
		"6798cf56": "end completed, end completed, failed: touch: cannot touch 'missing/file': No such file or directory\n<shellId: 1 completed with exit code 1>, " +
			"end completed, failed: Interrupted by the user, notice: Interrupted by the user, end cancelled",
		"8daee2be": "notice: Interrupted by the user, end cancelled, end error, end completed, " +
			"ask: Which database should we use? [Postgres SQLite], end completed, delegate: Survey the repo, end completed",
		"37145e31": "thinking: One patch can do it all., failed: <shellId: late completed with exit code 3>, end completed",
		"44dc9f7b": "thinking: The rate is hard-coded, so I read the cart first., failed: The user rejected this tool call. User feedback: Keep them, end completed, " +
			"notice: !echo mine, notice: mine, end completed, delegate: Survey the repo, end completed, notice: Conversation compacted, end error, " +
			`notice: Shell command "Wait" (shellId: 1) has completed successfully., ` +
			`notice: Agent "survey" (general-purpose) has finished processing and is now idle., end completed`,
	} {
		b := parseRecording(t, id)
		agenttest.Equal(t, id, outlineOf(b, "end", "ask", "delegate", "failed", "notice", "thinking"), want)
		agenttest.Equal(t, id+": unknown records", b.Unknown, 0)
		agenttest.CheckSound(t, b.Messages)
	}
}

func TestARecordedForkWithAPlanAndAutopilot(t *testing.T) {
	b := parseRecording(t, "1b091a43")
	agenttest.Equal(t, "parent", b.Details.DeclaredFork, "44dc9f7b-0b54-450c-88f3-43281ae77631")
	agenttest.Equal(t, "unknown records", b.Unknown, 0)
	b.Messages = b.Messages[slices.IndexFunc(b.Messages, func(m session.Message) bool { return m.Origin != "" })+1:]
	agenttest.Equal(t, "its own turns", outlineOf(b, "prompt", "end", "ask", "reply: VAT", "failed"),
		"prompt: Try vouchers, end completed, prompt: Plan the change, ask: # Per-country VAT\n\n1. Add rates [], "+
			"reply: VAT is per country now., end completed, reply: VAT is per country now., end completed, "+
			"prompt: Nap in the background, end completed, end completed, prompt: Wait a while, failed: Interrupted by the user, end cancelled")
}

func TestWhereATurnEnds(t *testing.T) {
	type object = agenttest.Object
	s := &script{}
	begin := s.user("go")
	done := func(id string) string {
		return s.line("tool.execution_complete", object{"toolCallId": id, "success": true})
	}
	for name, test := range map[string]struct{ lines, want string }{
		"a reply":              {s.request("Done.") + s.end(), ", end completed"},
		"a request with calls": {s.request("", "a") + done("a") + s.end(), ""},
		"a last chunk of text": {s.request("", "a") + s.line("assistant.message", object{"content": "Wait."}) + done("a") + s.end(), ""},
		"a hook goes on":       {s.request("Done.") + s.end() + s.request("", "a"), ", end completed, start"},
		"steering":             {s.request("", "a") + s.line("user.message", object{"content": "faster", "delivery": "steering"}), ""},
		"a refused finish":     {s.request("", "a") + s.line("session.task_complete", object{"success": false}) + s.end(), ""},
		"a limit":              {s.line("session.error", object{"errorType": "rate_limit", "message": "Please try again in 2 hours."}), ", end rate_limited for 2h0m0s"},
		"a quit":               {s.request("", "a") + s.line("session.shutdown", nil), ", failed: Interrupted as Copilot CLI quit, end cancelled"},
		"a kill and a resume":  {s.request("", "a") + s.line("session.resume", nil), ", end cancelled"},
		"a second process":     {s.request("", "a") + s.line("session.resume", object{"alreadyInUse": true}), ""},
		"a subagent's reply":   {s.of("child", "assistant.message", nil) + s.of("child", "assistant.turn_end", nil), ""},
		"a result after Esc": {
			s.request("", "a") + s.line("abort", nil) + s.line("tool.execution_complete", object{"toolCallId": "a"}),
			", failed: Interrupted by the user, end cancelled",
		},
	} {
		agenttest.Equal(t, name, outlineOf(parseScript(t, begin, test.lines), "start", "end", "failed"), "start"+test.want)
	}
}

func TestOnlyTheConversationIsRead(t *testing.T) {
	type object = agenttest.Object
	const secret = "NEVER SHOWN"
	s := &script{}
	b := parseScript(t,
		s.line("user.message", object{"content": "go", "transformedContent": secret, "attachments": []object{{"displayName": "cart.ts", "data": secret}}}),
		s.line("system.message", object{"content": secret}),
		s.line("model.messages_snapshot", object{"messages": []object{{"role": "system", "content": secret}}}),
		s.line("hook.start", object{"input": object{"prompt": secret}}), s.line("hook.end", object{"output": secret}),
		s.line("skill.invoked", object{"content": secret}), s.line("user.message", object{"content": secret, "source": "skill-pdf"}),
		s.line("session.mode_notice_delivered", object{"content": secret}),
		s.line("system.notification", object{"content": secret, "kind": object{"type": "instruction_discovered"}}),
		s.line("assistant.message", object{"content": "Done.", "reasoningOpaque": secret, "encryptedContent": secret}),
		s.line("novelty", object{"content": secret}))
	agenttest.Equal(t, "messages", agenttest.Outline(b.Messages), []string{"start", "prompt: go", "notice: Sent with cart.ts", "reply: Done."})
	agenttest.Equal(t, "unknown records", b.Unknown, 1)
	if all := agenttest.Line(b); strings.Contains(all, secret) {
		t.Errorf("the batch has it: %s", all)
	}
	for path, content := range recordings(t, "") {
		if all := agenttest.Line(agenttest.Parse(t, logOf(""), path, sessionOf(path), content)); strings.Contains(all, "vendor text") {
			t.Errorf("%s shows its system prompt", path)
		}
	}
}

func TestUsage(t *testing.T) {
	b := parseRecording(t, "44dc9f7b")
	usages := agenttest.Usages(b.Messages)
	agenttest.Equal(t, "a request, and the compaction", []string{usages[0], usages[8]},
		[]string{"claude-sonnet-4.5 {106 16 1000 50} of 1156", "claude-sonnet-4.5 {118 28 1000 50} of 1168, aside"})
	agenttest.Equal(t, "the context's fill", b.Context.Percent, 1)

	fast := (&script{}).line("session.usage_record", agenttest.Object{"usage": agenttest.Object{"model": "claude-opus-4.8-fast", "outputTokens": 1}})
	agenttest.Equal(t, "a fast model", agenttest.Usages(parseScript(t, fast).Messages), []string{"github-copilot/claude-opus-4.8-fast {0 1 0 0} of 0"})
}

func TestASubagentEndsWithItsProcess(t *testing.T) {
	s := &script{}
	start := s.line("session.start", agenttest.Object{"copilotVersion": "1.0.102", "context": agenttest.Object{"cwd": "/src", "branch": "old"}})
	parts := divided(t, scriptedPath, start+s.line("session.context_changed", agenttest.Object{"cwd": "/src", "branch": "new"})+
		s.of("child", "subagent.started", agenttest.Object{"agentDescription": "Survey", "model": "small"})+
		s.of("child", "user.message", agenttest.Object{"content": "look", "source": "agent-s"})+
		s.user("not the child's")+s.line("session.resume", agenttest.Object{"selectedModel": "large"}))
	b := agenttest.Parse(t, logOf(""), scriptedPath, "child", parts["child"])
	agenttest.Equal(t, "messages", agenttest.Outline(b.Messages), []string{"start", "brief: look", "end cancelled"})
	agenttest.Equal(t, "details", b.Details,
		session.Details{ClientVersion: "1.0.102", Directory: "/src", Branch: "new", Model: "small", Title: "Survey", ParentID: "s"})
}

func TestAForkLeavesInheritedSubagentsToItsParent(t *testing.T) {
	for id, want := range map[string]int{"44dc9f7b": 2, "1b091a43": 0} {
		for path, content := range recordings(t, id) {
			agenttest.Equal(t, id, len(divided(t, path, content)), want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	for _, content := range recordings(f, "") {
		for lines := range slices.Chunk(slices.Collect(strings.Lines(content)), 12) {
			f.Add(strings.Join(lines, ""))
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		agenttest.CheckSound(t, parseScript(t, content).Messages)
		for id, part := range divided(t, scriptedPath, content) {
			agenttest.CheckSound(t, agenttest.Parse(t, logOf(""), scriptedPath, id, part).Messages)
		}
	})
}
