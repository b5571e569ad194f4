package setup

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/agent"
)

// silently ends a command for a POSIX shell.
const silently = " 2>/dev/null || true"

// Command returns the program and arguments that a's hooks run.
func Command(a agent.Agent, data string) []string {
	return []string{Program(data), "hook", a.Name, "--data", data}
}

// shellCommand writes args for the shell that an agent gives a hook to. An agent
// shows a hook's errors and may obey its exit code, so neither gets through,
// even if the program has been deleted or crashes. Standard output stays open:
// it is a hook's only way to answer, and this command must never have to change.
func shellCommand(args []string) string {
	if runtime.GOOS != "windows" {
		return shellquote.Join(args...) + silently
	}
	// There the shell may be cmd, PowerShell or Git's bash, which share only this much.
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = filepath.ToSlash(arg)
		if strings.ContainsAny(arg, " '&()") {
			words[i] = `"` + words[i] + `"`
		}
	}
	return strings.Join(words, " ")
}

// isOurCommand recognises our hook for a, from any version and data folder. One
// that goes on to run something else is the user's own.
func isOurCommand(command string, a agent.Agent) bool {
	words, err := shellquote.Split(strings.TrimSuffix(command, silently))
	if err != nil || len(words) != 3 && (len(words) != 5 || words[3] != "--data") {
		return false
	}
	return strings.TrimSuffix(path.Base(words[0]), ".exe") == "whowaits" && words[1] == "hook" && words[2] == a.Name
}
