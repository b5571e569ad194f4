package hosttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

var tag = regexp.MustCompile(`\[([a-z]+)(?: (\d+))?\]`)

type turn struct {
	*agent
	id        json.RawMessage
	session   string
	cancelled chan struct{}
	said      []byte // the updates that a load replays
}

func (a *agent) prompt(id json.RawMessage, session, text string) {
	t := &turn{agent: a, id: id, session: session, cancelled: make(chan struct{}), said: line(chunk("user_message_chunk", text))}
	a.cancels.Store(session, t.cancelled)
	a.deaf.Store(strings.Contains(text, "[deaf]"))
	go func() {
		for _, m := range tag.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(m[2])
			t.act(m[1], n)
			if t.id == nil {
				return
			}
		}
		t.say("You said: ")
		t.say(text)
		t.stop("end_turn")
	}()
}

// act does what a tag says. One that ends the turn clears t.id.
func (t *turn) act(tag string, n int) {
	switch tag {
	case "think":
		t.tell(chunk("agent_thought_chunk", "Let me think."))
	case "tool", "permission":
		t.runTool(tag == "permission")
	case "question":
		t.askQuestion()
	case "form":
		t.say("Told " + (<-t.elicit(object{})).Get("result").Raw + ". ")
	case "aside":
		t.elicit(object{"codex": object{"delivery": "async"}})
	case "clear":
		t.send(object{"method": "_claude/sdkMessage", "params": object{"sessionId": t.session, "message": object{"subtype": "init", "session_id": uuid.NewString()}}})
	case "withdraw":
		id, answer := t.ask(object{"toolCallId": uuid.NewString(), "title": "Never mind"})
		t.send(object{"method": "$/cancel_request", "params": object{"requestId": id}})
		<-answer
	case "request":
		_, answer := t.request("fs/read_text_file", object{"sessionId": t.session, "path": "notes.txt"})
		t.say(fmt.Sprintf("Refused with %s. ", (<-answer).Get("error.code")))
	case "plan":
		t.proposePlan()
	case "settings":
		t.say(fmt.Sprintf("model=%s mode=%s ", t.current(t.session, "model"), t.current(t.session, "mode")))
	case "signedout":
		t.refuse(t.id, -32000, "Authentication required")
		t.id = nil
	case "title":
		t.tell(object{"sessionUpdate": "session_info_update", "title": "Scripted title"})
	case "pid":
		t.say(fmt.Sprintf("pid=%d hosted=%s ", os.Getpid(), os.Getenv("WHOWAITS_HOSTED")))
	case "slow":
		t.stream()
	case "flood":
		for i := range n {
			t.tell(object{"sessionUpdate": "plan", "entries": []object{{"content": fmt.Sprintf("Step %0200d", i), "priority": "low", "status": "pending"}}})
		}
	case "big":
		t.say(strings.Repeat("0123456789abcde ", n<<16))
	case "junk":
		t.print([]byte("Loaded cached credentials.\n\n\xff\x00\n[1]\n{\"id\":" + string(t.id) + ",\"level\":\"info\"}\n{\"method\":\"session/update\",\"params\":7}\n" +
			"{\"id\":\"nobody\",\"result\":{}}\n{\"method\":\"session/update\",\"params\":{\"sessionId\":\"nobody\",\"update\":{}}}\n{\"cut\":\n"))
	case "hang", "late":
		t.say("Waiting. ")
		<-t.cancelled
		if tag == "hang" {
			t.stop("cancelled")
		}
	case "stuck", "deaf":
		t.say("Waiting. ")
		t.id = nil
	case "spawn":
		t.spawn()
	case "error":
		t.failWith("Scripted failure")
	case "limit":
		t.failWith("429 Too many requests; retry in 2h")
	case "doomed":
		t.tell(object{"sessionUpdate": "session_info_update", "_meta": object{"codex": object{"threadStatus": object{"type": "systemError"}}}})
		t.say("Scripted failure\n\n")
		t.stop("end_turn")
	case "crash":
		exit("told to crash")
	}
}

func chunk(kind, text string) object {
	return object{"sessionUpdate": kind, "content": object{"type": "text", "text": text}}
}

func (t *turn) tell(update object) {
	text := line(update)
	t.said = append(t.said, text...)
	t.update(t.session, text)
}

func (t *turn) say(text string) { t.tell(chunk("agent_message_chunk", text)) }

func (t *turn) stop(reason string) {
	t.keep(t.session, t.said)
	t.answer(t.id, object{"stopReason": reason})
	t.id = nil
}

func (t *turn) failWith(message string) {
	t.keep(t.session, t.said)
	t.refuse(t.id, -32603, message)
	t.id = nil
}

func (t *turn) stream() {
	for i := range 20 {
		select {
		case <-t.cancelled:
			t.stop("cancelled")
			return
		case <-time.After(100 * time.Millisecond):
			t.say(fmt.Sprint(i+1, " "))
		}
	}
}

func (t *turn) ask(call object) (int64, <-chan gjson.Result) {
	return t.request("session/request_permission", object{"sessionId": t.session, "toolCall": call, "options": []object{
		{"optionId": "allow", "name": "Allow", "kind": "allow_once"}, {"optionId": "reject", "name": "Reject", "kind": "reject_once"},
	}})
}

func (t *turn) runTool(askFirst bool) {
	id, option := uuid.NewString(), "allow"
	t.tell(object{"sessionUpdate": "tool_call", "toolCallId": id, "name": "Bash", "title": "Terminal", "kind": "execute", "status": "pending", "rawInput": object{}})
	t.tell(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "title": "npm test", "rawInput": object{"command": "npm test"}})
	if askFirst {
		_, answer := t.ask(object{"toolCallId": id, "title": "npm test", "kind": "execute", "rawInput": object{"command": "npm test"}})
		option = cmp.Or((<-answer).Get("result.outcome.optionId").Str, "cancelled")
		defer t.say("Given " + option + ". ")
	}
	status, output := "completed", "12 passed"
	if option != "allow" {
		status, output = "failed", "Not allowed"
	}
	t.tell(object{
		"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status,
		"content": []object{{"type": "content", "content": object{"type": "text", "text": output}}},
	})
}

func (t *turn) askQuestion() {
	id, questions := uuid.NewString(), []object{{"header": "Colour", "question": "Which colour?", "options": []object{
		{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"},
	}}}
	_, answer := t.ask(object{
		"toolCallId": id, "title": "Ask the user", "rawInput": object{"questions": questions},
		"_meta": object{"toolName": "ask_user_question", "qwenInteractionKind": "user_question", "qwenQuestions": questions},
	})
	told := cmp.Or((<-answer).Get("result.answers.0").Str, "nothing")
	t.tell(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed", "rawOutput": told})
	t.say("Told " + told + ". ")
}

func (t *turn) elicit(meta object) <-chan gjson.Result {
	_, answer := t.request("elicitation/create", object{
		"sessionId": t.session, "mode": "form", "message": "How many?", "_meta": meta,
		"requestedSchema": object{"type": "object", "required": []string{"count"}, "properties": object{"count": object{"type": "integer"}}},
	})
	return answer
}

func (t *turn) spawn() {
	self := Command()
	if !slices.Contains(os.Args, marker) {
		self = self[:1]
	}
	cmd := &exec.Cmd{Path: self[0], Args: append(self, "-state", t.state, "-stubborn", "-idle"), SysProcAttr: ownGroup()}
	if err := cmd.Start(); err != nil {
		exit(err)
	}
	t.say(fmt.Sprintf("spawned=%d ", cmd.Process.Pid))
}
