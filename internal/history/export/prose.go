package export

import (
	"bytes"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	ghtml "github.com/yuin/goldmark/v2/renderer/html"
	gtext "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// proseParser has all of CommonMark's parsers but those for HTML, so a tag is text like any other.
var proseParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extension.NewStrikethroughParser(), extension.NewLinkifyParser(), extension.NewTableParser()),
	)
})

var proseRenderer = sync.OnceValue(func() ghtml.Renderer {
	table := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return ghtml.New(ghtml.WithHardWraps(), ghtml.WithExtensions(extension.NewStrikethroughHTMLRenderer(), table))
})

// prose renders Markdown as HTML that loads nothing and runs nothing.
func prose(markdown string) string {
	if !tooIntricate(markdown) {
		source := []byte(markdown)
		document := proseParser().Parse(source)
		tame(document, source)
		var out bytes.Buffer
		if proseRenderer().Render(&out, source, document) == nil {
			return strings.Map(withoutControl, out.String()) // an entity may have stood for a control character
		}
	}
	return "<pre>" + html.EscapeString(markdown) + "</pre>\n"
}

// tame turns the images below parent into text, and the links too unless they are to
// the web. It puts headings below the page's own.
func tame(parent ast.Node, source []byte) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		tame(node, source)
		switch node := node.(type) {
		case *ast.Heading:
			node.Level = min(max(node.Level+1, 3), 6)
		case *ast.Image:
			spellOut(node, "[image: ", "] ("+node.Destination.Value(source)+")")
		case *ast.Link:
			if !isWebLink(node.Destination.Value(source)) || !node.HasChildren() {
				spellOut(node, "", " ("+node.Destination.Value(source)+")")
			}
		case *ast.AutoLink:
			if !isWebLink(node.Destination.Value(source)) {
				spellOut(node, node.Label.Value(source), "")
			}
		}
		node = next
	}
}

// spellOut replaces node with its children, between two texts.
func spellOut(node ast.Node, before, after string) {
	parent := node.Parent()
	parent.InsertBefore(node, textNode(before))
	for node.HasChildren() {
		parent.InsertBefore(node, node.FirstChild())
	}
	parent.ReplaceChild(node, textNode(after))
}

func textNode(text string) ast.Node {
	return ast.NewText(gtext.NewSingleLineValue(text, gtext.IdentityDecoder))
}
