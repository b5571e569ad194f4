package gemini

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func parseLines(t testing.TB, lines ...string) *session.Batch {
	t.Helper()
	return agenttest.Parse(t, logIn("no", nil), filepath.FromSlash("no/such/chats/session-g.jsonl"), "g", lines...)
}

func recordedChat(t testing.TB, id string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(agenttest.Captures(), "gemini/.gemini/tmp/shop/chats/*"+id+".jsonl"))
	agenttest.Must(t, err)
	content, err := os.ReadFile(files[0])
	agenttest.Must(t, err)
	return string(content)
}

func newChat() *agenttest.Gemini { return &agenttest.Gemini{ID: "g", Clock: agenttest.LongAgo()} }

func wantOutline(t *testing.T, b *session.Batch, want ...string) {
	t.Helper()
	agenttest.Equal(t, "messages", agenttest.Outline(b.Messages), want)
}

func TestRecordedCancellations(t *testing.T) {
	wantOutline(t, parseLines(t, recordedChat(t, "d67a1bef")),
		"start", "prompt: Think about tax rounding [hang]", "notice: Interrupted by the user", "end cancelled",
		"start", "prompt: Create the tax file [tool]", "reply: I will use a tool.", "call run_shell_command: touch notes.txt",
		"failed: [Operation Cancelled] Reason: User denied execution.", "notice: Interrupted by the user", "end cancelled",
		"start", "prompt: Run the tax job [slow]", "reply: I will use a tool.", "notice: Interrupted by the user", "end cancelled",
		`call run_shell_command: node -e "setTimeout(() => {}, 12000)"`, "failed: [Operation Cancelled] Reason: Operation cancelled by user")
}

func TestRecordedErrorAndAReplyThatEndsNoTurn(t *testing.T) {
	wantOutline(t, parseLines(t, recordedChat(t, "ffdc0638")),
		"start", "prompt: Reprice everything [error]", "error: Scripted mock failure", "end error",
		"start", "prompt: Describe the invoice model", "reply: Mock reply to: Describe the invoice model")
}

func TestRecordedQuestionAndSubagent(t *testing.T) {
	all := strings.Join(agenttest.Outline(parseLines(t, recordedChat(t, "d254c049"), recordedChat(t, "dbae0a83")).Messages), "\n")
	for _, want := range []string{"ask: Which database should we use? [Postgres SQLite]", "delegate: Child task: list the top-level folders"} {
		agenttest.Equal(t, want, strings.Count(all, want), 1)
	}
}

func TestOnlyTheAPIsErrorsEndATurn(t *testing.T) {
	for text, want := range map[string][]string{
		"Unknown command: /nope":                       {"notice: Unknown command: /nope"},
		"[API Error: fetch failed after 429 attempts]": {"error: [API Error: fetch failed after 429 attempts]", "end error"},
		`[API Error: {"error":{"message":"{\"error\":{\"code\":429,\"message\":\"Please retry in 34s.\"}}"}}]`: {
			"error: Please retry in 34s.", "end rate_limited for 34s",
		},
		"[API Error: You have exhausted your daily quota on this model.]": {
			"error: [API Error: You have exhausted your daily quota on this model.]", "end rate_limited",
		},
	} {
		g := newChat()
		wantOutline(t, parseLines(t, g.User("go"), g.Record("error", text, nil)), append([]string{"start", "prompt: go"}, want...)...)
	}
}

func TestARecordThatGrowsCountsOnce(t *testing.T) {
	g := newChat()
	call := func(id, output string) agenttest.Object {
		return agenttest.Object{"id": id, "name": "run_shell_command", "args": agenttest.Object{"command": id}, "status": "success", "result": []agenttest.Object{
			{"functionResponse": agenttest.Object{"id": "other", "response": agenttest.Object{"output": "not ours"}}},
			{"functionResponse": agenttest.Object{"id": id, "response": agenttest.Object{"output": output}}},
		}}
	}
	version := func(tokens any, calls ...agenttest.Object) string {
		return g.Record("gemini", "On it.", agenttest.Object{
			"id": "same", "tokens": tokens, "toolCalls": calls, "thoughts": []agenttest.Object{{"subject": "Plan", "description": "Look."}},
		})
	}
	tokens := agenttest.Object{"input": 110, "cached": 100, "output": 5, "thoughts": 7, "tool": 1}
	quotes, fails := call("cat", "Output: x\nExit Code: 1\nmore\nProcess Group PGID: 7"), call("false", "Output: \nExit Code: 1\nProcess Group PGID: 8")
	b := parseLines(t, version(nil), version(tokens), version(tokens, quotes), version(tokens, quotes, fails))
	wantOutline(t, b, "thinking: Plan\nLook.", "reply: On it.",
		"call run_shell_command: cat", "result: Output: x\nExit Code: 1\nmore\nProcess Group PGID: 7",
		"call run_shell_command: false", "failed: Output: \nExit Code: 1\nProcess Group PGID: 8")
	agenttest.Equal(t, "tokens", agenttest.Tally(b.Messages).Tokens, session.Tokens{Input: 11, Output: 12, CacheRead: 100})
}

func TestWhatWasInjectedIsNoPrompt(t *testing.T) {
	g := newChat()
	wantOutline(t, parseLines(t, g.Header(), g.Record("warning", "A warning at launch", nil),
		g.User("<session_context>a rewritten file starts so</session_context>"),
		g.User("Here is the user's editor context as a JSON object."),
		g.User("<hook_context>x</hook_context>\n\nread @a", "\n--- Content from referenced files ---", "secret"),
		g.User("Please continue."),
		g.Record("user", "the long text of a custom command", agenttest.Object{"displayContent": []agenttest.Object{{"text": "/review"}}}),
		g.Record("user", []agenttest.Object{{"inlineData": agenttest.Object{"mimeType": "image/png", "data": "AAAA"}}}, nil),
		`{"$rewindTo":"m5"}`+"\n"),
		"start", "prompt: read @a", "notice: Please continue.", "start", "prompt: /review", "start", "prompt: [image]", "notice: Conversation rewound")
}

func TestAReplayIsSkippedEvenIfItWasCutShort(t *testing.T) {
	g := newChat()
	replay := g.User("<session_context></session_context>", "one") + g.Record("gemini", []agenttest.Object{{"text": "Done: one"}}, nil) + g.User("again")
	wantOutline(t, parseLines(t, g.Turn("one"), replay, `{"$set":{"messages":[]}}`+"\n", g.User("two"), g.User("<session_context>"), g.Reply("late")),
		"start", "prompt: one", "reply: Done: one", "start", "prompt: two", "reply: late")
}

func TestASubagentEndsWithCompleteTask(t *testing.T) {
	g := newChat()
	b := agenttest.Parse(t, logIn("no", nil), filepath.FromSlash("no/such/chats/parent/g.jsonl"), "g",
		`{"sessionId":"g","kind":"subagent","directories":["/src/shop"]}`+"\n", g.User("look"),
		g.Record("gemini", "", agenttest.Object{"toolCalls": []agenttest.Object{{"id": "a", "name": "complete_task", "status": "success", "result": "ok"}}}))
	wantOutline(t, b, "start", "brief: look", "call complete_task", "result: ok", "end completed")
	agenttest.Equal(t, "details", b.Details, session.Details{ParentID: "parent", Directory: "/src/shop"})
}

func FuzzTranscript(f *testing.F) {
	for _, id := range []string{"d254c049", "d67a1bef", "ffdc0638"} {
		f.Add(recordedChat(f, id))
	}
	f.Add(`{"sessionId":"g","messages":[1,{"type":"gemini","tokens":{"input":1,"cached":9},"toolCalls":[null,{"result":{}}]}]}`)
	f.Fuzz(func(t *testing.T, junk string) {
		g := newChat()
		b := parseLines(t, junk, "\n", `{"$set":{"messages":[]}}`+"\n", g.Record("user", "the last prompt", agenttest.Object{"id": t.Name() + junk}))
		agenttest.CheckSound(t, b.Messages)
		agenttest.Equal(t, "last message", b.Messages[len(b.Messages)-1].Text, "the last prompt")
	})
}

func TestTodaysToolsAndWhatIsMadeUpAroundThem(t *testing.T) {
	g := newChat()
	call := func(tool string, args agenttest.Object, output string) agenttest.Object {
		return agenttest.Object{"name": tool, "args": args, "status": "success", "result": []agenttest.Object{{"text": output}}}
	}
	const timedOut = "Command was automatically cancelled because it exceeded the timeout of 5.0 minutes without output."
	b := parseLines(t, g.User("Listen"),
		g.Record("gemini", "", agenttest.Object{"toolCalls": []agenttest.Object{
			call("update_topic", agenttest.Object{"summary": "At length", "title": "The jingle"}, "ok"),
			call("update_topic", agenttest.Object{"strategic_intent": "Play it"}, "ok"),
			call("read_many_files", agenttest.Object{"include": []string{"*.mp3"}}, "ok"),
			call("run_shell_command", agenttest.Object{"command": "play"}, timedOut),
		}}),
		g.Record("gemini", []agenttest.Object{{"text": binaryReceived, "thought": true}}, nil),
		g.Record("info", []agenttest.Object{{"inlineData": agenttest.Object{"mimeType": "audio/mpeg", "data": "AA=="}}}, nil),
		agenttest.Line(agenttest.Object{"$set": agenttest.Object{"memoryScratchpad": agenttest.Object{}}}))
	wantOutline(t, b, "start", "prompt: Listen", "call update_topic: The jingle", "result: ok", "call update_topic: Play it", "result: ok",
		"call read_many_files: *.mp3", "result: ok", "call run_shell_command: play", "failed: "+timedOut)
	agenttest.Equal(t, "unknown", b.Unknown, 0)
}
