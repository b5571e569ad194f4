package codex

import (
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard has no key that a dialog takes for an approval. Dialogs ignore pastes too.
var keyboard = &agent.Keyboard{
	Read: readInput, Literal: literal,
	// This is Shift+Enter: Ctrl+J would move a dialog's selection. Codex reads 1024 bytes at
	// a time, and if they hold a whole paste or key, leaves the rest unread until more arrives.
	LineBreak: "\x1b[13;2u", MostPastes: 100, MostBytes: 1000,
	Submit: []session.Key{session.Tab},
	Stop:   []session.Key{session.Escape},

	LimitMenu: lazyregexp.New(`Approaching rate limits\s+Switch to .*\n(?:.*\n){1,10} *enter select · esc back\s*$`),
	PlanMenu:  lazyregexp.New(`^ *Implement this plan\?`),

	TitleStatus: titleStatus, TitleNames: titleNames,
}

const placeholder = "Ask Codex to do anything"

var (
	option = lazyregexp.New(`^ *› \d+\. `)
	// keyHint is in the footer of every dialog and search, and while an editor is open.
	// After one Esc, the input's own has "esc again".
	keyHint   = lazyregexp.New(`(?i)(^  |· |\| )(press )?(enter|esc)\b|reverse-i-search|Save and close`)
	turnClock = lazyregexp.New(`^[•◦] .*\(\d+[hms]\b.*(• esc|…$)`)
)

func literal(text string) (string, error) {
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "/") { // after a space it is no command, and Codex trims that
		text = " " + text
	}
	return text + " ", nil // the space closes the pop-up of a last @word or $word
}

// readInput looks for the input at the foot of the screen: a line that begins
// with a solid "›", more lines, a blank one, and a short footer.
func readInput(s session.Screen) agent.Input {
	const longestFooter = 5
	gap := len(s.Lines) - 1
	for gap >= 0 && strings.HasPrefix(s.Lines[gap], "  ") {
		gap--
	}
	footer := s.Lines[gap+1:]
	if gap < 1 || len(footer) == 0 || len(footer) > longestFooter {
		return agent.Input{}
	}
	top := gap - 1
	for top > 0 && (s.Lines[top] == "" || strings.HasPrefix(s.Lines[top], "  ")) {
		top--
	}
	above := s.Lines[max(top-4, 0):top]
	in := agent.Input{Anchors: []string{s.Lines[top], footer[len(footer)-1]}, Working: slices.ContainsFunc(above, turnClock.MatchString)}
	text := strings.TrimSpace(strings.TrimPrefix(strings.Join(s.Solid[top:gap], "\n"), "›"))
	hinted := slices.ContainsFunc(footer, func(line string) bool { return keyHint.MatchString(line) && !strings.Contains(line, "esc again") })
	switch {
	case hinted && slices.ContainsFunc(s.Lines[top:gap], option.MatchString):
		return agent.Input{State: agent.InDialog, Anchors: footer}
	case s.Lines[gap] != "":
		return agent.Input{}
	case hinted, strings.HasPrefix(s.Lines[top], "!"):
		in.State = agent.InMode
	case !strings.HasPrefix(s.Solid[top], "›"): // it is faint in the conversation, and while the input is disabled
		return agent.Input{}
	case text == "" || text == placeholder:
		in.State = agent.Empty
	default:
		in.State, in.Text = agent.Draft, text
		// Ctrl+C moves a draft into the history, where it then lies behind the reply. It would close a menu.
		if !option.MatchString(s.Lines[top]) {
			in.SetAside, in.BringBack = []session.Key{"C-c"}, []session.Key{session.Up, session.Up}
		}
	}
	return in
}
