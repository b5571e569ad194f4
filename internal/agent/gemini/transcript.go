package gemini

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// parser reads a patch log, in which a record is written again whenever it grows.
//
// A reply never ends a turn here. Gemini CLI adds a tool call to its reply only
// once the tool has ended, so until then a wait for permission looks the same as
// a finished turn.
type parser struct {
	path, parentID string
	projects       *projects

	Records agent.Recent[taken]
	Placed  bool // the directory is known
	Begun   bool // something has been said
	InTurn  bool
	// Replaying says that the conversation is being written again under new ids,
	// as happens after a denial.
	Replaying bool
	Last      session.Time // of the latest message, for those that have no date
}

// taken is what has been added of one record.
type taken struct {
	_      struct{} `cbor:",toarray"`
	Said   bool
	Tokens session.Tokens
	Calls  int
}

func newParser(path string, known *projects) agent.Parser {
	p := &parser{path: path, projects: known}
	_, p.parentID = locate(path)
	return p
}

// Parse implements agent.Parser.
func (p *parser) Parse(line string, b *session.Batch) {
	switch r := readRecord(gjson.Parse(line)); {
	case r.set.Exists():
		patch := readRecord(r.set)
		b.Details.Merge(session.Details{Title: patch.summary})
		// The list that it sets is the model's context, which drops cancelled turns.
		p.Replaying = p.Replaying && !patch.messages.Exists()
	case r.rewind.Exists():
		p.notice(&r, b, "Conversation rewound")
	case r.kind == "" && r.sessionID != "":
		p.header(&r, b)
	default:
		p.message(&r, b)
	}
}

func (p *parser) header(r *record, b *session.Batch) {
	p.place(b, r.directories.Get("0").Str)
	b.Details.Merge(session.Details{ParentID: p.parentID, Title: r.summary})
	for _, object := range r.messages.ForEach {
		m := readRecord(object)
		p.message(&m, b)
	}
}

func (p *parser) place(b *session.Batch, otherwise string) {
	if !p.Placed {
		directory := cmp.Or(p.projects.directoryOf(p.path), otherwise)
		b.Details.Merge(session.Details{Directory: directory})
		p.Placed = directory != ""
	}
}

func (p *parser) message(r *record, b *session.Batch) {
	// A replay names no model, so one that was cut short ends at the next response.
	p.Replaying = p.Replaying && r.model == ""
	if p.Replaying {
		return
	}
	had, isNew := p.Records.At(r.id)
	switch r.kind {
	case "gemini":
		p.response(r, b, had)
	case "user":
		if isNew {
			p.user(r, b)
		}
	case "info", "warning", "error":
		if isNew {
			p.report(r, b)
		}
	default:
		b.Unknown++
	}
}

func (p *parser) add(r *record, b *session.Batch, m session.Message) {
	m.At = cmp.Or(m.At, r.at, p.Last)
	p.Begun, p.Last = true, m.At
	b.Add(m)
}

// notice leaves out what precedes the conversation, such as warnings at launch.
func (p *parser) notice(r *record, b *session.Batch, text string) {
	if p.Begun && !agent.Blank(text) {
		p.add(r, b, session.Message{Kind: session.Notice, Text: text})
	}
}

func (p *parser) endTurn(r *record, b *session.Batch, outcome session.Outcome, resetAt session.Time) {
	if p.InTurn {
		p.InTurn = false
		p.add(r, b, session.Message{Kind: session.TurnEnd, Outcome: outcome, ResetAt: resetAt})
	}
}

// injected matches what Gemini CLI puts around the words of a prompt.
var injected = lazyregexp.New(`(?s)<session_context>.*</session_context>|<hook_context>.*?</hook_context>|--- Content from referenced files ---.*`)

func (p *parser) user(r *record, b *session.Batch) {
	if r.content.Get("#(functionResponse)").Exists() {
		return // the results again, as the model is sent them
	}
	text, _ := agent.Speech(r.content)
	if p.Begun && agent.HasPrefix(text, "<session_context>") {
		p.Replaying = true
		return
	}
	if typed, _ := agent.Speech(r.typed); typed != "" {
		text = typed
	}
	text = strings.TrimSpace(injected.ReplaceAllString(text, ""))
	switch {
	case text == "" || agent.HasPrefix(text, "Here is the user's editor context", "Here is a summary of changes in the user's editor context",
		"- **Workspace Directories:**"):
	case text == "Please continue." && p.InTurn,
		agent.HasPrefix(text, "System: Potential loop detected", "System: Please continue.", "I ran the following shell command:"):
		p.notice(r, b, text)
	default:
		kind := session.Prompt
		if p.parentID != "" {
			kind = session.Brief
		}
		p.place(b, "")
		p.InTurn = true
		p.add(r, b, session.Message{Kind: session.TurnStart})
		p.add(r, b, session.Message{Kind: kind, Text: text})
	}
}

// limited matches an API error's status, or the advice that follows only a 429.
var limited = lazyregexp.New(`code[\\": ]+429\b|RESOURCE_EXHAUSTED|request a quota increase|Possible quota limitations|` +
	`exhausted your (daily quota|capacity)|exceeded your current quota`)

// report reads what Gemini CLI itself told the user. Slash commands report errors
// in the same way, so only the API's end a turn.
func (p *parser) report(r *record, b *session.Batch) {
	switch text, _ := agent.Speech(r.content); {
	case text == "Request cancelled." || text == "User cancelled the request.":
		if p.InTurn {
			p.notice(r, b, "Interrupted by the user")
			p.endTurn(r, b, session.Cancelled, 0)
		}
	case r.kind == "error" && p.Begun && agent.HasPrefix(text, "[API Error"):
		p.add(r, b, session.Message{Kind: session.APIError, Text: explain(text)})
		if limited.MatchString(text) {
			p.endTurn(r, b, session.RateLimited, agent.ResetTime(text, r.at))
		} else {
			p.endTurn(r, b, session.Failed, 0)
		}
	case r.content.Get("#(inlineData)").Exists(): // a file that a call has read, as the model is sent it
	case !agent.HasPrefix(text, "This request failed. Press F12"):
		p.notice(r, b, text)
	}
}

// explain returns the message in an error that quotes the API's whole answer.
func explain(text string) string {
	for range 2 { // a proxy's answer may quote another
		start := strings.Index(text, "{")
		if start < 0 {
			break
		}
		text = cmp.Or(gjson.Get(text[start:], "error.message").Str, text)
	}
	return text
}
