package qwen

import (
	"slices"
	"strings"
	"unicode/utf8"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard has no way to set a draft aside: Qwen Code empties its stash with the next prompt.
var keyboard = &agent.Keyboard{
	Read:    readInput,
	Literal: agent.PlainPrompt("Qwen Code", lazyregexp.New(`^(/\S*|\?btw\b|(exit|quit|:w?q!?)$)`)),
	// Ctrl+Q queues, which sends when no turn runs. Unlike Enter, it confirms no dialog.
	Submit: []session.Key{"C-q"},
	// Line by line, since Ctrl+C would be the first of the two that make it exit.
	Clear: slices.Repeat([]session.Key{"C-u", session.Backspace}, 20),
	Stop:  []session.Key{session.Escape},

	StopNeedsEmpty: true,
	// A paste of three characters or more that names a file, as "docs" may, would become a mention of it.
	LongestPaste: 2, MostPastes: 40, LineBreak: "\x1b[200~\r\x1b[201~",
}

var (
	// The conversation is indented, so only the input has these at the margin. Its upper rule may hold the session's name.
	rule       = lazyregexp.New(`^──.*─$`)
	inputStart = lazyregexp.New(`^(>|\*|!|\(r:\))(?: (.*))?$`)
	choice     = lazyregexp.New(`^[ │]+[›❯] +\d+\. |^ +[\x{2800}-\x{28ff}] Waiting for user confirmation`)
	working    = lazyregexp.New(`esc to cancel\)|^  Enter to steer`)
)

const (
	placeholder    = "Type your message or @path/to/file"
	vimPlaceholder = "Press 'i' for INSERT mode and 'Esc' for NORMAL mode."
	// endOfLine follows the cursor when that is at the end of a line.
	endOfLine = "\u200b"
	// statusHeight is how far above the input the spinner may be.
	statusHeight = 6
)

func readInput(screen session.Screen) agent.Input {
	lines := screen.Lines
	bottom := len(lines) - 1
	for bottom >= 0 && !rule.MatchString(lines[bottom]) {
		bottom--
	}
	first := bottom
	for first > 0 && !rule.MatchString(lines[first-1]) {
		first--
	}
	found := first > 0 && inputStart.MatchString(lines[first])
	if !found {
		first, bottom = 0, 0
	}
	if slices.ContainsFunc(lines[bottom:], choice.MatchString) {
		return agent.Input{State: agent.InDialog}
	}
	if !found {
		return agent.Input{}
	}
	start := inputStart.FindStringSubmatch(lines[first])
	text := strings.Join(append([]string{start[2]}, lines[first+1:bottom]...), "\n")
	text = strings.ReplaceAll(text, "\n  ", "\n")
	input := agent.Input{Anchors: []string{lines[first]}}
	input.Working = slices.ContainsFunc(lines[max(first-statusHeight, 0):], working.MatchString)
	words, footer := strings.Join(strings.Fields(text), " "), strings.Join(lines[bottom:], "\n")
	vimNormal := strings.Contains(footer, "-- NORMAL --") || words == vimPlaceholder && !strings.Contains(footer, "-- INSERT --")
	switch {
	case start[1] == "!" || start[1] == "(r:)" || vimNormal || strings.HasPrefix(text, "/"):
		input.State = agent.InMode
	case strings.HasPrefix(text, "  ") && (words == placeholder || words == vimPlaceholder), isSuggestion(text, screen.Uncoloured[first:bottom]):
		input.State = agent.Empty
	default:
		input.State, input.Text = agent.Draft, strings.ReplaceAll(strings.ReplaceAll(text, " "+endOfLine, ""), endOfLine, "")
	}
	return input
}

// isSuggestion reports whether text is what Qwen Code proposes in an empty input. All of that has a colour
// but its first character, the cursor. Of a draft, only a file's name or the mark of a long paste has one.
func isSuggestion(text string, uncoloured []string) bool {
	plain := utf8.RuneCountInString(strings.TrimSpace(strings.Join(uncoloured, "")))
	return plain <= 1 && utf8.RuneCountInString(text) > 1 && !strings.ContainsAny(text[:1], "@[") && !strings.Contains(text, endOfLine)
}
