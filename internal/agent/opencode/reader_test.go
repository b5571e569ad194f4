package opencode

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

type row = agenttest.Object

// follower reads one session as it is written, with a new reader each time.
type follower struct {
	*agenttest.OpenCode
	t     testing.TB
	id    string
	state []byte
	last  agent.Reading
	// What all its reads have given:
	all   []session.Message
	lines []byte
}

func follow(t testing.TB) *follower {
	t.Helper()
	f := &follower{OpenCode: agenttest.NewHome(t).OpenCode(), t: t, id: "s"}
	f.Session(f.id)
	return f
}

func (f *follower) read() []session.Message {
	f.t.Helper()
	tx, err := f.DB.BeginTx(f.t.Context(), nil)
	agenttest.Must(f.t, err)
	defer func() { _ = tx.Rollback() }()
	var b session.Batch
	r := newReader(f.id)
	if f.state != nil {
		agenttest.Must(f.t, cbor.Unmarshal(f.state, r))
	}
	f.last, err = r.Read(f.t.Context(), tx, 1<<20, &b)
	agenttest.Must(f.t, err)
	f.state, err = cbor.Marshal(r)
	agenttest.Must(f.t, err)
	f.all, f.lines = append(f.all, b.Messages...), append(f.lines, f.last.Lines...)
	return b.Messages
}

// gains checks what a read adds, and that another adds nothing.
func (f *follower) gains(want ...string) {
	f.t.Helper()
	agenttest.Equal(f.t, "new messages", agenttest.Outline(f.read()), append([]string{}, want...))
	agenttest.Equal(f.t, "messages read twice", f.read(), nil)
}

func bashPart(id string, state row) row {
	state["input"] = row{"command": id}
	return row{"type": "tool", "tool": "bash", "callID": id, "state": state}
}

func TestRecordedTurns(t *testing.T) {
	home := agenttest.NewHome(t)
	home.CopyCaptures("opencode")
	db := home.OpenCode()
	for id, want := range map[string]string{
		"ses_d51f87263ffe6h9hOpSFirRjiZ": "end completed, end completed, end completed, ask: Which database should we use? [Postgres SQLite], " +
			"end completed, end cancelled, end completed",
		"ses_d51f77f6affecJpP24EMSkdIOa": "end completed, end cancelled, end error, delegate: Survey the repo, end completed",
	} {
		all := agenttest.Outline((&follower{OpenCode: db, t: t, id: id}).read())
		all = slices.DeleteFunc(all, func(line string) bool { return !agent.HasPrefix(line, "end", "ask", "delegate") })
		agenttest.Equal(t, id, strings.Join(all, ", "), want)
	}
}

func TestRowsAreTakenAsTheyBecomeFinal(t *testing.T) {
	f := follow(t)
	prompt := f.Message("s", row{"role": "user"}, row{"type": "text", "text": "a file's content", "synthetic": true})
	f.gains()
	f.Part(prompt, row{"type": "text", "text": "go"})
	f.gains("start", "prompt: go")

	response := f.Respond("s")
	text := f.Part(response, row{"type": "text", "text": "On", "time": row{"start": f.Now}})
	slow, quick := f.Part(response, bashPart("slow", row{"status": "pending"})), f.Part(response, bashPart("quick", row{"status": "running"}))
	f.gains()
	f.Patch(text, row{"text": "On it.", "time": row{"end": f.Now}})
	f.gains("reply: On it.")
	f.Patch(slow, row{"state": row{"status": "running"}})
	f.gains("call bash: slow", "call bash: quick")
	f.Patch(quick, row{"state": row{"status": "completed", "output": "oops", "metadata": row{"exit": 1}}})
	f.gains("failed: oops")
	f.Patch(slow, row{"state": row{"status": "completed", "output": "ok", "metadata": row{"exit": 0}}})
	f.gains("result: ok")
	agenttest.Equal(t, "unfinished in mid-response", f.last.Unfinished, true)

	f.Complete(response, row{"finish": "stop"}) // as some providers say, though tools were called
	f.gains()
	f.Complete(f.Respond("s", row{"type": "reasoning", "text": "Hm."}, row{"type": "text", "text": "Done."}), row{"finish": "stop"})
	f.gains("thinking: Hm.", "reply: Done.", "end completed")
	agenttest.Equal(t, "unfinished at the end", f.last.Unfinished, false)
}

func TestHowAResponseEndsATurn(t *testing.T) {
	failure := func(data row) row { return row{"error": row{"name": "APIError", "data": data}} }
	for name, test := range map[string]struct {
		toolError string
		end       row
		want      string
	}{
		"too long":            {"", row{"finish": "length"}, "end completed"},
		"overflow":            {"", nil, "prompt: go"},
		"server error":        {"", failure(row{"statusCode": 500, "message": "try again in 5s"}), "end error"},
		"limit":               {"", failure(row{"statusCode": 429}), "end rate_limited"},
		"limit with a header": {"", failure(row{"statusCode": 429, "responseHeaders": row{"retry-after": "90"}}), "end rate_limited for 1m30s"},
		"limit in words":      {"", failure(row{"statusCode": 429, "message": "try again in 5s"}), "end rate_limited for 5s"},
		"dismissed":           {"The user dismissed this question", row{"finish": "tool-calls"}, "end cancelled"},
		"refused with advice": {"The user rejected permission with feedback", row{"finish": "tool-calls"}, "failed: The user rejected permission with feedback"},
	} {
		f := follow(t)
		f.Prompt("s", "go")
		response := f.Respond("s")
		if test.toolError != "" {
			f.Part(response, bashPart("a", row{"status": "error", "error": test.toolError}))
		}
		f.Complete(response, test.end)
		all := agenttest.Outline(f.read())
		agenttest.Equal(t, name, all[len(all)-1], test.want)
	}
}

func TestAQueuedPrompt(t *testing.T) {
	f := follow(t)
	f.Prompt("s", "one")
	response := f.Respond("s")
	f.Prompt("s", "two")
	f.gains("start", "prompt: one")
	f.Complete(response, row{"finish": "stop"})
	f.gains("prompt: two")

	response = f.Respond("s")
	f.Prompt("s", "never run")
	f.Complete(response, row{"error": row{"name": "MessageAbortedError"}})
	f.gains("notice: Interrupted by the user", "end cancelled", "start", "prompt: never run", "end cancelled")
}

func TestAKilledResponseIsLeftOnceTheSessionGoesOn(t *testing.T) {
	f := follow(t)
	f.Prompt("s", "one")
	f.Respond("s", bashPart("a", row{"status": "running"}), row{"type": "text", "text": "half", "time": row{"start": f.Now}})
	f.gains("start", "prompt: one", "call bash: a")
	f.Turn("s", "two")
	f.gains("reply: half", "start", "prompt: two", "reply: Done: two", "end completed")
}

func TestCompactionAndShellCommandsAreNoPrompts(t *testing.T) {
	f := follow(t)
	f.Message("s", row{"role": "user"}, row{"type": "text", "text": "The following tool was executed by the user", "synthetic": true})
	f.Complete(f.Message("s", row{"role": "assistant"}, bashPart("ls", row{"status": "completed", "output": "a"})), nil)
	f.gains("call bash: ls", "result: a")
	compact := func(auto bool) {
		f.Message("s", row{"role": "user"}, row{"type": "compaction", "auto": auto})
		f.Complete(f.Respond("s", row{"type": "text", "text": "So far."}), row{"summary": true, "finish": "stop"})
	}
	compact(false)
	f.gains("start", "notice: So far.", "end completed")
	compact(true)
	f.gains("start", "notice: So far.")
}

func TestAnUndoIsNotedAndReadingGoesOn(t *testing.T) {
	f := follow(t)
	f.Turn("s", "one")
	f.read()
	f.Exec(`DELETE FROM message`)
	f.gains("notice: Conversation rewound")
	f.Turn("s", "two")
	f.gains("start", "prompt: two", "reply: Done: two", "end completed")
}

func TestWhereTheDatabaseIs(t *testing.T) {
	home := t.TempDir()
	for want, variables := range map[string]map[string]string{
		agenttest.OpenCodeFile:   nil,
		"x/opencode/opencode.db": {"XDG_DATA_HOME": filepath.Join(home, "x")},
		"x/opencode/dev.db":      {"XDG_DATA_HOME": filepath.Join(home, "x"), "OPENCODE_DB": "dev.db"},
		"elsewhere.db":           {"OPENCODE_DB": filepath.Join(home, "elsewhere.db")},
	} {
		found := databases(agent.Env{Home: home, Getenv: func(name string) string { return variables[name] }})
		agenttest.Equal(t, "path", found[0].Path, filepath.Join(home, want))
	}
}

func FuzzRows(f *testing.F) {
	f.Add(`{"role":"user"}`, `{"type":"file","mime":"image/png"}`, `{"type":"text","text":"\u0000"}`)
	f.Add(`{"role":"assistant","time":{"completed":1e99},"tokens":{"input":-1},"error":{"data":{"statusCode":429}}}`,
		`{"type":"step-start"}`, `{"type":"tool","state":{"status":"error","input":[]}}`)
	f.Add("{", "\xff", "null")
	f.Fuzz(func(t *testing.T, message, first, second string) {
		r := follow(t)
		r.Exec(`INSERT INTO message VALUES ('m', 's', ?, ?)`, r.Now, message)
		r.Exec(`INSERT INTO part VALUES ('a', 'm', ?), ('b', 'm', ?)`, first, second)
		messages := r.read()
		r.Turn("s", "last")
		messages = append(messages, r.read()...)
		agenttest.CheckSound(t, messages)
		agenttest.Equal(t, "the last prompt was read", slices.Contains(agenttest.Outline(messages), "prompt: last"), true)
	})
}
