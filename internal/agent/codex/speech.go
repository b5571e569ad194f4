package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// reviewStage says how far a /review has come. Codex words its request itself, and may record it twice.
type reviewStage int

const (
	noReview reviewStage = iota
	reviewBegun
	reviewBriefed
	reviewOver
)

// say adds a prompt or a reply, unless it is the last one again in another form.
func (p *parser) say(r *record, form string, kind session.Kind, text string) {
	if agent.Blank(text) {
		return
	}
	echo, echoForm := session.KeyOf(text, string(kind)), session.KeyOf(form)
	if echo == p.Echo && echoForm != p.EchoForm {
		return
	}
	p.Echo, p.EchoForm = echo, echoForm
	if kind == session.Reply {
		text = withoutMarkup(text)
	} else {
		p.Itemized = p.Itemized && p.InTurn
	}
	if text != "" {
		p.add(r, session.Message{Kind: kind, Text: text})
	}
}

func (p *parser) userEvent(r *record, form string, e gjson.Result) {
	p.SpeechEvents, p.Unconfirmed = true, nil
	if kind := e.Get("kind").Str; kind != "" && kind != "plain" {
		return
	}
	text := cmp.Or(e.Get("message").Str, agent.Text(e.Get("content")))
	if agent.Blank(text) && e.Get("images.#").Int()+e.Get("local_images.#").Int() > 0 {
		text = "[image]"
	}
	if !p.InTurn {
		p.leaveReplay(r, "")
	}
	if !injected(text) {
		p.userText(r, form, text)
	}
}

// userText adds what was sent to the model in the user's name.
func (p *parser) userText(r *record, form, text string) {
	switch {
	case p.Review == reviewBriefed && p.Echo == session.KeyOf(text, string(session.Brief)):
	case p.Review == reviewBegun:
		p.Review = reviewBriefed
		p.say(r, form, session.Brief, text)
	case p.Subagent && p.Replaying == "", strings.HasPrefix(text, initRequest):
		p.say(r, form, session.Brief, text)
	case strings.HasPrefix(text, compactRequest):
	default:
		if answers := answersIn(text); answers != "" {
			p.closeQuestions(r, answers)
			text = answers
		}
		p.closeQuestions(r, unanswered)
		p.say(r, form, session.Prompt, ownWords(text))
	}
}

// How the texts begin that Codex sends for /init and, in older versions, for /compact.
const (
	initRequest    = "Generate a file named AGENTS.md that serves as a contributor guide"
	compactRequest = "You have exceeded the maximum number of tokens"
)

var injectedStart = lazyregexp.New(`^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|skill|` +
	`user_action|user_shell_command|recommended_plugins|subagent_notification|permissions|hook_prompt|goal_context|codex_internal_context)[\s>])`)

// injected reports whether text is context that Codex gives the model in the user's name.
func injected(text string) bool { return injectedStart.MatchString(text[:min(len(text), 100)]) }

// ownWords cuts off what the editor extension and the desktop app put before a prompt: open
// files, the selection, attachments. A prompt that is nothing else keeps it.
func ownWords(text string) string {
	for _, heading := range []string{"## My request for Codex:", "## My request:"} {
		before, words, _ := strings.Cut(text, heading)
		if (before == "" || strings.HasSuffix(before, "\n")) && !agent.Blank(words) {
			return strings.TrimSpace(words)
		}
	}
	return text
}

func (p *parser) replyEvent(r *record, form string, e gjson.Result) {
	p.SpeechEvents = true
	if len(p.Questions) > 0 && e.Get("questions.#").Int() > 0 { // its call shows it
		return
	}
	p.say(r, form, session.Reply, cmp.Or(e.Get("message").Str, agent.Text(e.Get("content"))))
}

// heldPrompt is a prompt unless an event follows it, which then says better what was typed.
type heldPrompt struct {
	At   session.Time
	Text string
}

// mostHeld bounds, in bytes, each text that waits in a parser's state.
const mostHeld = 32 << 10

func held(text string) string {
	if len(text) > mostHeld {
		return strings.ToValidUTF8(text[:mostHeld], "") + "…"
	}
	return session.Clean(text)
}

// message reads a message as the model saw it. Most repeat an event or are injected context,
// so they count only where a rollout has no such events.
func (p *parser) message(r *record) {
	const form = "message"
	switch r.payload.Get("role").Str {
	case "assistant":
		if !p.SpeechEvents || p.Review == reviewOver {
			p.confirmPrompt(r)
			p.say(r, form, session.Reply, agent.Text(r.payload.Get("content")))
		}
	case "user":
		switch text := agent.Text(r.payload.Get("content")); {
		case injected(text):
			p.context(r, text)
		case p.SpeechEvents:
		case r.bare:
			p.userText(r, form, text)
		case !p.Subagent && !p.CommandEvents && !agent.HasPrefix(text, "<"):
			p.Unconfirmed = &heldPrompt{r.at, held(text)}
		}
	}
}

// confirmPrompt adds the prompt that no event has followed, if there is one.
func (p *parser) confirmPrompt(r *record) {
	if prompt := p.Unconfirmed; prompt != nil {
		p.Unconfirmed = nil
		p.userText(&record{at: prompt.At, batch: r.batch}, "message", prompt.Text)
	}
}

// context takes what is of use from injected text.
func (p *parser) context(r *record, text string) {
	switch {
	case agent.HasPrefix(text, "<user_shell_command>"):
		p.notice(r, strings.TrimSpace("!"+between(text, "<command>", "</command>")+"\n"+between(text, "<result>", "</result>")))
	case agent.HasPrefix(text, "<subagent_notification>"):
		if report := between(text, ">", "</subagent_notification>"); agent.ValidObject(report) {
			status := gjson.Get(report, "status")
			p.notice(r, "Message from a subagent: "+cmp.Or(status.Get("*").Str, status.String()))
		}
	case r.bare && agent.HasPrefix(text, "<environment_context>"):
		directory := cmp.Or(between(text, "<cwd>", "</cwd>"), between(text, "Current working directory:", "\n"))
		r.batch.Details.Merge(session.Details{Directory: directory})
	}
}

func between(text, from, to string) string {
	_, text, _ = strings.Cut(text, from)
	text, _, _ = strings.Cut(text, to)
	return strings.TrimSpace(text)
}

// agentMessage reads what another thread of the same family sent to this one.
func (p *parser) agentMessage(r *record) {
	author, content := r.payload.Get("author").Str, r.payload.Get("content")
	text := agent.Text(content)
	head, words, framed := strings.Cut(text, "\nPayload:\n")
	if !framed || !strings.HasPrefix(head, "Message Type: ") {
		head, words = "", text
	}
	if secret := cmp.Or(content.Get("#(encrypted_content).encrypted_content").Str, r.payload.Get("encrypted_content").Str); !encrypted(secret) {
		words += secret
	}
	recipient := r.payload.Get("recipient").Str
	// Paths are like /root/survey, and a task comes from above.
	if p.Subagent && (strings.HasPrefix(head, "Message Type: NEW_TASK") || head == "" && strings.HasPrefix(recipient, author+"/")) {
		p.add(r, session.Message{Kind: session.Brief, Text: cmp.Or(words, "Task "+recipient+" [encrypted]")})
	} else {
		p.notice(r, "Message from "+author+": "+cmp.Or(words, "[encrypted]"))
	}
}

// encrypted reports whether text is a message between agents as OpenAI's servers give
// it, which only they can read. Other providers leave it in words.
func encrypted(text string) bool {
	return strings.HasPrefix(text, cipherStart) || len(text) > 80 && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// cipherStart is how a Fernet token begins.
const cipherStart = "gAAAA"

var (
	planTags  = strings.NewReplacer("<proposed_plan>\n", "", "\n</proposed_plan>", "")
	directive = lazyregexp.New(`(?m)^::(git-[a-z-]+|code-comment|inbox-item|archive(-thread)?|automation-update|created-thread)\{.*\}[ \t]*$`)
	attribute = lazyregexp.New(`(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\w+))`)
)

// withoutMarkup puts into words, or drops, what a reply tells the desktop app to draw or do.
func withoutMarkup(reply string) string {
	if strings.HasPrefix(reply, "<proposed_plan>\n") {
		reply = planTags.Replace(reply)
	}
	if !strings.HasPrefix(reply, "::") && !strings.Contains(reply, "\n::") {
		return reply
	}
	return strings.TrimSpace(directive.ReplaceAllStringFunc(reply, func(line string) string {
		values := map[string]string{}
		for _, match := range attribute.FindAllStringSubmatch(line, -1) {
			values[match[1]] = strings.ReplaceAll(match[2], `\"`, `"`) + match[3]
		}
		title := cmp.Or(values["title"], values["name"])
		if title == "" {
			return ""
		}
		words := "**" + title + "** " + cmp.Or(values["body"], values["summary"], values["prompt"])
		if file := values["file"]; file != "" {
			words += " (`" + strings.TrimSuffix(file+":"+values["start"], ":") + "`)"
		}
		return words + "\n"
	}))
}
