package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

const settingsFile = ".config/whowaits/config.toml"

func TestWhichCommandsAFaultStops(t *testing.T) {
	u := newUser(t)
	u.write(settingsFile, "excludes = ['/x']\nretention_days = 1.000")
	faults := []string{`line 1: unknown setting "excludes"; did you mean exclude?`, "line 2: retention_days is 1.000"}
	for _, command := range []string{"serve --no-open --addr 127.0.0.1:0", "service install"} {
		if said := u.run(nil, command, 1, faults...); strings.Count(said, "\n") != 2 {
			t.Errorf("%s said:\n%s", command, said)
		}
	}
	if _, err := os.Stat(filepath.Join(u.home, "data")); err == nil {
		t.Error("the data folder was made")
	}
	u.run(nil, "doctor", 0, append(faults, "BROKEN", "exclude? (meanwhile hooks, reports and MCP servers record no text")...)
	u.run(nil, "setup codex --yes", 0, faults...)

	u.write(settingsFile, "broken [")
	u.run(nil, "setup codex --yes", 1, "line 1")
	u.run(nil, "doctor --json", 0, "config.toml, line 1")
	u.write(settingsFile, "max_sessions = 0")
	u.run(nil, "doctor", 0, "line 1: max_sessions is 0")
}

// runIn runs a command in home with some more variables, and returns all that it said.
func runIn(home agenttest.Home, variables []string, stdin string, args ...string) (code int, said string) {
	var out strings.Builder
	code = Run(home.T.Context(), args, World{
		Getenv:    func(name string) string { return map[string]string{"HOME": home.Dir}[name] },
		Variables: variables, Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &out,
	})
	return code, out.String()
}

func TestAMisspeltVariableStopsTheDaemon(t *testing.T) {
	code, said := runIn(agenttest.NewHome(t), []string{"WHOWAITS_EXCLUDES"}, "", "serve", "--no-open", "--addr", "127.0.0.1:0")
	if code != 1 || !strings.Contains(said, "did you mean WHOWAITS_EXCLUDE?") {
		t.Errorf("exit code %d: %s", code, said)
	}
}

func TestSettingsNeitherBreakAHookNorFailOpen(t *testing.T) {
	const event = `{"hook_event_name":"PermissionRequest","session_id":"s","cwd":"/private/a","tool_name":"Bash","tool_input":{"command":"feed zebra"}}`
	for _, c := range []struct {
		file, published string
		variables, args []string
		text            bool
	}{
		{file: "exclude = ['/missing']", text: true},
		{file: "timeline_dayz = 3", variables: []string{"WHOWAITS_TIMELINE_DAYZ"}, text: true},
		{file: "exclude = ['/private']"},
		{file: "timeline_dayz = 3\nexclude = ['/private']"},
		{published: `["/private"]`},
		{file: "excludes = ['/private']"},
		{file: "[[workspaces]]\npath = '/a'\nexclude = ['/private']"},
		{file: "exclude = ['/private'"},
		{variables: []string{"WHOWAITS_EXCLUDES"}},
		{args: []string{"--config", "$NOWHERE/config.toml", "--data", "~/ww"}},
	} {
		home := agenttest.NewHome(t)
		t.Chdir(t.TempDir())
		home.Write(settingsFile, "data = '$HOME/ww'\n"+c.file)
		if c.published != "" {
			home.Write("ww/exclude.json", c.published)
		}
		code, said := runIn(home, c.variables, event, append([]string{"hook", "claude"}, c.args...)...)
		files, _ := filepath.Glob(home.Path("ww/hooks/claude/*.json"))
		if stray, _ := os.ReadDir("."); code != 0 || said != "" || len(files) != 1 || len(stray) > 0 {
			t.Fatalf("%+v: exit code %d, said %q, wrote %q and %v", c, code, said, files, stray)
		}
		if text, _ := os.ReadFile(files[0]); !strings.Contains(string(text), "blocked") || strings.Contains(string(text), "zebra") != c.text {
			t.Errorf("%+v recorded %s", c, text)
		}
	}
}
