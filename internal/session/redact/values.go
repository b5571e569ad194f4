package redact

import (
	"encoding/base64"
	"strings"
)

var (
	placeholder = pattern(`^(?:\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$\d|\$\{[^}]*\}?|\$\(.*|\$?\{\{.*|#?\{[A-Za-z_.]*\}|%[A-Z_]+%|%[#+]?[sqvdr]|` +
		`<[A-Za-z _.-]+>?|\*+|\.\.\.|…)$`)
	// member is a.b.c, in the notations of several languages.
	member = pattern(`^[&*!$@]*[A-Za-z_]+\d{0,2}(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,3}[A-Za-z_]*)+[!?]?$`)
	// call is the start of a call, an index, a generic type or a composite value.
	call = pattern(`^[&*!$@]*(?:\[\d*\])?(?:[A-Za-z_]\w*(?:\??\.|->|::))*[A-Za-z_]+(?:(?:8|16|32|64|256)[A-Za-z_]*)?!?[(\[<{][\w.,:()\[\]<>{}&*$+-]*$`)
)

// Words, in lower case, that follow a secret's name in code and in prose.
const (
	keywords = "true false null nil none undefined yes no on off required optional string str &str bytes []byte byte bool boolean int number " +
		"any unknown object text varchar secretstr securestring await new not lambda function func async typeof try self this read write include omit same-origin"
	proseWords = "a an the is are was be to of for from in into if it its and or as at by with that which you your we use see " +
		"must can will should flag option argument invalid missing expired unexpected expected cannot failed"
)

// isPlaceholder reports whether a value only stands for a secret, as $TOKEN and <token> do.
func isPlaceholder(value string) bool {
	return value == "" || oneOf(value[0], "$#{%<*.\xe2") && placeholder().MatchString(upTo(value, reach))
}

func isKeyword(value string) bool { return listed(strings.ToLower(value), keywords) }

func isProse(value string) bool {
	return listed(strings.ToLower(strings.TrimRight(value, ".:")), proseWords)
}

func isMember(value string) bool { return member().MatchString(value) }

// isWord reports whether a value is a word of a sentence, or words joined by hyphens.
func isWord(value string) bool {
	return len(value) < 20 && count(value, isDigit) == 0 && value != "" && count(value[1:], isUpper) == 0
}

// isCode reports whether a value without quotes is an expression or a type.
func isCode(value string) bool {
	if oneOf(value[0], "[{(") {
		return count(value, isDigit) == 0 || !strings.ContainsAny(value, "!#$%^@~")
	}
	return count(value, isAlnum) == 0 || call().MatchString(value)
}

// couldBePassword rules out what else follows "pass" and "pwd": a count, a path, a sentence.
func couldBePassword(value string) bool {
	isPath := oneOf(value[0], "/~.") && strings.Contains(value, "/") || strings.HasPrefix(value[1:], `:\`)
	isCount := len(value) < 6 && count(value, isDigit) == len(value)
	return len(value) >= 4 && !isPath && !isCount && !strings.Contains(value, " ") && !isKeyword(value)
}

// looksGenerated reports whether a value is hexadecimal, base64 or the like: it is long,
// and changes between digits, capitals and small letters more often than names do.
func looksGenerated(value string) bool {
	value = upTo(value, reach)
	if len(value) < 16 || count(value, func(c byte) bool { return isBase64(c) || oneOf(c, "_-.:") }) < len(value) {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		if isLetter(a) && isDigit(b) || isDigit(a) && isLetter(b) || isLower(a) && isUpper(b) {
			changes++
		}
	}
	return count(value, isDigit) > 0 && 4*changes >= len(value)
}

// isBasicAuth reports whether a value is user:password in base64, as Docker and npm keep it.
func isBasicAuth(value string) bool {
	plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(upTo(value, reach), "="))
	pair := string(plain)
	return err == nil && len(pair) >= 5 && strings.Index(pair, ":") > 0 && count(pair, func(c byte) bool { return c < ' ' || c > '~' }) == 0
}

// isSpelledAsName tells accessToken from xKqPzRwT.
func isSpelledAsName(word string) bool {
	return isVariable(word) || 3*count(word, isUpper) <= len(word)
}
