package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Text returns the text of a message's content, which agents write as a string
// or as a list of blocks. An image leaves a placeholder.
func Text(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, block := range content.ForEach {
		if text := block.Get("text").Str; text != "" {
			parts = append(parts, text)
		} else if strings.Contains(strings.ToLower(block.Get("type").Str), "image") {
			parts = append(parts, "[image]")
		}
	}
	return strings.Join(parts, "\n")
}

// Count returns a token count, or zero for a value that no model could report.
func Count(value gjson.Result) int64 {
	if n := value.Float(); n > 0 && n < 1e12 {
		return int64(n)
	}
	return 0
}

// HasPrefix reports whether text, less leading space, starts with any of prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Speech returns what was said and what was thought in the parts of a message in
// the form of Google's API, or in a plain string. An attachment leaves a placeholder.
func Speech(parts gjson.Result) (said, thought string) {
	if !parts.IsArray() {
		return cmp.Or(parts.Str, parts.Get("text").Str), ""
	}
	var spoken, unspoken []string
	for _, part := range parts.ForEach {
		switch text := cmp.Or(part.Str, part.Get("text").Str); {
		case text != "" && part.Get("thought").Bool():
			unspoken = append(unspoken, text)
		case text != "":
			spoken = append(spoken, text)
		default:
			if mime := part.Get("*Data.mimeType").Str; mime != "" {
				spoken = append(spoken, Attachment(mime))
			}
		}
	}
	return strings.Join(spoken, "\n"), strings.Join(unspoken, "\n")
}

// Attachment returns the placeholder for a file of this media type.
func Attachment(mime string) string {
	if strings.HasPrefix(mime, "image/") {
		return "[image]"
	}
	return "[file]"
}

// Response returns the text of a functionResponse, in the form of Google's API.
func Response(function gjson.Result) string {
	response := function.Get("response")
	for key, value := range response.ForEach {
		if (key.Str == "output" || key.Str == "error") && value.Str != "" {
			return value.Str
		}
	}
	return response.Raw
}

// KeyByUUID is the Log.Key of an agent that gives each record a uuid and a timestamp.
func KeyByUUID(line string) (id string, at session.Time) {
	Pick(gjson.Parse(line), "uuid", &id, "timestamp", &at)
	return id, at
}

// Blank reports whether text is nothing but space.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }
