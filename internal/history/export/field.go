package export

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendCell appends text as one quoted field of a CSV file, on one line. What a spreadsheet
// would take for a formula or a number gets an apostrophe in front.
func AppendCell(data []byte, text string) []byte {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || isControl(r) })
	data = append(data, '"')
	first, _ := utf8.DecodeRuneInString(text)
	if text != "" && (strings.ContainsRune("=+-@＝＋－＠", first) || strings.TrimLeft(text, "0123456789.,:/%$eE+- ") == "") {
		data = append(data, '\'')
	}
	return append(appendEscaped(data, text, func(data []byte, r rune) []byte {
		switch r {
		case '"':
			return append(data, `""`...)
		case '\\':
			return append(data, '\\')
		default:
			return append(data, ' ')
		}
	}), '"')
}

// AppendJSON appends text as a JSON string that a terminal only shows.
func AppendJSON(data []byte, text string) []byte {
	return append(appendEscaped(append(data, '"'), text, func(data []byte, r rune) []byte {
		if r == '"' || r == '\\' {
			return append(data, '\\', byte(r))
		}
		return fmt.Appendf(data, `\u%04x`, r)
	}), '"')
}

// appendEscaped leaves quotes, backslashes, control characters and invalid bytes to escape, and copies the rest in runs.
func appendEscaped(data []byte, text string, escape func([]byte, rune) []byte) []byte {
	copied := 0
	for i := 0; i < len(text); {
		if b := text[i]; ' ' <= b && b < unicode.MaxASCII && b != '"' && b != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || isControl(r) {
			data, copied = escape(append(data, text[copied:i]...), r), i+size
		}
		i += size
	}
	return append(data, text[copied:]...)
}
