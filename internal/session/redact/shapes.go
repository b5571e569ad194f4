package redact

import (
	"regexp"
	"strings"
)

// A shape is a pattern whose first group is a secret.
type shape struct {
	// hints are in lower case, separated by spaces. The first line of every match holds
	// one, and looking for them is many times faster than the pattern.
	hints   string
	lines   int // how many a match may span
	pattern func() *regexp.Regexp
	except  func(secret string) bool // what only looks like one; may be nil
}

const (
	// wordStart is where a word may begin, also after an escape in a URL.
	wordStart = `(?:^|[^A-Za-z0-9]|%[0-9A-F]{2})`
	// gap separates words, also across a line number or the mark of a diff.
	gap        = `\s+(?:\d+[\t→:]\s*|[+>]\s*)?`
	netrcLogin = `login[ \t]+\S+` + gap + `(?:account[ \t]+\S+` + gap + `)?`
)

var shapes = []shape{
	{"akia asia", 1, pattern(wordStart + `((?:AKIA|ASIA)[A-Z0-9]{16,})`), nil},
	{"eyj", 1, pattern(wordStart + `(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*)`), nil},
	{":aa", 1, pattern(`(?:\b|bot)\d{8,12}:(AA[\w-]{33,})`), nil},         // Telegram
	{"q~", 1, pattern(`(?:^|[^\w~.-])([\w~.-]{3}\dQ~[\w~.-]{31,})`), nil}, // Microsoft Entra
	{"bearer authorization", 1, pattern(`(?i)(?:bearer[ \t]+|authorization\W{1,6}(?:basic|token|bot|apikey)[ \t]+)([\w.~+/=-]{8,})`), isWord},
	{"authorization", 1, pattern(`(?i)authorization["']?\s*:\s*["']?([\w.~+/=-]{16,})`), isMember},
	{"cookie", 1, pattern(`(?i)cookie["']?:[ \t]*["']?([\w.-]+=[^\r\n"'\\]+)`), nil},
	{"://", 1, pattern(`://[^\s/:@"']*:([^\s/"']+)@`), nil},
	{"@tcp(", 1, pattern(`\w:([^\s:"']+)@tcp\(`), nil},                                      // Go's MySQL driver
	{":5432:", 1, pattern(`(?:^|[\s"'])[\w.*-]+:5432:[\w*-]+:[\w.@*-]+:([^\s"'\\]+)`), nil}, // .pgpass
	{"hooks.slack.com /api/webhooks/ .office.com/webhook", 1,
		pattern(`(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|\.office\.com/webhookb2/)([\w/@-]{16,})`), nil},
	{"sig= signature=", 1, pattern(`(?i)[?&](?:sig|[\w-]{0,10}signature)=([\w%+/=-]{16,})`), nil},
	{"identified", 1, pattern(`(?i)\bidentified (?:with \w+ )?by ('[^'\r\n]+'|"[^"\r\n]+")`), nil},
	{"user role", 2, pattern(`(?i)\b(?:create|alter) (?:user|role) [^;']{1,100}\bpassword ('[^'\r\n]+')`), nil},
	{"requirepass masterauth", 1, pattern(`(?:^[\s\d→+]*|--|SET )(?:requirepass|masterauth)[ \t]+("[^"\r\n]+"|[^\s"'\\]+)`), nil},
	{"machine default", 4, pattern(`(?:\bmachine[ \t]+(?:\S+` + gap + netrcLogin + `|\S+\.\w\S*` + gap + `)|^[\s\d→+]*default` + gap + netrcLogin +
		`)password[ \t]+("[^"\r\n]+"|[^\s"'\\]+)`), isProse},
}

// findShapes finds the secrets that the text around them gives away.
func findShapes(s string) []span {
	lower := []byte(s) // strings.ToLower would move the indexes
	for i, c := range lower {
		if isUpper(c) {
			lower[i] += 'a' - 'A'
		}
	}
	folded := string(lower)
	var found []span
	for _, shape := range shapes {
		for hint := range strings.SplitSeq(shape.hints, " ") {
			for at := 0; ; {
				i := strings.Index(folded[at:], hint)
				if i < 0 {
					break
				}
				start := at + strings.LastIndexByte(s[at:at+i], '\n') + 1
				at = afterLines(s, start, 1)
				found = shape.appendMatches(found, s, span{start, afterLines(s, at, shape.lines-1)})
			}
		}
	}
	return found
}

func (sh shape) appendMatches(found []span, s string, lines span) []span {
	text := s[lines.start:lines.end]
	// All the shapes of several lines end in this word, and their hints are common.
	if sh.lines > 1 && !strings.Contains(text, "password ") && !strings.Contains(text, "password\t") && !strings.Contains(text, "PASSWORD ") {
		return found
	}
	for _, match := range sh.pattern().FindAllStringSubmatchIndex(text, -1) {
		secret := strings.Trim(text[match[2]:match[3]], `"'`)
		if !isPlaceholder(secret) && (sh.except == nil || !sh.except(secret)) {
			found = append(found, span{lines.start + match[2], lines.start + match[3]})
		}
	}
	return found
}

// afterLines returns the index after the nth newline from at on, or len(s).
func afterLines(s string, at, n int) int {
	for range n {
		i := strings.IndexByte(s[at:], '\n')
		if i < 0 {
			return len(s)
		}
		at += i + 1
	}
	return at
}
