package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session/lazyregexp"
)

// contextTags wrap what an editor, or Claude Code, puts before or after a prompt.
var contextTags = []string{"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "browser_instruction", "fork-boilerplate"}

// withoutContext removes such blocks from both ends of text. One in the middle is a person's quotation.
func withoutContext(text string) string {
	for {
		rest := trimContext(strings.TrimSpace(text))
		if len(rest) == len(strings.TrimSpace(text)) {
			return text
		}
		text = strings.TrimSpace(rest)
	}
}

func trimContext(text string) string {
	if !strings.HasPrefix(text, "<") && !strings.HasSuffix(text, ">") {
		return text
	}
	for _, tag := range contextTags {
		opening, closing := "<"+tag+">", "</"+tag+">"
		if strings.HasPrefix(text, opening) {
			if _, after, closed := strings.Cut(text, closing); closed {
				return after
			}
		}
		if strings.HasSuffix(text, closing) {
			if at := strings.LastIndex(text, "\n"+opening); at >= 0 {
				return text[:at]
			}
		}
	}
	return text
}

var (
	commandStart   = lazyregexp.New(`^/([\pL\pN_:-]+)(\s|$)`)
	unknownCommand = lazyregexp.New(`^Unknown (skill|slash command|command): \S+$`)
)

// commandName returns the name of the slash command that text begins with, or "".
func commandName(text string) string {
	if match := commandStart.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// isBuiltIn reports whether text runs one of Claude Code's commands that are recorded as a user's own are.
func isBuiltIn(text string) bool {
	return slices.Contains([]string{
		"init", "review", "security-review", "pr-comments", "statusline", "insights", "team-onboarding", "compact",
	}, commandName(text))
}

// commandLine returns the slash command in a record's markup as it was typed, or "".
func commandLine(markup string) string {
	_, rest, _ := strings.Cut(markup, "<command-name>")
	name, rest, found := strings.Cut(rest, "</command-name>")
	if !found || !agent.HasPrefix(markup, "<command-") {
		return ""
	}
	_, args, _ := strings.Cut(rest, "<command-args>")
	if end := strings.LastIndex(args, "</command-args>"); end >= 0 {
		args = args[:end]
	}
	return strings.TrimSpace("/" + strings.TrimPrefix(strings.TrimSpace(name), "/") + " " + strings.TrimSpace(args))
}

// isPerson reports whether a record's origin, which older versions leave out, may be a person.
func isPerson(origin gjson.Result) bool {
	kind := cmp.Or(origin.Str, origin.Get("kind").Str)
	return kind == "" || kind == "human"
}

// sentByOthers reports whether a message comes from another session, or from a chat service.
func sentByOthers(origin gjson.Result, text string) bool {
	return slices.Contains([]string{"peer", "channel", "coordinator"}, origin.Get("kind").Str) || isRelayed(text)
}

func isRelayed(text string) bool {
	return agent.HasPrefix(text, "<cross-session-message", "<teammate-message", "<agent-message", `<channel source="`,
		"Another Claude session sent a message", "A peer session sent a message")
}

// isReport reports whether text, which stands where a prompt would, is in a form that programs write.
func isReport(text string) bool {
	return isRelayed(text) || agent.HasPrefix(text,
		"<task-notification>", "<bash-notification>", "<agent-notification>", `{"task_id":`, "<tick>", "<local-command-",
		"<bash-input>", "<bash-stdout>", "<bash-stderr>", "<user-memory-input>", "<mcp-resource-update", "<mcp-polling-update",
		"<user-prompt-submit-hook>", "<session-start-hook>", "<post-tool-use-hook>",
		"This session is being continued from a previous conversation", "Caveat: The messages below were generated")
}

var (
	envelope = lazyregexp.New(`(?s)<(?:cross-session-message|teammate-message|agent-message|channel)( [^>]*)?>(.*?)` +
		`</(?:cross-session-message|teammate-message|agent-message|channel)>`)
	senders = []string{"from-name", "teammate_id", "from", "user", "source"} // attributes, best first
)

// reportText returns a report as plain text. Of a relayed message that is its sender and its
// words, without the advice to the model that surrounds them.
func reportText(text string) string {
	if command, ok := strings.CutPrefix(text, "<bash-input>"); ok {
		return "! " + untag(command)
	}
	if !isRelayed(text) {
		return untag(text)
	}
	var messages []string
	for _, match := range envelope.FindAllStringSubmatch(text, -1) {
		messages = append(messages, "Message from "+sender(match[1])+": "+strings.TrimSpace(match[2]))
	}
	return cmp.Or(strings.Join(messages, "\n\n"), text)
}

func sender(attributes string) string {
	for _, name := range senders {
		_, rest, _ := strings.Cut(attributes, " "+name+`="`)
		if value, _, _ := strings.Cut(rest, `"`); value != "" {
			return value
		}
	}
	return "another session"
}

var (
	// plumbing names the elements that restate others, or are meant for a program.
	plumbing = strings.Fields(`command-message local-command-caveat forked-skill-launch task-id task-type shell-id agent-id
		tool-use-id output-file status note usage worktree tick`)
	// wrappers are the tags around what is worth reading.
	wrappers = lazyregexp.New(`^</?(command-[a-z]+|local-command-[a-z]+|bash-[a-z-]+|[a-z]+-notification|[a-z-]+-hook|` +
		`user-memory-input|mcp-[a-z]+-update( [^>]*)?|summary|result|event)>`)
)

// untag turns the markup around a command or a notification into plain text. Other tags are text.
func untag(text string) string {
	var parts []string
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			break
		}
		at += next
		if length := markupAt(text[at:]); length > 0 {
			parts, text, at = append(parts, strings.TrimSpace(text[:at])), text[at+length:], 0
		} else {
			at++
		}
	}
	return strings.Join(slices.DeleteFunc(append(parts, strings.TrimSpace(text)), agent.Blank), " ")
}

// markupAt returns the length of the markup that text begins with, or zero.
func markupAt(text string) int {
	const longestTag, longestPlumbing = 300, 4000
	start := text[:min(len(text), longestTag)]
	name, _, _ := strings.Cut(start[1:], ">")
	if slices.Contains(plumbing, name) {
		closing := "</" + name + ">"
		if end := strings.Index(text[:min(len(text), longestPlumbing)], closing); end >= 0 {
			return end + len(closing)
		}
	}
	return len(wrappers.FindString(start))
}
