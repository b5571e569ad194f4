package session

import (
	"strconv"
	"strings"
	"unicode"

	"whowaits/internal/session/lazyregexp"
)

// Screen is a pane at one moment.
type Screen struct {
	Lines []string // from the top, with no styles and no spaces at their ends
	// Solid are the same lines with a space for each faint character, such as those of an input's placeholder.
	Solid []string
	// Uncoloured are the same lines with a space for each character that has a colour of its own.
	Uncoloured []string

	// Title is what the pane's program calls its terminal. It is empty if the multiplexer does not tell.
	Title string
	// PID is the pane's first process, which is often a shell. It is zero if that has exited.
	PID int
	// Occupant is the multiplexer's own mark of what the pane runs, for a Guard.
	Occupant string
	// Diverted says why keys would not go to the pane's program alone, such as "it is in copy mode". It is empty if they would.
	Diverted string
}

// styleOrLink matches the escape sequences of a captured screen. The group is a style's parameters.
var styleOrLink = lazyregexp.New(`\x1b\[([0-9;:]*)m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`)

// ParseScreen returns the lines of a pane's text, which may have styles.
func ParseScreen(styled string) Screen {
	var all, solid, uncoloured strings.Builder
	var now style
	write := func(text string) {
		for _, r := range text {
			if r == '\n' || !unicode.IsControl(r) {
				all.WriteRune(r)
				solid.WriteRune(blankIf(now.faint, r))
				uncoloured.WriteRune(blankIf(now.coloured, r))
			}
		}
	}
	from := 0
	for _, at := range styleOrLink.FindAllStringSubmatchIndex(styled, -1) {
		write(styled[from:at[0]])
		if at[2] >= 0 {
			now.apply(styled[at[2]:at[3]])
		}
		from = at[1]
	}
	write(styled[from:])
	lines := trimmedLines(all.String())
	count := len(lines)
	for count > 0 && lines[count-1] == "" {
		count--
	}
	return Screen{Lines: lines[:count], Solid: trimmedLines(solid.String())[:count], Uncoloured: trimmedLines(uncoloured.String())[:count]}
}

func blankIf(blank bool, r rune) rune {
	if blank && r != '\n' {
		return ' '
	}
	return r
}

// style is how the characters of a screen are drawn.
type style struct{ faint, coloured bool }

// apply follows the parameters of one escape sequence.
func (s *style) apply(parameters string) {
	codes := strings.Split(parameters, ";")
	for i := 0; i < len(codes); i++ {
		code, _, joined := strings.Cut(codes[i], ":")
		n, _ := strconv.Atoi(code) // none means 0
		switch {
		case n == 0:
			*s = style{}
		case n == 2 || n == 22:
			s.faint = n == 2
		case 30 <= n && n <= 39 || 90 <= n && n <= 97:
			s.coloured = n != 39
		}
		if !joined && (n == 38 || n == 48 || n == 58) { // a colour follows, as 5;INDEX or 2;R;G;B
			i += 2
			if i <= len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
}

func trimmedLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
