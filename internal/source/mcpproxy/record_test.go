package mcpproxy

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/all"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// talk is a conversation in front of a recorder. Each message takes 10 ms.
type talk struct {
	*recorder
	data string
	now  session.Time
	held string // the session of the process that started us
}

func newTalk(t testing.TB) *talk {
	t.Helper()
	k := &talk{data: t.TempDir(), now: 1000}
	k.recorder = &recorder{writer: newLogWriter(k.data), pending: map[uint64]int{}, options: &Options{
		Agents: all.Known(), Getenv: func(name string) string { return "from " + name },
		HeldBy: func(_ string, pid int) (string, bool) { return k.held, k.held != "" && pid == os.Getppid() },
	}}
	k.facts.Process, _ = proc.Identify(os.Getpid())
	t.Cleanup(k.writer.close)
	return k
}

// say takes the client's lines, and the server's after a "<".
func (k *talk) say(lines ...string) {
	for _, line := range lines {
		line, fromServer := strings.CutPrefix(line, "<")
		k.now += 10
		s := &scanner{emit: func(text string, omitted int) { k.follow(message{!fromServer, k.now, text, omitted}) }}
		s.scan([]byte(line + "\n"))
	}
}

func TestCallsMeetTheirResults(t *testing.T) {
	huge := `{"content":[` + strings.Repeat(`{"text":"`+strings.Repeat("é ", 40_000)+`"},`, 30) + `{}]}`
	for name, c := range map[string]struct{ lines, want []string }{
		"out of order, by ids of both types": {
			[]string{toolCall(`1`, `{}`), toolCall(`"1"`, `[]`), `<{"id":"\u0031","result":{"a":"é"}}`, `<{"id":1.0,"result":{}}`},
			[]string{"1 find {}", "2 find []", "2 gave 9", "1 gave 2"},
		},
		"the server's own request has the same id": {
			[]string{toolCall(`1`, `{}`), `<{"id":1,"method":"roots/list"}`, `{"id":1,"result":{"roots":[]}}`, `<{"id":1,"error":null,"result":{}}`},
			[]string{"1 find {}", "1 gave 2"},
		},
		"a batch": {
			[]string{
				"[" + toolCall(`1`, `{}`) + ", " + toolCall(`2`, `{}`) + "]",
				`<[{"id":1,"error":{"code":1,"message":"bad token=abc"}},{"id":2,"result":{"isError":true,"content":[{"text":"no"}]}}]`,
			},
			[]string{"1 find {}", "2 find {}", "1 failed: bad token=[redacted]", "2 failed: no"},
		},
		"a huge result whose id comes last": {
			[]string{toolCall(`1`, `{}`), `<{"result":` + huge + `,"id":1}`},
			[]string{"1 find {}", fmt.Sprint("1 gave ", utf8.RuneCountInString(huge))},
		},
		"cancelled, and answered anyway": {
			[]string{toolCall(`1`, `{}`), `{"method":"notifications/cancelled","params":{"requestId":1}}`, `<{"id":1,"result":{}}`},
			[]string{"1 find {}", "1 failed: cancelled by the client"},
		},
		"never answered": {
			[]string{toolCall(`1`, `{}`), `<Listening on stdio {"id":1,"result":{}}`, `<{"id":1,"result":`},
			[]string{"1 find {}", "1 failed: the server ended without answering"},
		},
		"no calls": {[]string{`{"id":1,"method":"tools/list"}`, `<{"id":1,"result":{}}`, toolCall(`null`, `{}`)}, nil},
	} {
		k := newTalk(t)
		k.say(c.lines...)
		k.close(k.now)
		equal(t, name, story(readLog(t, k.data)), c.want)
	}
}

func TestACallLastsUntilItsResult(t *testing.T) {
	k := newTalk(t)
	k.say(toolCall("1", "{}"), `<{"method":"notifications/progress"}`, `<{"id":1,"result":{}}`)
	m := readLog(t, k.data).Messages
	equal(t, "times", []session.Time{m[0].At, m[1].At}, []session.Time{1010, 1030})
}

func TestArgumentsAreRedactedAndThenCut(t *testing.T) {
	secret := "ghp_" + strings.Repeat("A", 36)
	for pad := range stringLength + 5 { // the secret meets each cut at each of its characters
		text := strings.Repeat("x", pad) + " " + secret
		filler := `"` + strings.Repeat("y", 150) + `",`
		got := digest(gjson.Parse(`[` + strings.Repeat(filler, 3) + quote(text) + `]`))
		got += digest(gjson.Parse(quote(text)))
		if strings.Contains(got, "ghp") {
			t.Fatalf("part of the secret shows: %s", got)
		}
	}
	for arguments, want := range map[string]string{
		`{"headers":{"Cookie":["a"],"n":1}}`:      `{"headers":{"Cookie":"[redacted]","n":1}}`,
		`["--api-key","hunter2","<b>"]`:           `["--api-key","[redacted]","<b>"]`,
		`[` + strings.Repeat("0,", 99) + `0]`:     `[` + strings.Repeat("0,", listLength) + `"…"]`,
		`"` + strings.Repeat("é", 999) + `"`:      `"` + strings.Repeat("é", stringLength) + `…"`,
		`{` + strings.Repeat(`"a":0,`, 999) + `}`: (`{` + strings.Repeat(`"a":0,`, 999))[:argumentsLength] + "…",
	} {
		equal(t, "digest", digest(gjson.Parse(arguments)), want)
	}
}

func TestServerName(t *testing.T) {
	for command, want := range map[string]string{
		"/opt/bin/shop hunter2": "shop", "npx -y @acme/shop hunter2": "@acme/shop", "python3 -m shop": "shop",
		"uvx --key hunter2 shop": "uvx", "node": "node",
	} {
		equal(t, command, serverName(strings.Fields(command)), want)
	}
}

func TestJoining(t *testing.T) {
	const call = `{"id":1,"method":"tools/call","params":{"name":"find","_meta":{"threadId":"thread"}}}`
	for _, c := range []struct{ client, held, want string }{
		{"claude-code", "", "from CLAUDE_CODE_SESSION_ID"},
		{"claude-code", "after /clear", "after /clear"},
		{"qwen-cli-mcp-client-shop", "", "from QWEN_CODE_SESSION_ID"},
		{"codex-mcp-client", "another thread of its daemon", "thread"},
		{"gemini-cli-mcp-client", "told by hooks", "told by hooks"},
		{"opencode", "", ""},
		{"editor", "the agent that started it", ""},
	} {
		k := newTalk(t)
		k.held = c.held
		k.say(hello(c.client))
		equal(t, c.client+" has a record before any call", readLog(t, k.data).Last != 0, c.client == "editor")
		k.say(call)
		live, err := folderIn(k.data).observe()
		must(t, err)
		d := readLog(t, k.data).Details
		equal(t, c.client, []any{d.Client, d.JoinedTo, len(live) > 0}, []any{c.client, c.want, c.want == ""})
	}
}

func TestOpenCode2NamesTheSessionInEachCall(t *testing.T) {
	k := newTalk(t)
	k.held = "another session of its server"
	k.say(hello("opencode"), `{"id":1,"method":"tools/call","params":{"name":"find","_meta":{"ai.opencode/sessionID":"ses_1"}}}`)
	equal(t, "joined to", readLog(t, k.data).Details.JoinedTo, "ses_1")
}

func TestALateLinkEndsTheRowOfItsOwn(t *testing.T) {
	k := newTalk(t)
	k.say(hello("opencode"), toolCall("1", "{}"))
	k.held = "ses_1"
	k.say(toolCall("2", "{}"))
	live, err := folderIn(k.data).observe()
	must(t, err)
	equal(t, "joined to, and live rows", []any{readLog(t, k.data).Details.JoinedTo, len(live)}, []any{"ses_1", 0})
}

func FuzzConversation(f *testing.F) {
	f.Add(hello("editor")+"\n"+toolCall("1", `{"a":["\u00e9\\"]}`)+"\n"+`[{"id":1,"result":{}}]`, uint16(7))
	f.Add(`{"a":"`+strings.Repeat(`\u00e9`, softString/2)+`","id":1}`, uint16(softString))
	f.Add(toolCall("1", strings.Repeat("[", 200)+strings.Repeat("]", 200)), uint16(0))
	f.Fuzz(func(t *testing.T, text string, split uint16) {
		scan := func(parts ...string) (found []string) {
			s := &scanner{emit: func(message string, _ int) { found = append(found, message) }}
			for _, part := range parts {
				s.scan([]byte(part))
			}
			return found
		}
		at := min(int(split), len(text))
		found := scan(text)
		equal(t, "messages, however the reads fall", scan(text[:at], text[at:]), found)
		if strings.HasPrefix(text, "{") && !strings.Contains(text, "\n") && len(text) < maxMessage && json.Valid([]byte(text)) {
			if len(found) != 1 || !json.Valid([]byte(found[0])) {
				t.Fatalf("a valid message became %q", found)
			}
		}

		k := newTalk(t)
		for _, message := range found {
			k.say(message, "<"+message)
		}
		k.close(k.now)
		b := readLog(t, k.data)
		var tally session.Tally
		for i := range b.Messages {
			tally.Count(&b.Messages[i])
			if n := utf8.RuneCountInString(b.Messages[i].Input); n > argumentsLength+1 {
				t.Errorf("kept %d characters of arguments", n)
			}
		}
		if b.Unknown > 0 || tally.Errors > tally.Calls {
			t.Errorf("%d unreadable lines, and %+v", b.Unknown, tally)
		}
		(&parser{}).Parse(text, b) // a log may be damaged too
	})
}
