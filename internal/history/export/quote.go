package export

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

// dialects are the ways in which a viewer may read a Markdown file. They differ in
// what is code: a table's | ends a code span.
var dialects = sync.OnceValue(func() []parser.Parser {
	return []parser.Parser{parser.New(parser.WithExtensions(extension.NewTableParser())), parser.New()}
})

// quote returns Markdown as a block quote, which ends whatever it leaves open. Its
// formatting stays, but HTML, images and links that are not to the web become text.
// Where that cannot be made sure of, it returns a code block.
func quote(markdown string) string {
	if tooIntricate(markdown) {
		return fence("", markdown)
	}
	var quoted strings.Builder
	for row := range strings.Lines(markdown + "\n") {
		quoted.WriteByte('>')
		if row != "\n" {
			quoted.WriteByte(' ')
		}
		quoted.WriteString(row)
	}
	if !strings.ContainsAny(markdown, "<]") {
		return quoted.String()
	}
	// An escape can change what is code, so read the result again.
	safe := defuse(quoted.String(), dialects()[0])
	for _, dialect := range dialects() {
		if defuse(safe, dialect) != safe {
			return fence("", markdown)
		}
	}
	return safe
}

// defuse escapes, outside code, what could begin HTML, an image, a definition or a
// link with an unknown scheme.
func defuse(markdown string, dialect parser.Parser) string {
	code := codeIn(markdown, dialect)
	var out strings.Builder
	escaped := false
	for i := range len(markdown) {
		c, before := markdown[i], markdown[max(i-1, 0)]
		opens := c == '<' || c == '[' && before == '!' || before == ']' && (c == ':' || c == '(' && !isWebLink(markdown[i+1:]))
		if opens && !code[i] && !escaped {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
		escaped = c == '\\' && !escaped
	}
	return out.String()
}

// codeIn tells for each byte whether it is in a code span or block.
func codeIn(markdown string, dialect parser.Parser) []bool {
	code := make([]bool, len(markdown))
	mark := func(start, stop int) {
		for i := start; i < min(stop, len(code)); i++ {
			code[i] = true
		}
	}
	// In a table, a span with an escaped bar would not say where it lies.
	source := strings.ReplaceAll(markdown, `\|`, `\x`)
	_ = ast.Walk(dialect.Parse([]byte(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeBlock:
			for _, line := range node.Value.Segments() {
				mark(line.Start, line.Stop)
			}
		case *ast.CodeSpan:
			for _, part := range node.Value.Indices() {
				mark(part.Start, part.Stop)
			}
		}
		return ast.WalkContinue, nil
	})
	return code
}

// isWebLink reports whether text starts with one of the schemes that an export links to.
func isWebLink(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(text[:min(len(text), len("mailto:"))]), ":")
	return found && (scheme == "http" || scheme == "https" || scheme == "mailto")
}

// tooIntricate reports whether text is better left as it is than read as Markdown,
// which takes quadratic time on a great many marks, cells or levels of nesting.
func tooIntricate(text string) bool {
	const maxBytes, maxMarks, maxCells, maxIndent = 128 << 10, 8000, 50_000, 200
	marks := 0
	for i := range len(text) {
		if strings.IndexByte("[]<>*_~`|@(", text[i]) >= 0 {
			marks++
		}
	}
	rows := strings.Count(text, "\n")
	for row := range strings.Lines(text) {
		content := strings.TrimLeft(row, " \t>-+*.)0123456789")
		if strings.Count(row, "|")*rows > maxCells || len(row)-len(content) > maxIndent {
			return true
		}
	}
	return len(text) > maxBytes || marks > maxMarks
}
