package host

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
)

const (
	maxMessageBytes = 1 << 20 // a longer one goes on in another
	maxResultLength = 100_000
	maxOpenCalls    = 256
)

// recorder turns the updates of a running turn into whole messages. It ignores what
// comes between turns, such as a replay.
type recorder struct {
	turn  session.Turn
	whole []session.Message
	shown shownTurns

	voice   string // of the message that is being streamed
	message session.Message
	text    strings.Builder
	calls   []*toolCall // those with no result yet
}

// toolCall gathers what is said of a call. Agents announce one before they know its input.
type toolCall struct {
	id, name, kind, title, input, output string
	at                                   session.Time
	written                              bool
	paths                                []string
	edits                                []session.FileEdit
	late                                 bool // its edits came after it was written
}

// take returns the messages that have become whole since the last call.
func (s *recorder) take() (messages []session.Message) {
	messages, s.whole = s.whole, nil
	return messages
}

func (s *recorder) write(m session.Message) {
	s.turn.Follow(&m)
	s.whole = append(s.whole, m)
	s.shown.add(m, false)
}

func (s *recorder) open(id string, now session.Time) {
	s.shown.turns = append(s.shown.turns, &shownTurn{Turn: Turn{ID: id, Start: now}})
	s.write(session.Message{Kind: session.TurnStart, At: now})
}

func (s *recorder) begin(id, prompt string, now session.Time) {
	s.open(id, now)
	s.write(session.Message{Kind: session.Prompt, At: now, Text: prompt})
}

// flush writes what is unfinished in a turn that ends, maybe with a failure.
func (s *recorder) flush(failure *Failure) {
	if failure != nil && strings.TrimSpace(s.text.String()) == failure.Message {
		s.text.Reset() // the agent said its error as a reply
	}
	s.endMessage()
	for _, c := range s.calls {
		s.writeCall(c)
	}
	s.calls = nil
}

// end writes what is unfinished, the failure if there is one, and then last.
func (s *recorder) end(last session.Message, failure *Failure) {
	s.flush(failure)
	if failure != nil {
		s.write(session.Message{Kind: session.APIError, At: last.At, Text: failure.Message})
	}
	s.write(last)
}

func (s *recorder) follow(u update, now session.Time) {
	switch {
	case !s.turn.Running:
	case u.text != "":
		if u.voice != s.voice || s.text.Len() > maxMessageBytes {
			s.endMessage()
			s.voice, s.message = u.voice, session.Message{Kind: session.Reply, At: now}
			if u.kind == "agent_thought_chunk" {
				s.message.Kind = session.Thinking
			}
		}
		s.text.WriteString(u.text)
	case u.kind == "tool_call" || u.kind == "tool_call_update":
		s.followCall(u.Result, now)
	}
}

func (s *recorder) endMessage() {
	s.message.Text = strings.TrimSpace(s.text.String())
	if s.message.Text != "" {
		s.write(s.message)
	}
	s.text.Reset()
	s.voice = ""
}

func (s *recorder) followCall(u gjson.Result, now session.Time) {
	c := s.call(u, now)
	switch status := u.Get("status").Str; status {
	case "completed", "failed":
		s.writeCall(c)
		s.shown.add(c.message(), true) // with what was said of it since it began
		result := session.Message{Kind: session.Result, At: now, CallID: c.id, Tool: c.tool(), Text: c.output, Failed: status == "failed"}
		if c.late {
			result.Action = session.EditAction(c.edits...)
			result.Action.Clean()
		}
		s.write(result)
		s.calls = slices.DeleteFunc(s.calls, func(other *toolCall) bool { return other == c })
	case "in_progress":
		s.writeCall(c)
	}
}

// asked notes the call that an ask is about, and returns it. That of a form is our own
// making, and is not recorded.
func (s *recorder) asked(u gjson.Result, isForm bool, now session.Time) session.Message {
	c := &toolCall{}
	if s.turn.Running && !isForm {
		c = s.call(u, now)
		s.writeCall(c)
	} else {
		c.merge(u)
	}
	return c.message()
}

// call returns the open call that u is about, with what u adds.
func (s *recorder) call(u gjson.Result, now session.Time) *toolCall {
	id := u.Get("toolCallId").Str
	i := slices.IndexFunc(s.calls, func(c *toolCall) bool { return c.id == id && id != "" })
	if i < 0 {
		s.endMessage()
		if len(s.calls) == maxOpenCalls {
			s.writeCall(s.calls[0])
			s.calls = s.calls[1:]
		}
		i, s.calls = len(s.calls), append(s.calls, &toolCall{id: id, at: now})
	}
	s.calls[i].merge(u)
	return s.calls[i]
}

func (s *recorder) writeCall(c *toolCall) {
	if !c.written {
		c.written = true
		s.write(c.message())
	}
}

func (c *toolCall) merge(u gjson.Result) {
	c.name = cmp.Or(c.name, u.Get("name").Str, u.Get("_meta.toolName").Str, all.Extension(u, agent.ToolName).Str)
	c.kind, c.title = cmp.Or(u.Get("kind").Str, c.kind), cmp.Or(u.Get("title").Str, c.title)
	if input := u.Get("rawInput"); input.IsObject() && input.Raw != "{}" {
		c.input = input.Raw
	}
	if edits := editsOf(u); len(edits) > 0 && !reflect.DeepEqual(edits, c.edits) {
		c.edits, c.late = edits, c.written
	}
	if paths := u.Get("locations.#.path").Array(); len(paths) > 0 {
		c.paths = nil
		for _, path := range paths {
			c.paths = append(c.paths, path.Str)
		}
	}
	// Until a call runs, its content describes it.
	if status := u.Get("status").Str; c.written && status != "pending" || status == "completed" || status == "failed" {
		output := cmp.Or(agent.Text(u.Get("content.#.content")), u.Get("rawOutput").Str, u.Get("rawOutput.output").Str)
		c.output = cmp.Or(session.Cut(output, maxResultLength), c.output)
	}
}

// toolNames name the tools of an agent that gives only their kind.
var toolNames = map[string]string{
	"execute": "Shell", "read": "Read", "edit": "Edit", "delete": "Delete", "move": "Move", "search": "Search", "fetch": "Fetch", "think": "Think",
}

func (c *toolCall) tool() string { return cmp.Or(c.name, toolNames[c.kind], "Tool") }

// actionKinds translates ACP's kinds.
var actionKinds = map[string]session.ActionKind{
	"execute": session.ActionCommand, "read": session.ActionRead, "search": session.ActionSearch, "fetch": session.ActionFetch,
	"edit": session.ActionEdit, "delete": session.ActionEdit, "move": session.ActionEdit,
}

func (c *toolCall) message() session.Message {
	kind := actionKinds[c.kind]
	if c.kind == "switch_mode" && gjson.Get(c.input, "plan").Exists() {
		kind = session.ActionPlan
	}
	m := agent.Tools{c.tool(): kind}.Call(c.id, c.tool(), c.input)
	m.At, m.Text = c.at, cmp.Or(m.Text, session.Cut(c.title, maxReason))
	a := m.Action
	if edit := session.EditAction(c.edits...); edit != nil {
		a.Kind, a.Summary, a.Paths, a.Edits = edit.Kind, edit.Summary, edit.Paths, edit.Edits
	} else if len(a.Paths) == 0 && (kind == session.ActionRead || kind == session.ActionEdit) {
		a.Paths = c.paths
	}
	a.Summary = cmp.Or(a.Summary, session.Excerpt(m.Text, session.SummaryLength))
	a.Clean()
	return m
}

// editsOf reads the diffs among a call's content.
func editsOf(u gjson.Result) (edits []session.FileEdit) {
	for _, c := range u.Get(`content.#(type=="diff")#`).Array() {
		const context = 3
		before, after := session.Clean(c.Get("oldText").Str), session.Clean(c.Get("newText").Str)
		if before != "" && after != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
			before, after = before+"\n", after+"\n" // a last line is not changed by having lines put after it
		}
		edits = append(edits, session.FileEdit{Path: session.Clean(c.Get("path").Str), Hunks: agent.Compare(before, after, context)})
	}
	return edits
}
