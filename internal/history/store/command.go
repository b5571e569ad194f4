package store

import (
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// A command's name outlives the timeline, so it is made only of words that have the
// shape of a tool, a program or a subcommand. No argument gets through.
var (
	toolName    = lazyregexp.New(`^[A-Za-z][\w./-]{0,99}$`)
	programName = lazyregexp.New(`^(\./)?[a-z][a-z_.+-]{0,23}(\d{1,2}(\.\d{1,2})?)?$`)
	subcommand  = lazyregexp.New(`^[a-z][a-z-]{0,15}$`)
	assignment  = lazyregexp.New(`^\w+=`)
	preamble    = lazyregexp.New(`^(\S*sh -l?c ['"]?)?(cd ("[^"]*"|'[^']*'|[^\s;&]+) ?(&&|;) ?)?`)
	separators  = strings.NewReplacer(";", " ; ", "&", " & ", "|", " | ")

	// suites are the programs whose first argument says what they do.
	suites = strings.Fields(`apt apt-get aws az brew bun bundle cargo composer deno docker docker-compose dotnet flutter gcloud
		gem gh git glab go gradle gradlew helm just kubectl make mix mvn npm npx pip pip3 pnpm podman poetry rails rake
		swift systemctl terraform uv yarn`)
)

// commandOf names what a wait was about as a user would allow it in advance: the tool, and
// for a shell the start of the command, such as "Bash: npm run". It returns "" if no tool is known.
func commandOf(about session.Subject) string {
	if !toolName.MatchString(about.Tool) {
		return ""
	}
	if prefix := commandPrefix(about.Command); prefix != "" {
		return about.Tool + ": " + prefix
	}
	return about.Tool
}

// commandPrefix returns the program that a shell line runs first, past a wrapping
// shell, a cd and variables, with its subcommand if it has those.
func commandPrefix(line string) string {
	// A line that was cut inside quotes still gives the words before them.
	words, _ := shellquote.Split(separators.Replace(preamble.ReplaceAllString(line, "")))
	for len(words) > 0 && assignment.MatchString(words[0]) {
		if strings.ContainsAny(words[0], "(`{") {
			return "" // the value may run on into the next words
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	program := words[0]
	if !programName.MatchString(program) && !strings.Contains(program, ":") {
		program = path.Base(program)
	}
	switch {
	case !programName.MatchString(program):
		return ""
	case len(words) > 1 && slices.Contains(suites, path.Base(program)) && subcommand.MatchString(words[1]):
		return program + " " + words[1]
	}
	return program
}
