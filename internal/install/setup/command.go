package setup

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/agent"
	"whowaits/internal/session/lazyregexp"
)

const (
	// silently ends a command for a POSIX shell.
	silently = " 2>/dev/null || true"
	// These enclose one for PowerShell, to which a quoted program is only a string unless & precedes it.
	powerShellStart, powerShellEnd = "try { & ", " 2>$null } catch {}; exit 0"
)

var (
	bareWord = lazyregexp.New(`^[a-z-]+$`)
	// PowerShell takes typographic quotes for plain ones. Doubled, each stands for itself.
	powerShellQuote  = lazyregexp.New(`['‘’‚‛]`)
	powerShellString = lazyregexp.New(`'(?:[^']|'')*'`)
)

// Command returns the program and arguments that a's hooks run.
func Command(a agent.Agent, data string) []string {
	return []string{Program(data), "hook", a.Name, "--data", data}
}

// hookCommand returns the command line of a's hook for an event.
func hookCommand(a agent.Agent, data, event string) string {
	args := Command(a, data)
	if awaitsReply(a, event) {
		args = append(args, agent.AwaitFlag)
	}
	return shellCommand(args, a.Hooks, runtime.GOOS)
}

// shellCommand writes args for the shell that an agent gives a hook to. An agent
// shows a hook's errors and may obey its exit code, so neither gets through,
// even if the program has been deleted or crashes. Standard output stays open:
// it is a hook's only way to answer, and this command must never have to change.
func shellCommand(args []string, hooks *agent.Hooks, goos string) string {
	if goos != "windows" {
		return shellquote.Join(args...) + silently
	}
	if hooks.PowerShell {
		return powerShellCommand(args)
	}
	// For the others the shell may be cmd, PowerShell or Git's bash, which share only this much.
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = filepath.ToSlash(arg)
		if strings.ContainsAny(arg, " '&()") {
			words[i] = `"` + words[i] + `"`
		}
	}
	return strings.Join(words, " ")
}

func powerShellCommand(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = filepath.ToSlash(arg)
		if !bareWord.MatchString(arg) {
			words[i] = "'" + powerShellQuote.ReplaceAllString(words[i], "$0$0") + "'"
		}
	}
	return powerShellStart + strings.Join(words, " ") + powerShellEnd
}

// splitCommand returns the words of a command in any form that shellCommand has ever written.
func splitCommand(command string) ([]string, error) {
	inner, starts := strings.CutPrefix(command, powerShellStart)
	inner, ends := strings.CutSuffix(inner, powerShellEnd)
	if !starts || !ends {
		return shellquote.Split(strings.TrimSuffix(command, silently))
	}
	return shellquote.Split(powerShellString.ReplaceAllStringFunc(inner, func(quoted string) string {
		return shellquote.Join(strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"))
	}))
}

// isOurCommand recognises our hook for a, from any version and data folder. One
// that goes on to run something else is the user's own.
func isOurCommand(command string, a agent.Agent) bool {
	words, err := splitCommand(command)
	words = slices.DeleteFunc(words, func(word string) bool { return word == agent.AwaitFlag })
	if err != nil || len(words) != 3 && (len(words) != 5 || words[3] != "--data") {
		return false
	}
	return strings.TrimSuffix(path.Base(words[0]), ".exe") == "whowaits" && words[1] == "hook" && words[2] == a.Name
}
