package host

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/config"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// inTurn returns a session "s" in mid-turn whose child has no process, and a function
// that hands it what the child might print.
func inTurn(t testing.TB) (s *hosted, hear func(output string)) {
	t.Helper()
	h := New(Options{Workspaces: &workspace.Registry{}, LiveView: &ledger{}, Settings: config.Hosting{MaxPendingPrompts: 1, EventRing: 1000}})
	o := &opening{host: h, ws: &workspace.Workspace{Folder: session.Folder{Trusted: true}}}
	o.child = &child{host: h, conn: acp.NewConn(func() {}), sessions: map[string]*hosted{}}
	s = o.bindLocked("s")
	s.live, s.clients["c"], h.sessions["s"] = true, 1, s
	_, err := h.Prompt("s", "", []json.RawMessage{[]byte(`{"type":"text","text":"go"}`)}, 0)
	must(t, err)
	return s, func(output string) { s.child.conn.Serve(strings.NewReader(output), io.Discard, s.child.handle) }
}

func updates(bodies ...string) (lines string) {
	for _, body := range bodies {
		lines += `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + body + "}}}\n"
	}
	return lines
}

func request(id int, call string) string {
	return fmt.Sprintf(`{"id":%d,"method":"session/request_permission","params":{"sessionId":"s","toolCall":%s,"options":[{"optionId":"y"}]}}`+"\n", id, call)
}

const endTurn = `{"id":1,"result":{"stopReason":"end_turn"}}` + "\n"

// dialects are cut down from what the real agents send.
var dialects = map[string]struct{ output, want string }{
	"claude fills in a call later": {
		updates(`"agent_message_chunk","messageId":"a","content":{"type":"text","text":"I will "}`,
			`"agent_message_chunk","messageId":"a","content":{"type":"text","text":"look."}`,
			`"tool_call","toolCallId":"1","name":"Bash","rawInput":{},"status":"pending","title":"Terminal"`,
			`"tool_call_update","toolCallId":"1","rawInput":{"command":"ls"},"content":[{"type":"content","content":{"type":"text","text":"List"}}]`,
			`"tool_call_update","toolCallId":"1","status":"completed","rawOutput":"notes.txt"`) + endTurn,
		"reply I will look.|call Bash ls|result Bash notes.txt|end completed",
	},
	"gemini asks with no call before": {
		request(0, `{"toolCallId":"1","title":"touch notes.txt","kind":"execute","status":"pending"}`) +
			updates(`"tool_call_update","toolCallId":"1","status":"completed","content":[]`) + endTurn,
		"call Shell touch notes.txt|result Shell|end completed",
	},
	"qwen sends empty chunks, and the cause beside its error": {
		updates(`"agent_message_chunk","content":{"type":"text","text":""},"_meta":{"usage":{}}`) +
			`{"id":1,"error":{"code":-32603,"message":"Internal error","data":{"details":"400 Bad"}}}`,
		"error Internal error: 400 Bad|end error",
	},
	"codex says its error as a reply": {
		updates(`"session_info_update","_meta":{"codex":{"threadStatus":{"type":"systemError"}}}`,
			`"agent_message_chunk","content":{"type":"text","text":"You've hit your usage limit.\n\n"}`) + endTurn,
		"error You've hit your usage limit.|end rate_limited",
	},
	"opencode sends output before the end": {
		updates(`"tool_call","toolCallId":"1","kind":"execute","status":"in_progress","rawInput":{"command":"ls"}`,
			`"tool_call_update","toolCallId":"1","content":[{"type":"content","content":{"type":"text","text":"notes.txt"}}]`,
			`"tool_call_update","toolCallId":"1","status":"completed"`) + endTurn + updates(`"agent_message_chunk","content":{"type":"text","text":"late"}`),
		"call Shell ls|result Shell notes.txt|end completed",
	},
}

func TestUpdatesBecomeWholeMessages(t *testing.T) {
	for name, dialect := range dialects {
		s, hear := inTurn(t)
		hear(dialect.output)
		var got []string
		for _, m := range s.host.writes.unsaved["s"].Messages {
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(m.Kind, m.Tool, m.Text, m.Outcome)), " "))
		}
		if diff := cmp.Diff("start|prompt go|"+dialect.want, strings.Join(got, "|")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAnAskShowsAllThatItsCallWouldDo(t *testing.T) {
	for call, want := range map[string]string{
		`{"kind":"execute","rawInput":{"command":"ls","cwd":"/"}}`:                           "Folder: /\n\nls",
		`{"kind":"execute","title":"touch notes.txt"}`:                                       "touch notes.txt",
		`{"kind":"edit","content":[{"type":"diff","path":"f","oldText":"a","newText":"b"}]}`: "--- f\n+++ f\n@@\n-a\n+b\n",
		`{"kind":"fetch","rawInput":{"url":"u"}}`:                                            "Address: u",
	} {
		s, hear := inTurn(t)
		hear(request(1, call))
		if got := s.observation.Ask.Detail; got != want {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}

func TestOpenAsksAreBounded(t *testing.T) {
	s, hear := inTurn(t)
	for id := range maxAsks + 5 {
		hear(request(id, "{}"))
	}
	if state, _ := s.host.Status("s"); len(state.Asks) != maxAsks {
		t.Errorf("%d asks are open", len(state.Asks))
	}
}

func TestAStalledSubscriberIsWarnedAndThenDropped(t *testing.T) {
	s, hear := inTurn(t)
	sub, err := s.host.Subscribe("s", Watch{Backlog: 16})
	must(t, err)
	hear(updates(`"plan"`))
	sub.waitingSince = time.Now().Add(-2 * patience)
	hear(strings.Repeat(updates(`"plan"`), 30))
	events, err := sub.Next(t.Context(), 0)
	must(t, err)
	if len(events) != 17 || events[12].Type != "slow_client_warning" || string(events[16].Data) != fmt.Sprintf(`{"droppedAfter":%d,"reason":"queue_overflow"}`, events[15].ID) {
		t.Errorf("got %d events, which end in %s", len(events), events[len(events)-1].Data)
	}
}

func FuzzChildOutput(f *testing.F) {
	for _, dialect := range dialects {
		f.Add(dialect.output)
	}
	f.Add(request(1, `{"_meta":{"qwenInteractionKind":"user_question","qwenQuestions":[{"options":7},null]}}`) + `{"method":"$/cancel_request","params":{"requestId":1}}`)
	f.Add("\xff\n[]\n" + updates("\r\"plan\"") + `{"id":1,"error":"no"}` + "\n" + endTurn)
	f.Fuzz(func(t *testing.T, output string) {
		s, hear := inTurn(t)
		hear(output + "\n" + endTurn)
		terminals := 0
		finished, _, _ := s.replayLocked().Events(0)
		for _, e := range append(finished, s.ring.events...) {
			if !json.Valid(e.Data) || session.Clean(string(e.Data)) != string(e.Data) {
				t.Errorf("%s has the data %q", e.Type, e.Data)
			}
		}
		for _, e := range s.ring.events {
			if strings.HasPrefix(e.Type, "turn_") {
				terminals++
			}
		}
		if len(s.terminals) != 1 || terminals != 1 && s.ring.firstID() == 1 {
			t.Errorf("%d terminals were sent, and %d noted", terminals, len(s.terminals))
		}
	})
}
