// Package redact hides the secrets that can be told by their shape or by the
// name in front of them. It is a courtesy, not a guarantee.
//
// Each finder reports the spans of one kind of secret in plain text, in time linear in
// its length. Nothing is compiled before its first use, since the program also runs as
// an agent's hook.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Mark replaces a secret.
const Mark = "[redacted]"

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// jsonColour is a colour code inside a JSON string.
var jsonColour = pattern(`\\+u001[bB]\[[0-9;:]*[mK]`)

// Text returns s with its secrets hidden. If it had any, its terminal escape sequences
// are gone too: a colour code may stand in the middle of a secret.
func Text(s string) string {
	bare := session.Uncoloured(s)
	if strings.Contains(bare, `\u001`) {
		bare = jsonColour().ReplaceAllString(bare, "")
	}
	secrets := find(bare, escapeDepth)
	if len(secrets) == 0 {
		return s
	}
	return hide(bare, secrets)
}

// find returns the secrets in s, and those under up to depth layers of escapes.
// They are in no order, and may overlap.
func find(s string, depth int) []span {
	secrets := slices.Concat(findPrivateKeys(s), findTokens(s), findShapes(s), findNamed(s), findArguments(s))
	if depth > 0 && hasEscape(s) {
		secrets = append(secrets, escapedSpans(s, find(unescape(s), depth-1))...)
	}
	return secrets
}

// hide puts one Mark for each group of spans that touch.
func hide(s string, secrets []span) string {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for i, secret := range secrets {
		if i == 0 || secret.start > copied {
			out.WriteString(s[copied:secret.start])
			out.WriteString(Mark)
		}
		copied = max(copied, secret.end)
	}
	out.WriteString(s[copied:])
	return out.String()
}

// Cut hides the secrets in s and then cuts it to n characters. In the other
// order, the stump of a secret would no longer match its rule.
func Cut(s string, n int) string {
	// Looking at all of a huge text to show its first lines would be slow, so
	// widen the view until what lies beyond it is far from what is shown.
	const margin = 2048
	for view := n + 2*margin; ; view *= 4 {
		hidden := Text(s[:min(view, len(s))])
		if shown := session.Cut(hidden, n); view >= len(s) || len(hidden) > len(shown)+margin {
			return shown
		}
	}
}
