package redact

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON hides the secrets in a JSON document, and keeps it valid: those in its strings,
// and every value below a key, or after a flag, that names one. It treats anything
// else as Text.
func JSON(s string) string {
	if !json.Valid([]byte(s)) {
		return Text(s)
	}
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	var walk jsonWalk
	copied := 0
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return out.String() + s[copied:] // the document is valid, so this is its end
		}
		to := int(decoder.InputOffset())
		isKey := strings.HasPrefix(strings.TrimLeft(s[to:], " \t\r\n"), ":")
		if hidden, changed := walk.next(token, isKey); changed {
			out.WriteString(s[copied : to-len(strings.TrimLeft(s[from:to], " \t\r\n,:"))])
			_ = encoder.Encode(hidden)  // a string always encodes
			out.Truncate(out.Len() - 1) // its newline
			copied = to
		}
	}
}

// jsonWalk holds what the tokens so far say of those to come.
type jsonWalk struct {
	key      string   // the latest key
	named    secrecy  // of the next value, by its key or flag
	paired   secrecy  // of this object's "value", by its "name"
	depth    int      // how deep inside a secret list or object the walk is
	commands commands // those that this list or object has named
}

// next takes a token, and returns the string to put in its place if it has a secret.
func (w *jsonWalk) next(token json.Token, isKey bool) (hidden string, changed bool) {
	named := w.named
	if w.depth > 0 {
		named = certain
	}
	w.named = harmless
	switch token := token.(type) {
	case json.Delim:
		if token == '}' || token == ']' {
			w.depth, w.paired, w.commands = max(w.depth-1, 0), harmless, nil
		} else if named == certain {
			w.depth++
		}
	case json.Number:
		return Mark, named == certain
	case string:
		if isKey {
			w.readKey(token)
			hidden = Text(token)
		} else {
			hidden = w.readValue(token, named)
		}
		return hidden, hidden != token
	}
	return "", false
}

func (w *jsonWalk) readKey(key string) {
	w.key, w.named = key, fieldSecrecy(key)
	if strings.EqualFold(key, "value") {
		w.named = w.paired
	}
}

func (w *jsonWalk) readValue(value string, named secrecy) string {
	switch {
	case strings.HasPrefix(value, "--") && !strings.ContainsAny(value, "= "):
		w.named = fieldSecrecy(value)
	case strings.EqualFold(w.key, "name") || strings.EqualFold(w.key, "key"):
		w.paired = fieldSecrecy(value)
	}
	at := w.commands.next(value)
	switch {
	case named == certain || named.fits(value):
		return Mark
	case at >= 0:
		return Text(value[:at]) + Mark
	}
	return Text(value)
}
