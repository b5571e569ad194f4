package session

import (
	"regexp"
	"strings"
	"unicode"
)

// Screen is a pane at one moment.
type Screen struct {
	Lines []string // from the top, with no styles and no spaces at their ends
	// Solid are the same lines with a space for each faint character, such as those of an input's placeholder.
	Solid []string

	// PID is the pane's first process, which is often a shell. It is zero if that has exited.
	PID int
	// Occupant is the multiplexer's own mark of what the pane runs, for a Guard.
	Occupant string
	// Diverted says why keys would not go to the pane's program alone, such as "it is in copy mode". It is empty if they would.
	Diverted string
}

// styleOrLink matches the escape sequences of a captured screen. The group is a style's parameters.
var styleOrLink = regexp.MustCompile(`\x1b\[([0-9;:]*)m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`)

// ParseScreen returns the Lines and Solid of a pane's text, which may have styles.
func ParseScreen(styled string) Screen {
	var all, solid strings.Builder
	faint := false
	write := func(text string) {
		for _, r := range text {
			if r != '\n' && unicode.IsControl(r) {
				continue
			}
			all.WriteRune(r)
			if faint && r != '\n' {
				r = ' '
			}
			solid.WriteRune(r)
		}
	}
	from := 0
	for _, at := range styleOrLink.FindAllStringSubmatchIndex(styled, -1) {
		write(styled[from:at[0]])
		if at[2] >= 0 {
			faint = faintAfter(styled[at[2]:at[3]], faint)
		}
		from = at[1]
	}
	write(styled[from:])
	lines := trimmedLines(all.String())
	count := len(lines)
	for count > 0 && lines[count-1] == "" {
		count--
	}
	return Screen{Lines: lines[:count], Solid: trimmedLines(solid.String())[:count]}
}

// faintAfter reports whether text is faint after a style with these parameters.
func faintAfter(parameters string, faint bool) bool {
	codes := strings.Split(parameters, ";")
	for i := 0; i < len(codes); i++ {
		switch codes[i] {
		case "2":
			faint = true
		case "", "0", "00", "22":
			faint = false
		case "38", "48", "58": // a colour follows, as 5;INDEX or 2;R;G;B
			i += 2
			if i <= len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint
}

func trimmedLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
