package pi

import (
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard is for a session that has no extension of ours. Text goes as one paste, since Pi
// may put a space between two.
var keyboard = &agent.Keyboard{
	Read:    readInput,
	Literal: func(text string) (string, error) { return agent.PlainPrompt("Pi", commandWord)(text) },
	// Alt+Enter queues, which sends when no turn runs. Unlike Enter, it confirms no dialog.
	Submit: []session.Key{"M-Enter"},
	// At a dialog the first only cancels that, and the turn goes on.
	Stop: []session.Key{session.Escape, session.Escape},
}

var commandWord = lazyregexp.New(`^[/!]\S*`)

// readInput looks between the last two rules at the margin, where Pi draws its input or else a dialog.
func readInput(screen session.Screen) agent.Input {
	var rules []int
	for i, line := range screen.Lines {
		if strings.HasPrefix(line, "──") {
			rules = append(rules, i)
		}
	}
	if len(rules) < 2 {
		return agent.Input{}
	}
	top, bottom := rules[len(rules)-2], rules[len(rules)-1]
	within, below := screen.Lines[top+1:bottom], screen.Lines[bottom+1:]
	if len(within) == 0 || len(below) == 0 {
		return agent.Input{}
	}
	text := strings.Join(within, "\n")
	input := agent.Input{Anchors: []string{screen.Lines[bottom]}, Working: strings.ContainsFunc(screen.Lines[top], isSpinner)}
	switch {
	case strings.Contains(strings.ToLower(text), "escape/ctrl+c"):
		input.State = agent.InDialog
	case strings.HasPrefix(text, "\n") || strings.HasPrefix(text, " "): // an extension's own screen has a margin, and the input has none
		return agent.Input{}
	case commandWord.MatchString(text) || slices.ContainsFunc(below, isChoice):
		input.State = agent.InMode
	case !isFolder(below[0]): // the footer begins with the folder
		return agent.Input{}
	case text == "":
		input.State = agent.Empty
	default:
		input.State, input.Text, input.Anchors = agent.Draft, text, []string{within[0]}
	}
	return input
}

func isSpinner(r rune) bool     { return r >= '⠀' && r <= '⣿' }
func isChoice(line string) bool { return strings.HasPrefix(line, "→ ") }
func isFolder(line string) bool { return strings.HasPrefix(line, "~") || strings.HasPrefix(line, "/") }
