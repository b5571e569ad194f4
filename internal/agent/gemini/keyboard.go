package gemini

import (
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard has no way to set a draft aside, since Gemini CLI has none.
var keyboard = &agent.Keyboard{
	Read:    readInput,
	Literal: agent.PlainPrompt("Gemini CLI", lazyregexp.New(`^/\S*`)),
	Submit:  []session.Key{session.Enter},
	Clear:   []session.Key{"C-c"},
	Stop:    []session.Key{session.Escape},

	TitleStatus: titleStatus,
}

func titleStatus(title string) session.Status {
	switch mark, _, _ := strings.Cut(title, "  "); mark {
	case "✋":
		return session.Blocked
	case "✦", "⏲": // the latter while a command prints nothing
		return session.Working
	default:
		return session.Unknown
	}
}

var (
	// The input lies between half blocks, as do the prompts in the conversation, or between rules where colours are off.
	inputTop    = lazyregexp.New(`^(▄{10,}|─{10,})$`)
	inputBottom = lazyregexp.New(`^(▀{10,}|─{10,})$`)
	inputStart  = lazyregexp.New(`^ (>|\*|!|\(r:\))(?: (.*))?$`)
	// choice is the cursor of a dialog. A setting keeps the input on the screen below one.
	choice = lazyregexp.New(`^ ?│ +● +\d+\. `)
	// restart follows a trust or login dialog that is over, but stays on the screen.
	restart = lazyregexp.New(`^[ ▝▜▄]*Gemini CLI (is restarting|v\d)`)
	// notFooter starts a line of the conversation or of a dialog.
	notFooter = lazyregexp.New(`^ ?[╭│╰✦ℹ✕⚠]`)
	spinner   = lazyregexp.New(`^ ?[\x{2800}-\x{28ff}] |\(esc to cancel, `)
)

// placeholders are what an input without text shows: the usual one, and that of vim's insert mode.
var placeholders = []string{"Type your message or @path/to/file", "Press 'Esc' for NORMAL mode."}

const (
	vimNormal = "Press 'i' for INSERT mode."
	// statusHeight is how far above the input the spinner may be.
	statusHeight = 10
)

func readInput(screen session.Screen) agent.Input {
	lines := screen.Lines
	for i, line := range screen.Lines {
		if restart.MatchString(line) {
			lines = screen.Lines[i:]
		}
	}
	if slices.ContainsFunc(lines, choice.MatchString) {
		return agent.Input{State: agent.InDialog}
	}
	bottom := len(lines) - 1
	for bottom >= 0 && !inputBottom.MatchString(lines[bottom]) {
		bottom--
	}
	first := bottom
	for first > 0 && !inputTop.MatchString(lines[first-1]) {
		first--
	}
	if first <= 0 || !inputStart.MatchString(lines[first]) || slices.ContainsFunc(lines[bottom:], notFooter.MatchString) {
		return agent.Input{}
	}
	start := inputStart.FindStringSubmatch(lines[first])
	text := strings.Join(append([]string{start[2]}, lines[first+1:bottom]...), "\n")
	text = strings.ReplaceAll(text, "\n   ", "\n")
	// The line below the input tells it from an equal prompt in the conversation.
	input := agent.Input{Anchors: append([]string{lines[first]}, lines[bottom+1:min(bottom+2, len(lines))]...)}
	input.Working = slices.ContainsFunc(lines[max(first-statusHeight, 0):first], spinner.MatchString)
	shellHasKeys := slices.ContainsFunc(lines, func(line string) bool {
		return strings.Contains(line, "│") && (strings.Contains(line, "(Focused)") || strings.Contains(line, "to unfocus)"))
	})
	words := strings.Join(strings.Fields(text), " ")
	switch {
	case start[1] == "!" || start[1] == "(r:)" || shellHasKeys || strings.HasPrefix(text, "/") || words == vimNormal:
		input.State = agent.InMode
	case strings.HasPrefix(text, "  ") && slices.Contains(placeholders, words):
		input.State = agent.Empty
	default:
		input.State, input.Text = agent.Draft, text
	}
	return input
}
