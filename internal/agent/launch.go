package agent

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Launch says how an agent's program begins a session in a terminal. With no Args, it cannot.
type Launch struct {
	Install string // the shell command that installs the program
	// Models are suggestions: the program takes other names too, unless FixedModel says that it takes none.
	Models     []string
	FixedModel bool
	Modes      []LaunchMode
	// EndsUnrecorded says that its transcript does not tell when a turn is complete.
	EndsUnrecorded bool
	// NewID returns an id that the program takes for its session. It is nil if the program chooses its own.
	NewID func() string
	// Args returns the arguments. The program must read no part of o as a flag or a subcommand.
	Args func(o Opening) []string
	// Pipes, unless nil, reports whether a first prompt is to be the program's standard input. Any other is typed.
	Pipes func(prompt string) bool
	// OfVersion, unless nil, returns the Launch of the program that prints this for --version.
	OfVersion func(version string) Launch
}

// LaunchMode is one setting of what an agent may do unasked.
type LaunchMode struct{ ID, Label string }

// Opening is what a session begins with. Any part may be empty. It has no prompt, since other users can read arguments.
type Opening struct{ ID, Model, Mode string }

// Flags joins each pair of a long flag and its value with "=", so that no value is read as
// a flag. It leaves out those whose value is empty.
func Flags(pairs ...string) (args []string) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			args = append(args, pairs[i]+"="+pairs[i+1])
		}
	}
	return args
}

// LookPath finds a program on the PATH of an environment, or returns "".
func LookPath(environ []string, program string) string {
	for _, place := range ProgramPlaces(environ, program) {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	return ""
}

// ProgramPlaces returns where a program may be. Relative entries of the PATH are skipped,
// since they would let a workspace supply the agent.
func ProgramPlaces(environ []string, program string) []string {
	places := []string{program}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if filepath.Base(program) == program && (name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH")) {
			for _, dir := range filepath.SplitList(value) {
				places = append(places, filepath.Join(dir, program))
			}
		}
	}
	return slices.DeleteFunc(places, func(place string) bool { return !filepath.IsAbs(place) })
}
