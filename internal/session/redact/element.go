package redact

import "strings"

// startTag is the rest of the tag that is the name or holds it, and the tag of the value.
var startTag = pattern(`^(?:</key>\s*<string>|</name>\s*<value>|["']\s*>(?:\s*<value>)?|(?:\s+[\w:.-]+="[^"<>]*")*>)\s*`)

// element reads `<name>value</name>`, `<entry key="name">value</entry>` and a property list.
func (f field) element() (literal, bool) {
	lead := startTag().FindString(f.after())
	if lead == "" {
		return literal{}, false
	}
	at, closing := f.end+len(lead), "<"
	if strings.HasPrefix(f.text[at:], "<![CDATA[") {
		at, closing = at+len("<![CDATA["), "]]><"
	}
	value, rest, _ := strings.Cut(upTo(f.text[at:], 16*reach), closing)
	value = strings.TrimSpace(value)
	tag, _, _ := strings.Cut(upTo(rest, reach), ">")
	level := f.level
	switch {
	case at+len(value) == len(f.text) && count(value, isSpace) == 0 && f.before() == '<': // cut short
	case isQuote(lead[0]):
		if !listed(tag, "/value /property /entry /string /param /parameter /setting") || isWord(value) && endsIn(f.name(), value) {
			return literal{}, false
		}
		level = min(level, likely)
	case lead[0] != '<' && (!strings.HasPrefix(tag, "/") || !strings.HasSuffix(tag, f.name())):
		return literal{}, false
	}
	return literal{span{at, at + len(value)}, value}, level.fits(value)
}
