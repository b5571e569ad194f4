package redact

import "strings"

// secrecy is how much a name says about its value.
type secrecy int

const (
	harmless secrecy = iota
	possible         // key, auth: a secret if the value looks generated
	likely           // pass, pwd: a secret if the value could be a password
	certain          // password, API_KEY: a secret whatever the value
)

// fits reports whether a literal value is a secret under a name of this secrecy.
func (level secrecy) fits(value string) bool {
	switch {
	case level == harmless || isPlaceholder(value):
		return false
	case level == possible:
		return looksGenerated(value) || isBasicAuth(value)
	case level == likely:
		return couldBePassword(value)
	}
	return true
}

// Words of names, in lower case.
const (
	// variants may follow a name without changing what it holds: DB_PASSWORD_PROD.
	variants = "value val str string text raw plain b64 base64 base hex data bytes prod production dev staging live local old new confirmation"
	// secretKeys come before "key" in the name of a secret.
	secretKeys = "api access private account auth signing encryption master license secret token password credential credentials app shared preshared hmac jwt subscription"
	// plainKeys and plainPasses come before "key" and "pass" in the name of something else.
	plainKeys = "primary foreign sort partition hash range cache storage public pub publishable idempotency row map index lookup unique " +
		"object meta ctrl shift alt modifier hot escape enter query context config state attribute label i18n translation"
	plainPasses = "first second third last next final single one two multi render shadow compiler low high band by must should all did will tests test num old"
)

// NamesSecret reports whether the value of a field or flag with this name is a secret.
func NamesSecret(field string) bool { return fieldSecrecy(field) == certain }

// fieldSecrecy is secrecyOf for structured data, where a header is a field too.
func fieldSecrecy(field string) secrecy {
	if endsIn(field, "authorization") || endsIn(field, "cookie") {
		return certain
	}
	return secrecyOf(field)
}

// secrecyOf judges a name in any style: dbPass, DB_PASS, db-pass.
func secrecyOf(name string) secrecy {
	level := endingSecrecy(name)
	if level != harmless || !isVariable(name) {
		return level
	}
	// A variable may say what it is for last: GITHUB_TOKEN_CI, but also TOKEN_URL.
	switch {
	case strings.Contains(name, "SECRET_") && !listed(name[strings.LastIndexByte(name, '_')+1:], "NAME ID ARN FILE PATH DIR URL ENV TYPE LENGTH HEADER PREFIX"):
		return likely
	case strings.Contains(name, "TOKEN_") || strings.Contains(name, "PASSWORD_") || strings.Contains(name, "_KEY_"):
		return possible
	}
	return harmless
}

// endingSecrecy judges a name by its last words.
func endingSecrecy(name string) secrecy {
	rest, word := lastWord(name)
	for range 2 {
		if rest == "" || !listed(strings.ToLower(word), variants) {
			break
		}
		rest, word = lastWord(rest)
	}
	for _, ending := range [...]string{"password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "credentials"} {
		if endsIn(word, ending) {
			return certain
		}
	}
	_, before := lastWord(rest)
	return abbreviationSecrecy(strings.ToLower(before), strings.ToLower(word), before != "" && isVariable(name))
}

// abbreviationSecrecy judges a word that also has harmless meanings, by the word before
// it and by whether the two end the name of an environment variable.
func abbreviationSecrecy(before, word string, variable bool) secrecy {
	switch word {
	case "pass", "pwd", "pw", "psw", "pswd", "pword", "psk":
		if listed(before, plainPasses) {
			return possible
		}
		if variable {
			return certain
		}
		return likely
	case "word", "phrase":
		if before == "pass" {
			return certain
		}
	case "dbpass", "dbpwd", "dbpw", "sshpass", "pgpass", "userpass", "adminpass", "rootpass", "rootpw", "bindpw", "storepass", "keypass":
		return likely
	case "key":
		if listed(before, secretKeys) || variable && !listed(before, plainKeys) {
			return certain
		}
		if listed(before, "public pub publishable idempotency cache") {
			return harmless
		}
		return possible
	case "pat", "salt", "dsn":
		if variable {
			return certain
		}
		return possible
	case "auth", "cred", "creds", "tok", "tkn", "jwt", "dockerconfigjson", "dockercfg":
		return possible
	}
	if joined, ok := strings.CutSuffix(word, "key"); ok && listed(joined, secretKeys+" secretaccess") {
		return certain
	}
	return harmless
}

// lastWord splits the last word off a name, and drops a number after it.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && (isDigit(name[end-1]) || oneOf(name[end-1], "_-.")) && !strings.HasSuffix(name[:end], "64") {
		end--
	}
	start := end
	if strings.HasSuffix(name[:end], "64") {
		start -= 2
	}
	if isUpper(byteAt(name, start-1)) {
		for isUpper(byteAt(name, start-1)) {
			start--
		}
		return name[:start], name[start:end]
	}
	for isLower(byteAt(name, start-1)) {
		start--
	}
	if isUpper(byteAt(name, start-1)) {
		start--
	}
	return name[:start], name[start:end]
}

// isVariable reports whether a name is written as an environment variable's is.
func isVariable(name string) bool { return count(name, isLower) == 0 }

func endsIn(s, ending string) bool {
	return len(s) >= len(ending) && strings.EqualFold(s[len(s)-len(ending):], ending)
}
