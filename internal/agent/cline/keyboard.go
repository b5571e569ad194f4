package cline

import (
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// footerLines is how many lines the footer may have, once it wraps.
const footerLines = 6

const permissionTitle = " Cline needs permission"

var (
	command = lazyregexp.New(`^/\S*`)
	// longPaste is what the input shows for five lines or more. It begins with their first words.
	longPaste = lazyregexp.New(`(?s)^\[.*Pasted\s+\+\d+\s+lines\]$`)
	// spinner is left of the conversation's text, which cannot imitate it.
	spinner = lazyregexp.New(`^ [⠀-⣿] |^│ Queued messages:`)
	// overlay is a menu that is drawn over the screen, and may leave all of the input in view.
	overlay = lazyregexp.New(`Command Palette {3}|Esc to (close|go back)`)
)

func literal(text string) (string, error) { return agent.PlainPrompt("Cline", command)(text) }

// readInput reads the screen from its end: a footer, and above that the input between two rules,
// or else a dialog. A dialog that was answered through the hub stays, and still takes the keys.
func readInput(screen session.Screen) agent.Input {
	lines := aboveFooter(screen.Lines)
	if len(lines) == 0 {
		return agent.Input{}
	}
	rule := lines[len(lines)-1]
	if strings.Trim(rule, " ─") != "" {
		if title := slices.IndexFunc(lines, isDialogTitle); title >= 0 {
			return agent.Input{State: agent.InDialog, Anchors: lines[title:], Close: session.Escape}
		}
		return agent.Input{}
	}
	top := len(lines) - 2
	for top >= 0 && lines[top] != rule {
		top--
	}
	margin, _, _ := strings.Cut(rule, "─")
	if top < 0 || !strings.HasPrefix(lines[top+1], margin+"❯") {
		return agent.Input{}
	}
	var typed []string
	for _, line := range lines[top+1 : len(lines)-1] {
		typed = append(typed, strings.TrimSpace(strings.TrimPrefix(line, margin+"❯")))
	}
	text, above := strings.Join(typed, "\n"), lines[:top]
	input := agent.Input{Anchors: lines[top:], Working: slices.ContainsFunc(above, spinner.MatchString)}
	switch {
	case slices.ContainsFunc(above, overlay.MatchString), endsWithPopUp(above), strings.HasPrefix(text, "/"):
		input.State = agent.InMode
	case text == "Ask anything..." || text == "Plan something..." || text == "What can I do for you?":
		input.State = agent.Empty
	default:
		input.State, input.Text = agent.Draft, longPaste.ReplaceAllLiteralString(text, "[Pasted]")
	}
	return input
}

// aboveFooter returns the lines before the footer, less the empty ones at their end. It is nil unless the screen ends with the footer.
func aboveFooter(lines []string) []string {
	lines = trimEnd(lines)
	if len(lines) == 0 || !strings.HasSuffix(lines[len(lines)-1], "(Shift+Tab)") {
		return nil
	}
	for i := len(lines) - 1; i >= max(len(lines)-footerLines, 0); i-- {
		if strings.HasSuffix(lines[i], " Act (Tab)") {
			return trimEnd(lines[:i])
		}
	}
	return nil
}

func trimEnd(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func isDialogTitle(line string) bool {
	return line == permissionTitle || line == " Cline is asking a question"
}

// endsWithPopUp reports whether lines end with a box of commands or files to pick from.
func endsWithPopUp(lines []string) bool {
	return len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1], "╯") &&
		!slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "│ Queued messages:") })
}
