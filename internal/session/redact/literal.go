package redact

import "strings"

// A literal is a value as a text writes it.
type literal struct {
	span         // with its quotes
	value string // without them
}

// stringOpening is what may stand before the quote of a string: a prefix such as r#, or a
// conversion that leaves the text as it is.
var stringOpening = pattern(`^(?:(?:new )?(?:\[\]byte|String::from|Some|Secret\w*(?:::new|::from)?|String|Buffer\.from|bytes|str)\()?(?:[rbuL@]|br|u8|r#+)?["'` + "`]")

// stringAt returns the string literal that starts at an index. One that its line does
// not close ends with the line, as the text may have been cut.
func stringAt(s string, at int) (literal, bool) {
	if !isQuote(byteAt(s, at)) {
		opening := stringOpening().FindString(upTo(s[at:], 40))
		if opening == "" {
			return literal{}, false
		}
		at += len(opening) - 1
	}
	if closesString(s, at) {
		return literal{}, false
	}
	quote := s[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s[at:], triple) {
		value, _, closed := strings.Cut(s[at+3:], triple)
		end := at + len(value) + 6
		if !closed {
			end = lineEnd(s, min(at+reach, len(s)))
		}
		return literal{span{at, end}, value}, quote != "`" // that is Markdown's fence
	}
	end := at + 1
	for ; !oneOf(byteAt(s, end), "\r\n"); end++ {
		switch {
		case s[end] == quote[0]:
			return literal{span{at, end + 1}, s[at+1 : end]}, true
		case s[end] == '\\' && !oneOf(byteAt(s, end+1), "\r\n"):
			end++
		}
	}
	return literal{span{at, end}, s[at+1 : end]}, true
}

// closesString reports whether the quote at an index ends a string, as in ask("Password: ").
func closesString(s string, at int) bool {
	next := byteAt(s, at+1)
	if !isSpace(next) && !oneOf(next, `,;:.)]}+\`) {
		return false
	}
	line := lineBefore(s, at)
	return (strings.Count(line, s[at:at+1])-strings.Count(line, `\`+s[at:at+1]))%2 == 1
}

// wordAt returns the word at an index, whatever its punctuation.
func wordAt(s string, at int) literal {
	end := at
	for end < len(s) && !endsWord(s, end) {
		end++
	}
	return literal{span{at, end}, s[at:end]}
}

func endsWord(s string, at int) bool { return isSpace(s[at]) || isQuote(s[at]) || isEscape(s, at) }

// itemAt returns the word at an index, up to the punctuation that ends an item of a
// list, a query or a connection string. Other punctuation may be part of a password.
func itemAt(s string, at int) literal {
	end := at
	for end < len(s) && !endsWord(s, end) && !endsItem(s, end) {
		end++
	}
	return literal{span{at, end}, s[at:end]}
}

func endsItem(s string, at int) bool {
	if strings.HasPrefix(s[at:], "</") {
		return true
	}
	if !oneOf(s[at], ",;&)}]") {
		return false
	}
	near := upTo(s[at:], 40)
	next := skip(near, 0, func(c byte) bool { return oneOf(c, ",;&)}]") })
	if next == len(near) || endsWord(near, next) || near[next] == ':' && (next+1 == len(near) || endsWord(near, next+1)) {
		return true
	}
	after := skip(near, next, func(c byte) bool { return isLetter(c) || oneOf(c, "_- ") })
	return after > next && oneOf(byteAt(near, after), "=:")
}

// restOfLine returns the value that runs from an index to a comment, a quote or the line's end.
func restOfLine(s string, at int) literal {
	end := at
	for i := at; !oneOf(byteAt(s, i), "\r\n\"") && !isEscape(s, i) && !strings.HasPrefix(s[i:], " #"); i++ {
		if !isBlank(s[i]) {
			end = i + 1
		}
	}
	return literal{span{at, end}, s[at:end]}
}

// blockAt returns the lines of a YAML block that follow an index: those indented past a column.
func blockAt(s string, at, column int) literal {
	block := span{at, at}
	for line := afterLines(s, at, 1); line < len(s); line = afterLines(s, line, 1) {
		text := skip(s, line+len(lineNumber().FindString(upTo(s[line:], 16))), isBlank)
		if text-line <= column {
			break
		}
		if block.end == at {
			block.start = text
		}
		block.end = lineEnd(s, text)
	}
	return literal{block, s[block.start:block.end]}
}

// lineNumber is what a tool or a diff puts in front of a file's line.
var lineNumber = pattern(`^(?: *\d+[\t→]|\+)`)
