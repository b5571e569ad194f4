package changes

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var (
	// wrappers matches what stands before a program and passes its exit code on.
	wrappers  = `(?:(?:\w+=\S*|time|env|timeout \S+|npx(?: -\S+)*|bunx|(?:pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv|hatch) run|\S*python[\d.]* -m) )*`
	runsTests = lazyregexp.New(`^` + wrappers + `(?:\S*/)?(?:` + strings.Join([]string{
		`(?:npm|pnpm|yarn|bun)(?: (?:-C|-w|--prefix|--filter|--workspace|workspace) \S+| -\S+)*(?: run)? test(?::\S+)?`,
		`(?:go|cargo|deno|dotnet|swift|mix|dart|flutter|bazel|playwright|rake|rails|zig build|php artisan) test`,
		`(?:make|just|task|mvnw?|gradlew?|sbt)(?: -C \S+| -\S+| clean)* tests?(?:[-_:]\S+)?`,
		`(?:pnpm |yarn )?(?:jest|vitest|mocha)`,
		`pytest|unittest|tox|rspec|phpunit|ctest|gotestsum|cargo nextest run|node --test`,
	}, "|") + `)(?: |$)`)
	runsNothing = lazyregexp.New(` (?:--help|-h|--version|--?list|--listTests|--collect-only|--no-run|--dry-run)(?: |$)`)
	prepares    = lazyregexp.New(`^(?:cd|export|source|\.) `)
)

// step is one simple command of a command line.
type step struct {
	words string // with single spaces
	next  string // the operator after it, if another follows or it is &
}

func (s step) isTest() bool {
	return runsTests.MatchString(s.words) && !runsNothing.MatchString(s.words)
}

// token matches an operator, which it captures, or else a piece of a word: a quotation, an escape,
// a substitution, a redirection or any other character.
var token = lazyregexp.New(`(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\([^)]*\)|` + "`[^`]*`" + `|[<>]&|&>|(&&|\|\||\|&?|[;&\n])|.`)

// stepsOf takes a shell's command line apart.
func stepsOf(command string) (steps []step) {
	if words, err := shellquote.Split(command); err == nil && len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") && strings.HasSuffix(words[0], "sh") {
		command = words[2]
	}
	command = strings.TrimSpace(strings.ReplaceAll(command, "\\\n", " "))
	if strings.Contains(command, "<<") { // the lines between may be any text
		command = command[strings.LastIndexByte(command, '\n')+1:]
	}
	start := 0
	add := func(end int, next string) {
		if words := strings.Join(strings.Fields(strings.Trim(command[start:end], "() \t")), " "); words != "" {
			steps = append(steps, step{words, next})
		}
	}
	for _, at := range token.FindAllStringSubmatchIndex(command, -1) {
		if at[2] >= 0 {
			add(at[2], command[at[2]:at[3]])
			start = at[3]
		}
	}
	add(len(command), "")
	return steps
}

// RunsTests reports whether a command line has a well-known test command.
func RunsTests(command string) bool { return slices.ContainsFunc(stepsOf(command), step.isTest) }

var (
	inBackground = lazyregexp.New(`"(?:run_in_|is_)?background":\s*true`)
	// ranOn and neverEnded match the start of a result that has no exit code.
	ranOn      = lazyregexp.New(`(?i)\bbackground(?:ed)?\b|Process running with session ID`)
	neverEnded = lazyregexp.New(`(?i)\b(?:rejected|denied|declined|blocked|cancelled|aborted|interrupted|timed out|approval|permissions?|hook)\b|` +
		`want to (?:proceed|take)|tool_use_error|specified a rule|exec_command failed|Script (?:failed|error)`)
)

// TestOutcome returns "passed" or "failed" for a call that RunsTests, given its latest result. It returns ""
// if that does not tell: the command was refused, stopped or left running, or its exit code may be another step's.
func TestOutcome(call, result *session.Message) string {
	opening := result.Text[:min(len(result.Text), 200)]
	if result.Action != nil && result.Action.Unconfirmed || inBackground.MatchString(call.Input) ||
		result.Failed && neverEnded.MatchString(opening) || !result.Failed && ranOn.MatchString(opening) {
		return ""
	}
	// The exit code is that of the last run of steps that && joins.
	steps := stepsOf(call.Action.Command)
	first := len(steps) - 1
	for first > 0 && steps[first-1].next == "&&" {
		first--
	}
	chain := steps[first:]
	switch {
	case slices.ContainsFunc(steps[:first], step.isTest), first > 0 && steps[first-1].next == "||", chain[len(chain)-1].next == "&":
		return ""
	case !result.Failed:
		return "passed"
	case slices.ContainsFunc(chain, func(s step) bool { return !s.isTest() && !prepares.MatchString(s.words) }):
		return ""
	default:
		return "failed"
	}
}
