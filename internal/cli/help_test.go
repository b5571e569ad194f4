package cli

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"whowaits/internal/config"
	"whowaits/internal/sys/version"
)

func allCommands() *cobra.Command {
	return (&app{World: World{Stdout: io.Discard, Stderr: io.Discard}, settings: config.New()}).commands()
}

var substitution = regexp.MustCompile(`\$\(.*?\)`)

// examplesOf returns the arguments of each use of whowaits in a command's examples.
func examplesOf(t *testing.T, cmd *cobra.Command) (all [][]string) {
	t.Helper()
	for line := range strings.Lines(cmd.Example) {
		call := strings.ReplaceAll(substitution.ReplaceAllString(line, "x"), "(", " ")
		call = call[strings.LastIndex(call, " whowaits ")+len(" whowaits "):]
		if end := strings.IndexAny(call, "|<>)#"); end >= 0 {
			call = call[:end]
		}
		args, err := shellquote.Split(call)
		if err != nil {
			t.Errorf("%q: %v", line, err)
		}
		all = append(all, args)
	}
	return all
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		examples := examplesOf(t, cmd)
		if len(examples) == 0 || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, args := range examples {
			named, rest, err := allCommands().Find(args)
			if err == nil {
				err = named.ParseFlags(rest)
			}
			if err == nil {
				err = named.ValidateArgs(named.Flags().Args())
			}
			if err != nil {
				t.Errorf("the example %q of %s: %v", args, cmd.CommandPath(), err)
			}
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(allCommands())
}

func TestHelpAndVersionNeedNoSettings(t *testing.T) {
	u := newUser(t)
	u.write(".config/whowaits/config.toml", "broken [")
	u.run(nil, "--version", 0, "whowaits "+version.String()+"\n")
	u.run(nil, "help", 0, "Run it:", "Examples:", "--version")
	u.run(nil, "help service install", 0, "--env NAME", "--addr")
	u.run(nil, "help servise", 2, `did you mean "serv`)
}
