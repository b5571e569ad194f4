package setup

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"
	whitespace    = " \t\r\n"
)

// document is JSON with comments, edited by splicing its text, so that every
// byte outside an edit stays as it was. An edit makes all earlier values stale.
type document struct {
	mark, text string
	root       hujson.Value
	err        error // the first failure to parse
}

func parseDocument(text string) *document {
	d := &document{}
	if strings.HasPrefix(text, byteOrderMark) {
		d.mark = byteOrderMark
	}
	d.load(text[len(d.mark):])
	return d
}

func (d *document) load(text string) {
	// The newline ends a comment on the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		// The rest of the message may quote the file, which may hold secrets.
		where, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		d.err = cmp.Or(d.err, fmt.Errorf("it is not valid JSON (%s)", where))
	}
	d.text, d.root = text, root
}

func (d *document) String() string { return d.mark + d.text }

// item is an array's element or an object's member. For an element, first and
// value are the same.
type item struct {
	name         string
	first, value *hujson.Value
}

// items returns nothing for nil, and for a value that is no array or object.
func items(v *hujson.Value) (all []item) {
	if v == nil {
		return nil
	}
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			all = append(all, item{stringOf(&m.Name), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			all = append(all, item{"", &container.Elements[i], &container.Elements[i]})
		}
	}
	return all
}

// member returns the value of an object's member, or nil. As in the agents'
// parsers, the last of one name wins.
func member(v *hujson.Value, name string) (value *hujson.Value) {
	for _, it := range items(v) {
		if it.name == name {
			value = it.value
		}
	}
	return value
}

// stringOf returns a string's value, or another literal's text.
func stringOf(v *hujson.Value) string {
	if v == nil {
		return ""
	}
	literal, _ := v.Value.(hujson.Literal)
	return literal.String()
}

func quote(s string) string { return string(hujson.String(s)) }

// set gives an object's member this JSON text as its value.
func (d *document) set(object *hujson.Value, name, value string) {
	if old := member(object, name); old != nil {
		d.load(d.text[:old.StartOffset] + value + d.text[old.EndOffset:])
	} else {
		d.add(object, quote(name)+": "+value)
	}
}

// add makes text the last item of a container, laid out like the one before it.
func (d *document) add(container *hujson.Value, text string) {
	newline := "\n"
	if strings.Contains(d.text, "\r\n") {
		newline = "\r\n"
	}
	closing := container.EndOffset - 1
	end := len(strings.TrimRight(d.text[:closing], whitespace)) // after any comment
	head, tail := d.text[:end], d.text[end:]
	all := items(container)
	if len(all) == 0 {
		indent := d.indentAt(container.StartOffset)
		if !strings.Contains(d.text[end:closing], "\n") {
			tail = newline + indent + d.text[closing:]
		}
		d.load(head + newline + indent + d.indentUnit() + text + tail)
		return
	}
	last := all[len(all)-1]
	gap := " "
	if strings.Contains(string(last.first.BeforeExtra), "\n") || strings.Contains(head[last.value.EndOffset:], "//") {
		gap = newline + d.indentAt(last.first.StartOffset)
	}
	if d.commaAfter(last) >= 0 {
		text += ","
	} else {
		head = head[:last.value.EndOffset] + "," + head[last.value.EndOffset:]
	}
	d.load(head + gap + text + tail)
}

// drop takes a value out of its container. It is the reverse of add, and keeps
// the comments around the value.
func (d *document) drop(container, value *hujson.Value) {
	all := items(container)
	for i, it := range all {
		if it.value != value {
			continue
		}
		head, tail := d.text[:it.first.StartOffset], d.text[value.EndOffset:]
		comma := d.commaAfter(it)
		if comma >= 0 {
			tail = d.text[value.EndOffset:comma] + d.text[comma+1:]
		} else if i > 0 {
			comma = d.commaAfter(all[i-1])
			head = head[:comma] + head[comma+1:]
		}
		// A line comment before the value needs a line break to end it.
		gap := container.StartOffset
		if i > 0 {
			gap = all[i-1].value.EndOffset
		}
		if !strings.Contains(head[gap:], "//") || strings.IndexAny(tail, "\r\n") == 0 {
			head = strings.TrimRight(head, whitespace)
		}
		if rest := strings.TrimLeft(tail, whitespace); len(all) == 1 && len(head) == container.StartOffset+1 && rest[0] != '/' {
			tail = rest
		}
		d.load(head + tail)
	}
}

// prune drops an object's member if it holds nothing, not even a comment.
func (d *document) prune(object *hujson.Value, name string) {
	for _, it := range items(object) {
		if it.name == name && d.isBare(it.value) && !strings.Contains(d.text[it.first.EndOffset:it.value.StartOffset], "/") {
			d.drop(object, it.value)
			return
		}
	}
}

// isBare reports whether v is a container with neither items nor comments.
func (d *document) isBare(v *hujson.Value) bool {
	return v != nil && (d.text[v.StartOffset:v.EndOffset] == "[]" || d.text[v.StartOffset:v.EndOffset] == "{}")
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func (d *document) commaAfter(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// indentAt returns the indentation of the line that holds an offset.
func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) indentUnit() string {
	for _, it := range items(&d.root) {
		if indent := d.indentAt(it.first.StartOffset); indent != "" {
			return indent
		}
	}
	return "  "
}
