package redact

import "strings"

// commandReach is how many bytes after a program's name its arguments are looked for.
const commandReach = 8 * reach

// findArguments finds the passwords in command lines, written for a shell or as a list of strings.
func findArguments(s string) []span {
	var found []span
	for start, end := range identifiers(s) {
		named, ok := programNamed(s[start:end])
		if !ok {
			continue
		}
		text := upTo(s, end+commandReach)
		if strings.HasPrefix(text[end:], ".exe") {
			end += len(".exe")
		}
		read := shellWordAfter
		if isQuote(byteAt(text, end)) {
			end++
			if byteAt(text, end) == ',' {
				read = listItemAfter
			}
		}
		run := command{program: named}
		// Where the name comes again, the outer loop takes over.
		for word, ok := read(text, end); ok && (run.expecting || word.value != s[start:end]); word, ok = read(text, word.end) {
			if at := run.next(word.value); at >= 0 {
				found = append(found, passwordIn(text, word, at))
			}
		}
	}
	return found
}

// passwordIn returns the span of a word from an index of its value on.
func passwordIn(s string, word literal, at int) span {
	if at == 0 || !isQuote(s[word.start]) {
		return span{word.start + at, word.end}
	}
	return span{word.start + 1 + at, word.start + 1 + len(word.value)}
}

// shellWordAfter returns the next word of a command, unless the command ends at this index.
func shellWordAfter(s string, from int) (literal, bool) {
	at := skip(s, from, isBlank)
	if strings.HasPrefix(s[at:], "\\\n") || strings.HasPrefix(s[at:], "\\\r\n") {
		at = afterLines(s, at, 1)
		at = skip(s, at+len(lineNumber().FindString(upTo(s[at:], 16))), isBlank)
	}
	if at == from || oneOf(byteAt(s, at), "|;&`") {
		return literal{}, false
	}
	if isQuote(byteAt(s, at)) {
		return stringAt(s, at)
	}
	word := wordAt(s, at)
	// A quote opens the value in -p'a b' and --user='a:b', and elsewhere ends the command.
	if oneOf(byteAt(s, word.end), `"'`) && (len(word.value) == 2 || oneOf(byteAt(s, word.end-1), "=:")) {
		if value, ok := stringAt(s, word.end); ok {
			return literal{span{at, value.end}, s[at:value.end]}, true
		}
	}
	value := strings.TrimRight(word.value, ";)")
	return literal{span{at, at + len(value)}, value}, value != ""
}

// listItemAfter returns the next string of a list, unless the list ends at this index.
func listItemAfter(s string, from int) (literal, bool) {
	at := skip(s, from+1, isSpace)
	if byteAt(s, from) != ',' || !isQuote(byteAt(s, at)) {
		return literal{}, false
	}
	return stringAt(s, at)
}
