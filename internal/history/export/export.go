// Package export writes a session as Markdown, JSON or one HTML file. It holds a
// bounded number of messages at a time, however long the session is, and an agent's
// text stays text in each format.
package export

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"strings"
	"unicode"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	Markdown Format = "md"
	JSON     Format = "json"
	HTML     Format = "html"
	// Original and Zip are the agent's own files, which a Document does not write.
	Original Format = "original"
	Zip      Format = "zip"
)

// ParseFormat reads the name or the extension of a format, in any letter case.
func ParseFormat(name string) (Format, bool) {
	format, ok := map[string]Format{
		"md": Markdown, "markdown": Markdown, "json": JSON, "html": HTML, "htm": HTML, "original": Original, "jsonl": Original, "zip": Zip,
	}[strings.ToLower(name)]
	return format, ok
}

// ContentType returns the media type of f.
func (f Format) ContentType() string {
	return map[Format]string{
		Markdown: "text/markdown; charset=utf-8", JSON: "application/json", HTML: "text/html; charset=utf-8",
		Original: "application/octet-stream", Zip: "application/zip",
	}[f]
}

// Raw reports whether f is the agent's own bytes, which are neither redacted nor safe for a terminal.
func (f Format) Raw() bool { return f == Original || f == Zip }

// Conversation is a session with its messages.
type Conversation struct {
	Session session.Session
	// Messages yields what a reader sees, oldest first.
	Messages iter.Seq2[session.Numbered, error]
}

// Document is a session to export.
type Document struct {
	Conversation
	// Subagents are all those below it, each followed by its own.
	Subagents []Conversation
	Prices    *cost.Table
	// SessionJSON and MessageJSON give the shapes that JSON is written in.
	SessionJSON func(*session.Session) any
	MessageJSON func(*session.Session, *session.Numbered) any

	redacted bool
}

// Write writes d to w. If it fails, what it has written lacks the format's ending.
func (d *Document) Write(w io.Writer, format Format) error {
	out := &output{bufio.NewWriterSize(w, 64<<10), nil}
	write := map[Format]func(*output){Markdown: d.writeMarkdown, JSON: d.writeJSON, HTML: d.writeHTML}[format]
	write(out)
	if out.err != nil {
		return out.err
	}
	return out.to.Flush()
}

// FileName returns a name, such as "fix-vat-rounding-5d0a1960.md", that needs no
// quoting on any system: letters, digits and dashes, from the title and the id's end.
func FileName(s *session.Session, extension string) string {
	title, id := slug(plain(s.DisplayTitle())), slug(s.ID)
	name := strings.Trim(string(title[:min(len(title), 48)]), "-")
	return cmp.Or(name, "session") + "-" + strings.Trim(string(id[max(len(id)-8, 0):]), "-") + "." + extension
}

func slug(text string) []rune {
	return []rune(strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}), "-"))
}

// output remembers the first failure to read or write, and writes nothing after that.
type output struct {
	to  *bufio.Writer
	err error
}

func (o *output) put(parts ...string) {
	for _, part := range parts {
		if o.err == nil {
			_, o.err = o.to.WriteString(part)
		}
	}
}
