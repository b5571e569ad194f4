package claude

import (
	"slices"
	"strings"
	"unicode/utf8"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard has no key that a dialog takes for an answer. Dialogs ignore pastes too.
var keyboard = &agent.Keyboard{
	Read: readInput, Literal: literal,
	// This is Ctrl+J: Shift+Enter would swallow a backslash before it. A text that is pasted whole
	// reaches the model marked as pasted content, and not as the user's own words.
	LineBreak: "\x1b[106;5u", MostPastes: 300,
	Submit: []session.Key{"C-x", "C-s"},
	Stop:   []session.Key{session.Escape},

	LimitMenu: lazyregexp.New(`What do you want to do\?\s+(?:.*\n){0,4}[ ❯]*\d\. Stop and wait for limit to reset\s+(?:.*\n){0,8} *Enter to confirm · Esc to cancel\s*$`),
}

var (
	// command matches what Claude Code takes for a command of its own, even after spaces. A path is none.
	command = lazyregexp.New(`^(/[\w:.-]*(\s|$)|(exit|quit|:q!?|:wq!?)$)`)
	// rule may hold the session's name, or how many lines of the input are out of sight.
	rule       = lazyregexp.New(`^─(.*─)?$`)
	dialogHint = lazyregexp.New(`(^ ?|· )Esc to (cancel|exit|close)|^ ?❯ \d+\. `)
	// These two are the signs of an input that is not the session's prompt.
	otherPlaceholder = lazyregexp.New(`^(Message @|describe a task for)`)
	otherFooter      = lazyregexp.New(`(?i)^  (! for |search prompts:|no matching prompt:)|\benter to `)
)

func literal(text string) (string, error) {
	if command.MatchString(text) {
		return "", session.Refuse(session.Invalid, "agent_command", "Claude Code would take this for a command of its own, not for a prompt; begin with another word")
	}
	if strings.HasPrefix(text, "!") { // as the first character, it switches to shell mode
		text = " " + text
	}
	return text + " ", nil // the space closes the pop-up of a last @word
}

// readInput looks for the input between the last two rules, with only an indented footer below.
func readInput(s session.Screen) agent.Input {
	bottom := lastUnindented(s.Lines)
	if bottom < 0 || !rule.MatchString(s.Lines[bottom]) {
		return readDialog(s)
	}
	top := lastUnindented(s.Lines[:bottom])
	scrolled := top >= 0 && strings.Contains(s.Lines[top], "─ ↑ ")
	if !scrolled {
		top--
	}
	if top < 0 || top+1 == bottom || !rule.MatchString(s.Lines[top]) {
		return readDialog(s)
	}
	first, footer := s.Lines[top+1], s.Lines[bottom+1:]
	shown, prompted := strings.CutPrefix(first, "❯\u00a0")
	in := agent.Input{
		Anchors: []string{s.Lines[bottom-1], s.Lines[len(s.Lines)-1]},
		Working: mentions(footer, "esc to interrupt"), Inserting: mentions(footer, "-- INSERT --"),
	}
	switch {
	case strings.HasPrefix(first, "!"), slices.ContainsFunc(footer, otherFooter.MatchString):
		in.State = agent.InMode
		return in
	case !prompted && !scrolled:
		return readDialog(s)
	}
	text := strings.TrimSpace(strings.TrimPrefix(strings.Join(s.Solid[top+1:bottom], "\n"), "❯"))
	// The cursor is drawn solid, on the first character of a placeholder.
	placeholder := text != strings.TrimSpace(shown) && utf8.RuneCountInString(text) <= 1 && top+2 == bottom
	switch {
	case placeholder && otherPlaceholder.MatchString(shown):
		in.State = agent.InMode
	case placeholder || text == "":
		in.State = agent.Empty
	default:
		in.State, in.Text = agent.Draft, text
		// There is one stash, which a second draft would replace. It comes back after the next turn.
		if !mentions(s.Lines[max(top-1, 0):top], "stash") && !mentions(footer, "stash") {
			in.SetAside = []session.Key{"C-s"}
		}
	}
	return in
}

func readDialog(s session.Screen) agent.Input {
	const reach = 3 // the hints may wrap
	for _, line := range s.Lines[max(len(s.Lines)-reach, 0):] {
		if dialogHint.MatchString(line) {
			return agent.Input{State: agent.InDialog, Anchors: []string{line}}
		}
	}
	return agent.Input{}
}

// lastUnindented returns the index of the last line that has text in its first two columns, or -1.
func lastUnindented(lines []string) int {
	i := len(lines) - 1
	for i >= 0 && (lines[i] == "" || strings.HasPrefix(lines[i], "  ")) {
		i--
	}
	return i
}

func mentions(lines []string, text string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}
