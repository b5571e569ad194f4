package redact

import "strings"

var (
	keyBoundary = pattern(`^-----(?:BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----`)
	// keyOpening is the first line of a key in DER, OpenSSH's or PGP's format, however short.
	keyOpening = pattern(`^[\s"'+]*(?:M[IHC]|b3B|lQ|xc)[A-Za-z0-9+/=]*(?:[\r\n…]|$)`)
	// keyLines is a body that is nothing but base64, a word to a line.
	keyLines = pattern(`^(?:\r?\n[ \t]*[A-Za-z0-9+/=]+)+\s*$`)
	// keyLastLine is the short line that may end a body.
	keyLastLine = pattern(`^\r?\n[ \t]*([A-Za-z0-9+/=]+)(?:[\r\n…]|$)`)
)

// findPrivateKeys finds PEM and PGP private keys, also with the start or the end cut
// off. A header with no key after it is only a mention.
func findPrivateKeys(s string) []span {
	var found []span
	for line := nextKeyBoundary(s, 0); line.start < len(s); {
		next := nextKeyBoundary(s, line.end)
		if strings.HasPrefix(s[line.start:], "-----END") {
			if start := keyTailStart(s, line.start); start < line.start {
				found = append(found, span{start, line.end})
			}
		} else if end := keyEnd(s, line.end, next); end > line.end {
			found = append(found, span{line.start, end})
		}
		line = next
	}
	return found
}

// nextKeyBoundary returns the next BEGIN or END of a private key, or the end of s.
func nextKeyBoundary(s string, at int) span {
	for {
		i := strings.Index(s[at:], "-----")
		if i < 0 {
			return span{len(s), len(s)}
		}
		at = skip(s, at+i, func(c byte) bool { return c == '-' })
		if match := keyBoundary().FindString(upTo(s[at-5:], reach)); match != "" {
			return span{at - 5, at - 5 + len(match)}
		}
	}
}

// keyEnd returns where a key ends whose header ends at from, or from if there is none.
// Between its lines may stand line numbers, quotes, a file's name or armour headers.
func keyEnd(s string, from int, next span) int {
	body, end := s[from:next.start], 0
	opening := keyOpening().FindString(upTo(body, reach))
	for at := 0; at < len(body) && at-end <= reach; at++ {
		start := at
		at = skip(body, at, isBase64)
		begun := end > 0 || opening != "" || count(body[:start], isLetter) == 0
		if isKeyData(body[start:at], begun) {
			end = at
		}
	}
	closed := strings.HasPrefix(s[next.start:], "-----END")
	if closed && (end > 0 && len(body)-end <= reach || keyLines().MatchString(body)) {
		return next.end
	}
	if end == 0 {
		return from + len(strings.TrimRight(opening, "\r\n…"))
	}
	if last := keyLastLine().FindStringSubmatchIndex(upTo(body[end:], reach)); last != nil && !isWord(body[end:][last[2]:last[3]]) {
		end += last[3]
	}
	return from + end
}

// isKeyData tells base64 from a word or a path. Once a key has begun, less will do.
func isKeyData(run string, begun bool) bool {
	mixed := 5*count(run, isUpper) >= len(run)
	if begun {
		return len(run) >= 40 || len(run) >= 12 && mixed && count(run, isLower) > 0
	}
	return len(run) >= 40 && mixed
}

// keyTailStart returns where the lines of base64 start that stand before a key's END.
func keyTailStart(s string, footer int) int {
	start := footer
	for at, lines := footer, 0; ; lines++ {
		end := len(strings.TrimRight(s[:at], " \t\r\n"))
		at = end
		for isBase64(byteAt(s, at-1)) {
			at--
		}
		if isKeyData(s[at:end], false) {
			start = at
		} else if lines > 0 { // only the last line may be short
			return start
		}
	}
}
