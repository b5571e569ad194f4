package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"whowaits/internal/session/lazyregexp"
)

// entry is a key of the settings file, or an item of a list.
type entry struct {
	key  string // as it is written; empty for an item
	line int
	// value is a string, bool, int64, literal, list or table.
	value any
}

type (
	// literal is a fraction or a date, as it is written. Few settings take one.
	literal string
	list    []entry
	table   []entry // in the order of the file
)

// name returns the key as a flag spells it.
func (e entry) name() string { return nameOf(e.key) }

func nameOf(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func keyOf(name string) string { return strings.ReplaceAll(name, "-", "_") }

// lookalikes come with text that is pasted from a page. The parser names only their first byte.
const lookalikes = "\u00a0\u202f“”‘’"

// parse returns the keys of a TOML document. With an error, line is where it is, or 0.
func parse(text []byte) (keys table, line int, err error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = syntax.Position()
		}
		if lines := bytes.Split(text, []byte("\n")); line > 0 && line <= len(lines) && bytes.ContainsAny(lines[line-1], lookalikes) {
			return nil, line, fmt.Errorf("%s, and the line has a no-break space or a curly quote", strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, line, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	return locate(text).entry("", "", 1, values).value.(table), 0, nil
}

var dataLine = lazyregexp.New(`(?im)^[ \t]*data[ \t]*=[^\r\n]*`)

// salvageData returns the data folder that a document with a fault in its syntax names, or "".
func salvageData(text []byte) string {
	keys, _, err := parse(dataLine.Find(text))
	if err != nil || len(keys) == 0 {
		return ""
	}
	data, _ := keys[0].value.(string)
	return data
}

// source is how a key is written, which decoding does not keep.
type source struct {
	line    int
	literal literal
}

// sources has each key by its path, in which an item of [[tables]] is its number.
type sources map[string]source

func below(path string, key any) string { return fmt.Sprint(path, "\x00", key) }

// locate finds the keys of a valid document, less those inside braces.
func locate(text []byte) sources {
	found, items := sources{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	header, line, counted := "", 1, 0
	for parser.NextExpression() {
		node, path := parser.Expression(), ""
		if node.Kind == unstable.KeyValue {
			path = header
		}
		for keys := node.Key(); keys.Next(); {
			offset := int(keys.Node().Raw.Offset)
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
			path = below(path, string(keys.Node().Data))
			found[path] = cmp.Or(found[path], source{line: line})
			if node.Kind == unstable.ArrayTable && keys.IsLast() {
				items[path]++
			}
			if items[path] > 0 {
				path = below(path, items[path]-1)
				found[path] = cmp.Or(found[path], source{line: line})
			}
		}
		if node.Kind == unstable.KeyValue {
			found[path] = source{line, literal(node.Value().Data)}
		} else {
			header = path
		}
	}
	return found
}

// entry joins a decoded value with its source. line is that of what holds it.
func (s sources) entry(path, key string, line int, value any) entry {
	e := entry{key: key, line: cmp.Or(s[path].line, line)}
	switch value := value.(type) {
	case string, bool, int64:
		e.value = value
	case []any:
		items := make(list, len(value))
		for i, item := range value {
			items[i] = s.entry(below(path, i), "", e.line, item)
		}
		e.value = items
	case map[string]any:
		keys := make(table, 0, len(value))
		for key, member := range value {
			keys = append(keys, s.entry(below(path, key), key, e.line, member))
		}
		slices.SortFunc(keys, func(a, b entry) int { return cmp.Or(a.line-b.line, strings.Compare(a.key, b.key)) })
		e.value = keys
	default:
		e.value = cmp.Or(s[path].literal, literal(fmt.Sprint(value)))
	}
	return e
}

// text returns a value that is a string, a whole number or a boolean, as a flag would take it.
func (e entry) text() (text string, ok bool) {
	switch value := e.value.(type) {
	case string:
		return value, true
	case bool:
		return strconv.FormatBool(value), true
	case int64:
		return strconv.FormatInt(value, 10), true
	}
	return "", false
}

// written returns a value that is neither a list nor a table as text, with no space around it.
func (e entry) written() string {
	if fraction, ok := e.value.(literal); ok {
		return string(fraction)
	}
	text, _ := e.text()
	return strings.TrimSpace(text)
}

// described continues a sentence that begins with the key of a value at fault.
func (e entry) described() string {
	switch value := e.value.(type) {
	case string:
		return fmt.Sprintf("is %q", value)
	case list, table:
		return "has the wrong form"
	}
	return "is " + e.written()
}

// strings returns a value that is a list of strings.
func (e entry) strings() (words []string, ok bool) {
	items, ok := e.value.(list)
	for _, item := range items {
		word, isString := item.value.(string)
		words, ok = append(words, word), ok && isString
	}
	return words, ok
}

// members returns the keys of a value that is a table, or a list of tables.
func (e entry) members() table {
	keys, _ := e.value.(table)
	items, _ := e.value.(list)
	for _, item := range items {
		keys = append(keys, item.members()...)
	}
	return keys
}

// holdsPath reports whether a value is a string that looks like a path, or has one at any depth.
func (e entry) holdsPath() bool {
	switch value := e.value.(type) {
	case string:
		return strings.ContainsAny(value, `/\~`) && !strings.Contains(value, "://")
	case list:
		return slices.ContainsFunc(value, entry.holdsPath)
	case table:
		return slices.ContainsFunc(value, entry.holdsPath)
	}
	return false
}
