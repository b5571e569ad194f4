package export

import (
	"bytes"
	"html"
	"reflect"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	ghtml "github.com/yuin/goldmark/renderer/html"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// renderer has no parser for HTML, so a tag is text like any other.
var renderer = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(extension.Strikethrough, extension.Linkify,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(ghtml.WithHardWraps()),
)

func without(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
}

// prose renders Markdown as HTML that loads nothing and runs nothing.
func prose(markdown string) string {
	if !tooIntricate(markdown) {
		source := []byte(markdown)
		document := renderer.Parser().Parse(gtext.NewReader(source))
		tame(document, source)
		var out bytes.Buffer
		if renderer.Renderer().Render(&out, source, document) == nil {
			return out.String()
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
			spellOut(node, "[image: ", "] ("+string(node.Destination)+")")
		case *ast.Link:
			if !isWebLink(string(node.Destination)) || !node.HasChildren() {
				spellOut(node, "", " ("+string(node.Destination)+")")
			}
		case *ast.AutoLink:
			if node.AutoLinkType == ast.AutoLinkURL && !isWebLink(string(node.URL(source))) {
				spellOut(node, string(node.Label(source)), "")
			}
		}
		node = next
	}
}

// spellOut replaces node with its children, between two texts.
func spellOut(node ast.Node, before, after string) {
	parent := node.Parent()
	parent.InsertBefore(parent, node, ast.NewString([]byte(before)))
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, ast.NewString([]byte(after)))
}
