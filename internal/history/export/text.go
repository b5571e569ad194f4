package export

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"whowaits/internal/session"
)

// isControl reports whether r could make a terminal act, or text read out of order.
func isControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
}

// plain returns text without escape sequences and control characters. What a carriage
// return would have overwritten stays, on a line of its own.
func plain(text string) string {
	text = strings.ReplaceAll(session.Uncoloured(text), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return withoutControl(r)
	}, text)
}

func withoutControl(r rune) rune {
	if isControl(r) {
		return -1
	}
	return r
}

// Escape copies text so that a terminal only shows it: a control character becomes a JSON
// escape, and a byte that is not UTF-8 the replacement character.
func Escape(w io.Writer, text io.Reader) error {
	in, out := bufio.NewReader(text), bufio.NewWriter(w)
	for {
		r, _, err := in.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			return out.Flush()
		case err != nil:
			return cmp.Or(out.Flush(), err)
		case isControl(r):
			_, err = fmt.Fprintf(out, `\u%04x`, r)
		default:
			_, err = out.WriteRune(r)
		}
		if err != nil {
			return err
		}
	}
}

// line returns the start of text on one line.
func line(text string) string { return session.Excerpt(plain(text), session.SummaryLength) }

// stamp writes a known time in UTC, since a file may be read anywhere.
func stamp(t session.Time) string {
	if t == 0 {
		return ""
	}
	return time.UnixMilli(int64(t)).UTC().Format("2006-01-02 15:04 UTC")
}
