package herdr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// layout is an agent.Dialog, compiled.
type layout struct {
	agent.Dialog
	top, footer, heading *regexp.Regexp
}

// layouts are the dialogs that we know, by agent. Herdr's names for agents are ours.
type layouts map[string][]layout

func layoutsOf(agents agent.Set) layouts {
	all := layouts{}
	for _, a := range agents {
		for _, d := range a.Dialogs {
			all[a.Name] = append(all[a.Name], layout{d, regexp.MustCompile(d.Top), regexp.MustCompile(d.Footer), regexp.MustCompile(d.Heading)})
		}
	}
	return all
}

var (
	optionLine = lazyregexp.New(`^ {0,4}([❯›] )?([1-9])\. (\S.*)$`)
	// elision is how the agents say that a dialog holds more than it shows.
	elision = lazyregexp.New(`(…|\.\.\.) ?\+?\d+ (more )?lines?|(?i)ctrl ?\+ ?\w (to )?(view all|expand)`)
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
func (all layouts) readAsk(client string, lines []string) (session.Ask, bool) {
	l, ok := all.match(client, lines)
	if !ok {
		return session.Ask{}, false
	}
	d, ok := l.read(lines[:len(lines)-1])
	switch {
	case !ok || len(d.text) > session.MaxAskDetail || elision.MatchString(d.text):
		return session.Ask{}, false
	case l.Kind == session.Question:
		return d.question(l)
	default:
		return d.permission(l)
	}
}

// match returns the kind of dialog that a screen ends with.
func (all layouts) match(client string, lines []string) (layout, bool) {
	for _, l := range all[client] {
		if len(lines) > 0 && l.footer.MatchString(lines[len(lines)-1]) {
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
	if l.Ruled {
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
