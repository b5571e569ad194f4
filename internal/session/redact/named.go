package redact

import "strings"

// findNamed finds the secrets that a name gives away.
func findNamed(s string) []span {
	var found []span
	hidden := 0 // the end of the last secret
	for start, end := range identifiers(s) {
		// A name at the very end of a secret may have a value of its own: `bad token: password="x"`.
		if end+len(`":`) < hidden || !oneOf(byteAt(s, end), " \t\r\n:=\"'`\\[(<>?*") {
			continue
		}
		level := secrecyOf(s[max(start, end-reach):end])
		if level == harmless {
			continue
		}
		if secret, ok := (field{s, span{start, end}, level}).secret(); ok {
			found, hidden = append(found, secret.span), max(hidden, secret.end)
		}
	}
	return found
}

// A field is a name in a text whose value, if it has one, may be a secret.
type field struct {
	text string
	span
	level secrecy
}

const typeName = `[&*]?(?:'\w+ )?(?:mut )?[A-Za-z_\[][\w.:]*(?:[\[<][\w.:,;&'|?<>\[\] ]*|[\w;\] ]*\])?[?!]?`

// What may come between a name and its value.
var (
	// declared is the type of a declaration, as TypeScript, Python, Rust, Kotlin and Swift,
	// then Go, C, C# and Visual Basic write it.
	declared = pattern(`^(?:[?!]?[ \t]*:[ \t]*` + typeName + `(?: ?\| ?` + typeName + `)*|[ \t]+(?:\*?string|\[\]byte|[A-Z]\w*|\w+\.[A-Z]\w*)[ \t]|` +
		`\[\w*\]|[ \t]*\{ get; (?:set; |init; )?\}|[ \t]+As String)[ \t]*=\s*`)
	assigned = pattern(`^(?:\\?["'` + "`" + `]\]?|\*\*)?[ \t]*(:=|=>|[!=]==?|\?=|\|\|=?|\?\?=?|:-|=|:(?:\*\*[ \t])?)[ \t]*`)
	// paired leads from the value of "name" or "key" to that of "value".
	paired    = pattern(`^["']?,?(?:\s|\d+[\t→]|\+)*["']?[Vv]alue["']?[ \t]*[:=][ \t]*`)
	argument  = pattern(`^["'], ?`)
	lineStart = pattern(`^[\s\d→+>-]*(?:export )?[\w.-]*$`)
)

// What shows a word to be part of a statement, after it and before its field.
var (
	continued = pattern(`^(?:[,;)]| \}| (?:[=+%|?]|//|\|\||\?\?|&&|or|if|as) )`)
	receiver  = pattern(`\b(?:(?:self|this|[a-z])\.|(?:const|let|var|val) )$`)
)

// Passwords that read as code.
var (
	// bracketedPassword is spelled as a call, but has a number for its argument and ends no statement.
	bracketedPassword = pattern(`^\w+\(\d+\)(?:$|[^,;).])`)
	// inlineYAML is a plain word in braces, as in {password: swordfish, user: app}.
	inlineYAML = pattern(`\{.*:[a-z]+$`)
)

func (f field) name() string  { return f.text[f.start:f.end] }
func (f field) before() byte  { return byteAt(f.text, f.start-1) }
func (f field) after() string { return upTo(f.text[f.end:], reach) }

// line returns what stands before the name on its line, which an escape may have begun.
func (f field) line() string {
	line := lineBefore(f.text, f.start)
	if at := strings.LastIndex(line, `\n`); at >= 0 {
		return line[at+2:]
	}
	return line
}

// secret returns the field's value, and whether that is a secret.
func (f field) secret() (literal, bool) {
	near := f
	near.text = upTo(f.text, f.end+reach)
	for _, form := range [...]func(field) (literal, bool){field.declaration, field.pair, field.assignment, field.argument, field.setting} {
		// Decide on what is near, and only then follow the value to its end.
		if _, ok := form(near); ok {
			return form(f)
		}
	}
	return f.element()
}

// declaration reads `name: Type = "value"`.
func (f field) declaration() (literal, bool) {
	lead := declared().FindString(f.after())
	if lead == "" {
		return literal{}, false
	}
	return f.quoted(f.end + len(lead))
}

// pair reads `name: NAME, value: value` in YAML, JSON or XML attributes.
func (f field) pair() (literal, bool) {
	lead := paired().FindString(f.after())
	label := strings.ToLower(strings.TrimRight(f.line(), ` "'`))
	if lead == "" || !strings.Contains(label, "name") && !strings.Contains(label, "key") {
		return literal{}, false
	}
	return f.value(f.end+len(lead), ":")
}

// assignment reads `name = value`, with any operator that assigns, compares or gives a default.
func (f field) assignment() (literal, bool) {
	match := assigned().FindStringSubmatch(f.after())
	// `ok ? "token" : "other"` and `--- PASS: TestName` assign nothing.
	if match == nil || match[1] == ":" && (f.name() == "PASS" || strings.HasSuffix(f.text[:max(f.start-1, 0)], "? ")) {
		return literal{}, false
	}
	at, operator := f.end+len(match[0]), strings.TrimRight(match[1], "* \t")
	switch {
	case operator == "=" && match[0] != "=" && isSpace(byteAt(f.text, at)): // a formatter moved the value down
		return f.quoted(skip(f.text, at, isSpace))
	case match[0] == "= " && isVariable(f.name()): // an empty variable before a command
		return f.quoted(at)
	case operator == "=" || operator == ":" || operator == ":-" || operator == "?=" || operator == ":=" && isVariable(f.name()):
		return f.value(at, operator)
	case strings.HasSuffix(operator, "==") || operator == "!=": // a parser compares its tokens all the time
		f.level = min(f.level, likely)
	}
	return f.quoted(at)
}

// argument reads `setName("value")` and `define("NAME", "value")`.
func (f field) argument() (literal, bool) {
	if name := strings.ToLower(f.name()); byteAt(f.text, f.end) == '(' && (strings.HasPrefix(name, "set") || strings.HasPrefix(name, "with") || name == "password") {
		return f.quoted(f.end + 1)
	}
	lead := argument().FindString(f.after())
	isFlag := strings.HasPrefix(f.name(), "--")
	if lead == "" || !isFlag && byteAt(f.text, f.start-2) != '(' {
		return literal{}, false
	}
	if !isFlag && !isVariable(f.name()) {
		f.level = possible
	}
	value, ok := f.quoted(f.end + len(lead))
	return value, ok && value.value[0] != '-' && (!isVariable(value.value) || secrecyOf(value.value) == harmless) && !strings.Contains(value.value, " ")
}

// setting reads `--name value`, and `NAME value` after a word such as ENV or #define.
func (f field) setting() (literal, bool) {
	at := skip(f.text, f.end, isBlank)
	if at == f.end || oneOf(byteAt(f.text, at), "-=<>|") {
		return literal{}, false
	}
	line := strings.TrimRight(f.line(), " \t")
	isFlag := f.name()[0] == '-' && !strings.HasPrefix(f.name(), "--no-")
	sets := listed(line[strings.LastIndexAny(line, " \t")+1:], "ENV #define setenv setx SetEnv") ||
		strings.Contains(line, "config set") || strings.HasSuffix(line, "configure set")
	if !isFlag && !sets {
		return literal{}, false
	}
	return f.value(at, " ")
}

// quoted reads a value that must be a string literal.
func (f field) quoted(at int) (literal, bool) {
	value, ok := stringAt(f.text, at)
	return value, ok && value.value != Mark && f.level.fits(value.value)
}

// value reads a value that may have no quotes, and so may be code or prose.
func (f field) value(at int, operator string) (literal, bool) {
	if value, ok := stringAt(f.text, at); ok {
		return value, f.level.fits(value.value)
	}
	tight := operator == "=" && at == f.end+1
	value := itemAt(f.text, at)
	switch {
	case strings.HasPrefix(f.text[value.end:], `\`) && stringOpening().MatchString(upTo(value.value, 40)+`"`):
		return value, false // the prefix of a string, which is read under its escapes
	case tight && f.before() == ';' && byteAt(f.text, at) == '{': // ODBC's quotes
		inner, _, _ := strings.Cut(upTo(f.text[at:], reach), "}")
		inner = upTo(f.text[at:], len(inner)+1)
		return literal{span{at, at + len(inner)}, inner}, !isPlaceholder(inner)
	case tight && f.level == certain && isVariable(f.name()) && f.before() != ';': // a line of a .env file
		word := wordAt(f.text, at)
		return word, f.level.fits(value.value) && !isKeyword(value.value) && !strings.HasPrefix(word.value, "os.")
	case operator == ":" && listed(value.value, "| |- |+ > >-"):
		value = blockAt(f.text, value.end, len(lineBefore(f.text, f.start)))
		return value, f.level.fits(value.value)
	case !f.level.fits(value.value) || !f.isBareSecret(value, tight):
		return value, false
	case operator != " " && !tight && f.holdsPhrase() && !oneOf(byteAt(f.text, value.end), ",;)}]"):
		return restOfLine(f.text, at), true
	}
	return value, true
}

// isBareSecret tells a value without quotes from the code and prose that follow such names.
func (f field) isBareSecret(value literal, tight bool) bool {
	word := upTo(value.value, reach)
	rest := upTo(f.text[value.end:], reach)
	switch {
	case word[0] == ':' || isKeyword(word) || isProse(word):
		return false
	case isCode(word):
		return f.level == certain && bracketedPassword().MatchString(word+upTo(rest, 2))
	}
	dotted := isMember(word) && !looksGenerated(word)
	switch {
	case dotted && secrecyOf(word) != harmless:
		return false
	case !dotted && count(word, func(c byte) bool { return !isLetter(c) && !oneOf(c, "_&*?!") }) > 0:
		return true // no variable or type is spelled so
	case tight:
		return !oneOf(byteAt(rest, 0), ",)") || !dotted && secrecyOf(word) == harmless
	}
	line := f.line()
	if f.level < certain && !lineStart().MatchString(line) { // as in "Second pass: tidy"
		return false
	}
	if f.level == certain && inlineYAML().MatchString(line+":"+word) && byteAt(f.text, f.end) == ':' && secrecyOf(word) == harmless {
		return true
	}
	isStatement := continued().MatchString(rest) || f.before() == '.' && endsIn(f.name(), word) || receiver().MatchString(line)
	return !isStatement || !isSpelledAsName(word)
}

// holdsPhrase reports whether the field is a line of a settings file whose value may have spaces.
func (f field) holdsPhrase() bool {
	isPassword := strings.Contains(strings.ToLower(f.name()), "pass") || isVariable(f.name())
	return f.level == certain && isPassword && lineStart().MatchString(f.line())
}
