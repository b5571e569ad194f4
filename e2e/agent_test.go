//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// An agent says how to configure and drive one agent CLI.
type agent struct {
	name       string          // the command, and the client that we report
	program    string          // where it is under node_modules, if two packages have that command
	configure  func(installed) // makes it look used before, and points it at the model
	addProbe   func(installed) // gives it the MCP server of probe, allowed to run unasked
	trustHooks func(installed) // accepts our hooks, if it runs none before that
	ready      string          // on the screen once it takes a prompt
	permission string          // on the screen while it asks to run a command
}

// installed is a world with one agent in it.
type installed struct {
	*world
	agent
	bin   string
	model *model
}

func install(t *testing.T, a agent) installed {
	t.Helper()
	in := installed{agent: a, bin: needAgent(t, a.name), world: newWorld(t)}
	if a.program != "" {
		in.bin = filepath.Join(t.TempDir(), a.name)
		check(t, os.Symlink(need(t, filepath.Join(root, "e2e", "node_modules", a.program), "run npm ci in e2e/"), in.bin))
	}
	in.model = in.prepareAgents()
	a.configure(in)
	return in
}

// setUp adds our hooks, as a user does.
func (in installed) setUp() {
	in.t.Helper()
	mentions(in.t, in.cli("setup", in.name, "--yes"), ": set up.")
}

func (in installed) launch(args ...string) *terminal {
	in.t.Helper()
	term := in.openTerminal(append([]string{in.bin}, args...)...)
	term.awaitText(in.ready)
	return term
}

// probe is the command of an MCP server behind our wrapper.
func (in installed) probe() []string {
	return []string{binary, "mcp", "--data", in.data, "--", "node", filepath.Join(root, "testdata", "tools", "mcp-probe.mjs")}
}

// set gives a top-level key of a JSON file under the home folder this value.
func (in installed) set(name, key string, value any) {
	in.t.Helper()
	var settings map[string]any
	check(in.t, json.Unmarshal([]byte(in.read(name)), &settings))
	settings[key] = value
	in.write(name, dump(settings))
}
