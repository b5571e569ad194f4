package agent

import (
	"strings"

	"whowaits/internal/session"
)

// PlainPrompt returns the Literal of an agent that trims what it is sent, so that no
// space can shield a command. It refuses text in which command finds one.
func PlainPrompt(label string, command interface{ FindString(string) string }) func(string) (string, error) {
	return func(text string) (string, error) {
		if found := command.FindString(strings.TrimSpace(text)); found != "" {
			return "", session.Refuse(session.Invalid, "not_a_prompt", "%s would take %q for a command of its own; put a word before it", label, session.Cut(found, 40))
		}
		// Enter would pick from the pop-up that such a word opens, or break the line after a backslash.
		if lastWord := text[strings.LastIndexAny(text, " \n")+1:]; strings.ContainsAny(lastWord, `@/\$#`) {
			text += " "
		}
		return text, nil
	}
}
