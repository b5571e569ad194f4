package copilot

import (
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

func newKeyboard() *agent.Keyboard {
	return &agent.Keyboard{
		Read: readInput, Literal: literal, Answer: answerSteps, Shown: shownSession,
		// Ctrl+Q queues, which sends when no turn runs. Unlike Enter, it confirms no dialog.
		Submit: []session.Key{"C-q"},
		Clear:  slices.Repeat([]session.Key{"C-u", session.Backspace}, 20),
		// Esc would have to be pressed twice in quick succession. One Ctrl+C never makes it exit.
		Stop: []session.Key{"C-c"}, StopNeedsEmpty: true,
	}
}

// longestReply is how many bytes Copilot CLI takes as a prompt. It saves a longer paste as a file, and sends that file's name.
const longestReply = 20_000

// ownCommand matches a slash command, a shell's command, a task for GitHub's servers, and the words that make it exit.
var ownCommand = lazyregexp.New(`^([/!&]\S*|(?i:exit|quit|:[a-z]{1,3}!?|[$?])$)`)

func literal(text string) (string, error) {
	if len(text) > longestReply {
		return "", session.Refuse(session.Invalid, "not_a_prompt", "Copilot CLI takes at most %d bytes as a typed prompt", longestReply)
	}
	return agent.PlainPrompt("Copilot CLI", ownCommand)(text)
}

// shownSession reads the terminal's title, which is "NAME - GitHub Copilot", or less for a session with no name.
func shownSession(screen session.Screen) (title string, known bool) {
	title, known = strings.CutSuffix(screen.Title, "GitHub Copilot")
	return session.Excerpt(strings.TrimSuffix(title, " - "), session.TitleLength), known
}

// isRule goes by the margin: the conversation and a draft's further lines are indented.
func isRule(line string) bool { return line != "" && strings.Trim(line, "─") == "" }

// lastRule returns the index of the lowest rule, or -1.
func lastRule(lines []string) int {
	i := len(lines) - 1
	for i >= 0 && !isRule(lines[i]) {
		i--
	}
	return i
}

// boxAtEnd returns the lines in the box that ends a screen, if there is one, and whether its top is there too.
func boxAtEnd(lines []string) (inside []string, whole bool) {
	end := len(lines) - 1
	if end < 0 || !strings.HasPrefix(lines[end], "╰─") {
		return nil, false
	}
	first := end
	for first > 0 && strings.HasPrefix(lines[first-1], "│") {
		first--
	}
	return lines[first:end], first > 0 && strings.HasPrefix(lines[first-1], "╭─")
}

// formAtEnd returns the lines of the question that ends a screen, if there is one.
func formAtEnd(lines []string) []string {
	end := len(lines) - 1
	if end < 0 || !isRule(lines[end]) {
		return nil
	}
	form := lines[lastRule(lines[:end])+1 : end]
	if !strings.HasSuffix(letters(strings.Join(form, "")), "esccancel") {
		return nil
	}
	return form
}

// footerHeight is how many lines may follow the input. The first is the agent's own, and the rest the user's status line.
const footerHeight = 4

func readInput(screen session.Screen) agent.Input {
	lines := screen.Lines
	if anchors := lastWordedLines(lines); len(anchors) > 0 {
		input := agent.Input{State: agent.InDialog, Anchors: anchors}
		if formAtEnd(lines) != nil {
			input.Close = session.Escape
		}
		return input
	}
	bottom := lastRule(lines)
	first := lastRule(lines[:max(bottom, 0)]) + 1
	if below := len(lines) - 1 - bottom; first == 0 || first == bottom || below == 0 || below > footerHeight {
		return agent.Input{}
	}
	footer := strings.Join(lines[bottom+1:], "\n")
	text, prompts := strings.CutPrefix(strings.Join(lines[first:bottom], "\n"), "❯")
	text = strings.ReplaceAll(strings.TrimPrefix(text, " "), "\n  ", "\n")
	input := agent.Input{Anchors: []string{lines[first]}, Working: strings.ContainsAny(lines[bottom+1], "●◉◎○") || strings.Contains(footer, "esc interrupt")}
	switch {
	case !prompts && !agent.HasPrefix(text, "!", "(reverse-i-search)"):
		return agent.Input{}
	case !prompts || agent.HasPrefix(text, "/", "&") || strings.Contains(footer, "-- NORMAL --"):
		input.State = agent.InMode
	case text == "":
		input.State = agent.Empty
	default:
		input.State, input.Text = agent.Draft, text
		// It brings a stashed draft back when the turn ends. A second one would take the place of the first.
		if !strings.Contains(footer, "stashed") {
			input.SetAside = []session.Key{"C-s"}
		}
	}
	return input
}
