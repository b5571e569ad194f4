package herdr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

// layout is how one agent draws one kind of dialog. In each, an option's digit picks
// it at once and Esc declines, so Enter is never needed.
type layout struct {
	kind session.Reason
	// top matches the dialog's first line, and footer the last line on the screen.
	top, footer *regexp.Regexp
	// ruled says that top is a rule, which the dialog's own text cannot imitate, so
	// the nearest one counts. Otherwise the first on the screen does, lest text be hidden.
	ruled bool
}

var (
	claudeRule = regexp.MustCompile(`^─{20,}$`)

	layouts = map[string][]layout{
		"claude": {
			{session.Permission, claudeRule, regexp.MustCompile(`^ Esc to cancel · Tab to amend`), true},
			{session.Question, claudeRule, regexp.MustCompile(`^Enter to select · ↑/↓ to navigate · Esc to cancel$`), true},
		},
		"codex": { // its dialog for an edit does not hold the diff
			{
				session.Permission, regexp.MustCompile(`^  Would you like to run the following command\?$`),
				regexp.MustCompile(`^  Press enter to confirm or esc to cancel`), false,
			},
			{
				session.Question, regexp.MustCompile(`^  Question 1/1 `),
				regexp.MustCompile(`^  tab to add notes \| enter to submit answer \| esc to interrupt$`), false,
			},
		},
	}

	optionLine = regexp.MustCompile(`^ {0,4}([❯›] )?([1-9])\. (\S.*)$`)
	// elision is how the agents say that a dialog holds more than it shows.
	elision = regexp.MustCompile(`(…|\.\.\.) ?\+?\d+ (more )?lines?|(?i)ctrl ?\+ ?\w (to )?(view all|expand)`)
)

// dialog is a list of options with the text above it.
type dialog struct {
	body    []string // with no rules
	options []option
	text    string // all of it, but for the cursor
}

type option struct {
	key, label string
	more       string // the lines below the label
	current    bool
}

// readAsk returns the ask, with no id, that an agent's screen shows in full. It reports
// false for a screen that differs from the dialogs that we know.
func readAsk(agent, screen string) (session.Ask, bool) {
	lines := screenLines(screen)
	l, ok := layoutOf(agent, lines)
	if !ok {
		return session.Ask{}, false
	}
	d, ok := l.read(lines[:len(lines)-1])
	switch {
	case !ok || len(d.text) > session.MaxAskDetail || elision.MatchString(d.text):
		return session.Ask{}, false
	case l.kind == session.Question:
		return d.question()
	default:
		return d.permission()
	}
}

func screenLines(screen string) []string {
	lines := strings.Split(strings.TrimRight(session.Clean(screen), " \r\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return lines
}

// layoutOf returns the kind of dialog that a screen ends with.
func layoutOf(agent string, lines []string) (layout, bool) {
	for _, l := range layouts[agent] {
		if l.footer.MatchString(lines[len(lines)-1]) {
			return l, true
		}
	}
	return layout{}, false
}

// read takes the lines above the footer.
func (l layout) read(lines []string) (d dialog, ok bool) {
	first := lastIndex(lines, func(line string) bool {
		match := optionLine.FindStringSubmatch(line)
		return match != nil && match[2] == "1"
	})
	above := lines[:max(first, 0)]
	top := slices.IndexFunc(above, l.top.MatchString)
	if l.ruled {
		top = lastIndex(above, l.top.MatchString)
	}
	if top < 0 {
		return d, false
	}
	d.body = slices.DeleteFunc(slices.Clone(above[top:]), isRule)
	text, cursors := slices.Clone(d.body), 0
	for _, line := range lines[first:] {
		switch match := optionLine.FindStringSubmatch(line); {
		case match != nil && match[2] != strconv.Itoa(len(d.options)+1):
			return d, false
		case match != nil:
			d.options = append(d.options, option{key: match[2], label: match[3], current: match[1] != ""})
			text = append(text, match[2]+". "+match[3])
			if match[1] != "" {
				cursors++
			}
		case line != "" && !isRule(line):
			last := &d.options[len(d.options)-1]
			last.more = strings.TrimSpace(last.more + " " + strings.TrimSpace(line))
			text = append(text, line)
		}
	}
	d.text = strings.Join(text, "\n")
	return d, cursors == 1 && len(d.options) > 1
}

// isRule reports whether a line is part of the frame. A dialog's own text is indented.
func isRule(line string) bool { return line != "" && strings.Trim(line, "─╌") == "" }

func lastIndex(lines []string, fits func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if fits(line) {
			return i
		}
	}
	return -1
}
