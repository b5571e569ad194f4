package copilot

import (
	"slices"
	"strings"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// stepper returns the keys for an answer, if the screen ends with the dialog of its ask, or else no keys.
type stepper func(lines []string, a *session.Answer) agent.Step

// answerSteps is the keyboard's Answer. The screen alone would not do, since two asks can look the same:
// the transcript, read after the screen, must show that the ask is still the oldest.
func answerSteps(o session.Observation, a session.Answer) (func(session.Screen) (agent.Step, error), error) {
	switch {
	case a.Message != "":
		return nil, session.Refuse(session.Invalid, "invalid_answer", "Copilot CLI takes no reason from here; deny with none, and then reply")
	case len(a.Picks) > 0 && !slices.Contains(a.Ask.Options, a.Picks[0][0]):
		return nil, session.Refuse(session.Invalid, "invalid_answer", "only one of the listed options can be picked from here")
	}
	asks := newActivity(o.Holder, o.HeldSince)
	return func(screen session.Screen) (agent.Step, error) {
		asks.refresh()
		w := asks.oldest()
		if w == nil || w.ask.ID != a.Ask.ID || w.step == nil {
			return agent.Step{}, session.ErrStaleAsk
		}
		step := w.step(screen.Lines, &a)
		if step.Keys != nil && !a.Allow {
			step = agent.Step{Keys: []session.Key{session.Escape}, Decides: true}
		}
		step.Anchors = lastWordedLines(screen.Lines)
		return step, nil
	}, nil
}

// permissionStep knows a dialog whose text ends with subject and question. Its top may be off the screen.
func permissionStep(subject, question string) stepper {
	return func(lines []string, _ *session.Answer) agent.Step {
		dialog, whole := boxAtEnd(lines)
		// The lowest counts, since the text above could imitate it.
		yes := len(dialog) - 1
		for yes >= 0 && strings.Trim(dialog[yes], "│❯ ") != "1. Yes" {
			yes--
		}
		shown, want := squeeze(strings.Join(dialog[:max(yes, 0)], "")), squeeze(subject+question)
		if strings.HasSuffix(shown, want) || !whole && len(shown) > len(squeeze(question)) && strings.HasSuffix(want, shown) {
			return agent.Step{Keys: []session.Key{"1"}, Decides: true}
		}
		return agent.Step{}
	}
}

// boxed returns text with the corners of the box that it is drawn in.
func boxed(text string) string { return "╭╮" + text + "╰╯" }

// planStep accepts a plan in the one way that leaves the asks on. The model decides which place that option has.
func planStep(lines []string, _ *session.Answer) agent.Step {
	dialog, _ := boxAtEnd(lines)
	for _, line := range slices.Backward(dialog) {
		digit, label, _ := strings.Cut(strings.Trim(line, "│❯ "), ". ")
		if len(digit) == 1 && strings.HasPrefix(label, "Accept plan and continue in Interactive") {
			return agent.Step{Keys: []session.Key{session.Key(digit)}, Decides: true}
		} else if digit == "1" {
			break
		}
	}
	return agent.Step{}
}

// questionStep moves the cursor to the option, and presses Enter once it is seen there. Digits pick nothing.
func questionStep(lines []string, a *session.Answer) agent.Step {
	form := formAtEnd(lines)
	if !strings.Contains(letters(strings.Join(form, "")), letters(a.Ask.Questions[0].Text)) {
		return agent.Step{}
	}
	at := -1
	for _, line := range form {
		if label, found := strings.CutPrefix(line, " ❯ "); found {
			at = optionShown(a.Ask.Options, label)
		}
	}
	want := at
	if a.Allow {
		want = slices.Index(a.Ask.Options, a.Picks[0][0])
	}
	switch {
	case at < 0:
		return agent.Step{}
	case want > at:
		return agent.Step{Keys: slices.Repeat([]session.Key{session.Down}, want-at)}
	case want < at:
		return agent.Step{Keys: slices.Repeat([]session.Key{session.Up}, at-want)}
	default:
		return agent.Step{Keys: []session.Key{session.Enter}, Decides: true}
	}
}

// optionShown returns the only option that a line shows, be it wrapped, or -1.
func optionShown(options []string, line string) int {
	if i := slices.Index(options, line); i >= 0 {
		return i
	}
	begins := func(option string) bool { return strings.HasPrefix(option, line) }
	i := slices.IndexFunc(options, begins)
	if slices.ContainsFunc(options[i+1:], begins) {
		return -1
	}
	return i
}

// squeeze returns text without what wrapping and a box's sides add, and what a screen may not keep.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '│' || r == '─' || unicode.IsSpace(r) || unicode.In(r, unicode.Mark, unicode.Cf) {
			return -1
		}
		return r
	}, text)
}

// letters returns the letters and digits of text, which stay when it is drawn as Markdown.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// lastWordedLines returns the lines with words of the dialog that ends a screen, as far up as its subject.
func lastWordedLines(lines []string) (worded []string) {
	const enough = 8
	dialog, _ := boxAtEnd(lines)
	for _, line := range slices.Concat(dialog, formAtEnd(lines)) {
		if letters(line) != "" {
			worded = append(worded, line)
		}
	}
	return worded[max(len(worded)-enough, 0):]
}
