package terminal

import (
	"strings"

	"whowaits/internal/session/lazyregexp"
)

const duration = `(\d+(\.\d+)? ?(h|m|s|ms) ?)+`

// What changes on an agent's screen with nobody doing anything. A dialog's cursor
// is none of these, and nor is a number that may be part of a command.
var (
	// statusLine is a spinner with its phrase, clock and count of tokens.
	statusLine = lazyregexp.New(`^[·✢✳✶✻✽*] \S+…|^ {0,2}([·✢✳✶✻✽*•◦\x{2800}-\x{28ff}]|\.{1,3})? *([^ $│┃(].*)?\(.*esc to (cancel|interrupt).*\)`)
	// ornament is a frame of a spinner or of a picture, or a bullet that blinks.
	ornament = lazyregexp.New(`[\x{2800}-\x{28ff}⬝■⊶⊷◐◓◑◒]|^[●⏺•◦]`)
	// clock is a duration in brackets or among other figures, or a time of day with seconds.
	clock = lazyregexp.New(`(\(|[·•] )` + duration + `(\)|[·•]|$)|\b\d\d?:[0-5]\d:[0-5]\d\b`)
)

// stillPart returns what is left of a line without what moves by itself.
func stillPart(line string) string {
	if statusLine.MatchString(line) {
		return ""
	}
	return clock.ReplaceAllString(ornament.ReplaceAllString(line, " "), " ")
}

// stillText returns the words of a screen that do not move by themselves.
func stillText(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if words := strings.Fields(stillPart(line)); len(words) > 0 {
			text.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return text.String()
}

// lastStillLines returns the lowest lines that have words and nothing that moves. Agents draw their dialogs there.
func lastStillLines(lines []string) (still []string) {
	const enough = 8
	for _, line := range lines {
		if stillPart(line) == line && strings.Trim(line, " │┃─█") != "" {
			still = append(still, line)
		}
	}
	return still[max(len(still)-enough, 0):]
}
