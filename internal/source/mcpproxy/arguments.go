package mcpproxy

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
	"whowaits/internal/session/redact"
)

// What is kept of a call, in characters or items.
const (
	stringLength    = 160
	listLength      = 20
	argumentsLength = 600
	errorLength     = 300
)

// digest returns the start of a call's arguments as JSON. Each cut comes after a
// redaction, so that it cannot hide a secret's shape.
func digest(arguments gjson.Result) string {
	var out strings.Builder
	shorten(&out, arguments)
	return redact.Cut(out.String(), argumentsLength)
}

func shorten(out *strings.Builder, value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		out.WriteString(quote(redact.Cut(value.Str, stringLength)))
	case value.IsArray():
		out.WriteByte('[')
		shortenMembers(out, value)
		out.WriteByte(']')
	case value.IsObject():
		out.WriteByte('{')
		shortenMembers(out, value)
		out.WriteByte('}')
	default:
		out.WriteString(value.Raw)
	}
}

func shortenMembers(out *strings.Builder, container gjson.Result) {
	const enough = 8 * argumentsLength // bytes, far past what will be shown
	list, count, secret := container.IsArray(), 0, false
	for key, member := range container.ForEach {
		count++
		if count > 1 {
			out.WriteByte(',')
		}
		if list && count > listLength || out.Len() > enough {
			out.WriteString(`"…"`)
			return
		}
		if !list {
			out.WriteString(quote(redact.Cut(key.Str, stringLength)) + ":")
			secret = redact.NamesSecret(key.Str)
		}
		if secret {
			out.WriteString(quote(redact.Mark))
		} else {
			shorten(out, member)
		}
		// In a command line given as a list, a flag names the item after it.
		secret = list && strings.HasPrefix(member.Str, "--") && redact.NamesSecret(member.Str)
	}
}

func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // any string can be encoded
	return strings.TrimSuffix(out.String(), "\n")
}

// launchers are programs whose first operand names what they run.
var launchers = []string{"npx", "bunx", "uvx", "pnpx", "node", "python", "python3"}

// serverName says which server a command runs. It keeps no word that follows an
// unknown flag, since that may be a secret.
func serverName(command []string) string {
	name := filepath.Base(command[0])
	operands := slices.DeleteFunc(slices.Clone(command[1:]), func(word string) bool { return word == "-y" || word == "--yes" || word == "-m" })
	if slices.Contains(launchers, name) && len(operands) > 0 && !strings.HasPrefix(operands[0], "-") {
		name = operands[0]
	}
	return session.Excerpt(redact.Text(name), clientLength)
}
