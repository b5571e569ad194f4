package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"whowaits/internal/agent"
)

// bench is an agent with its own home, and a data folder.
type bench struct {
	*testing.T
	agent agent.Agent
	data  string
}

func newBench(t *testing.T, name string) bench {
	t.Helper()
	home := filepath.Join(t.TempDir(), "."+name)
	hooks := &agent.Hooks{File: filepath.Join(home, "settings.json"), Events: []string{"PreToolUse", "Stop"}, Timeout: 5}
	return bench{t, agent.Agent{Name: name, Home: home, Hooks: hooks}, filepath.Join(t.TempDir(), "data")}
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) write(text string) {
	b.Helper()
	b.must(os.MkdirAll(b.agent.Home, 0o700))
	b.must(os.WriteFile(b.agent.Hooks.File, []byte(text), 0o600))
}

func (b bench) read() string {
	b.Helper()
	text, err := os.ReadFile(b.agent.Hooks.File)
	b.must(err)
	return string(text)
}

func (b bench) apply(plan func(agent.Agent, string) (*Change, error)) *Change {
	b.Helper()
	change, err := plan(b.agent, b.data)
	b.must(err)
	if !change.Empty() {
		b.must(change.Apply())
	}
	return change
}

// group is the text of the group that Install adds.
func (b bench) group() string {
	return `{"hooks": [{"type": "command", "command": ` + quote(shellCommand(Command(b.agent, b.data), b.agent.Hooks, "linux")) + `, "timeout": 5}]}`
}

const theirs = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}`

// layouts are files before and after Install, in which @ stands for our group.
var layouts = map[string][2]string{
	"empty file": {"", "{\n  \"hooks\": {\n    \"PreToolUse\": [@],\n    \"Stop\": [@]\n  }\n}\n"},
	"other hooks and key order": {
		`{"z": 1, "hooks": {"Stop": [` + theirs + `], "Other": []}, "a": 1.50}`,
		`{"z": 1, "hooks": {"Stop": [` + theirs + `, @], "Other": [], "PreToolUse": [@]}, "a": 1.50}`,
	},
	"comments": {
		"// top\n{\n  \"a\": 1 // why\n  /* end */\n} // last",
		"// top\n{\n  \"a\": 1, // why\n  /* end */\n  \"hooks\": {\n    \"PreToolUse\": [@],\n    \"Stop\": [@]\n  }\n} // last",
	},
	"CRLF, tabs and a byte order mark": {
		"\ufeff{\r\n\t\"a\": 1\r\n}\r\n",
		"\ufeff{\r\n\t\"a\": 1,\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [@],\r\n\t\t\"Stop\": [@]\r\n\t}\r\n}\r\n",
	},
	"four spaces and an empty list": {
		"{\n    \"hooks\": {\n        \"Stop\": [ ],\n    }\n}",
		"{\n    \"hooks\": {\n        \"Stop\": [\n            @\n        ],\n        \"PreToolUse\": [@],\n    }\n}",
	},
}

func TestInstallKeepsTheLayoutAndRemoveRestoresIt(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "claude")
			b.write(layout[0])
			b.apply(Install)
			if got, want := b.read(), strings.ReplaceAll(layout[1], "@", b.group()); got != want {
				t.Errorf("installed:\n%s\nwant:\n%s", got, want)
			}
			if again := b.apply(Install); !again.Empty() {
				t.Errorf("a second install changed:\n%s", again.Diff())
			}
			b.apply(Remove)
			if b.read() != layout[0] {
				t.Errorf("removed: %q, want %q", b.read(), layout[0])
			}
		})
	}
}

func TestRemoveDeletesOnlyAFileThatWeMadeAndNobodyEdited(t *testing.T) {
	b := newBench(t, "claude")
	b.apply(Install)
	b.apply(Remove)
	if _, err := os.Stat(b.agent.Hooks.File); !os.IsNotExist(err) {
		t.Errorf("the file is still there: %v", err)
	}
	b.apply(Install)
	b.write(strings.Replace(b.read(), "{\n", "{\n  \"theme\": \"dark\",\n", 1))
	b.apply(Remove)
	if b.read() != "{\n  \"theme\": \"dark\"\n}\n" {
		t.Errorf("after the user's edit: %q", b.read())
	}
}

func TestInstallUpdatesOurHooksInPlace(t *testing.T) {
	b := newBench(t, "claude")
	old := `{"hooks": [{"type": "command", "command": "/old/whowaits hook claude", "timeout": 1}]}`
	chained := `{"hooks": [{"type": "command", "command": "whowaits hook claude && say done"}]}`
	b.write(`{"hooks": {"Stop": [` + old + `, ` + chained + `, ` + old + `], "Retired": [` + old + `]}}`)
	b.apply(Install)
	if want := `{"hooks": {"Stop": [` + b.group() + `, ` + chained + `], "PreToolUse": [` + b.group() + `]}}`; b.read() != want {
		t.Errorf("got  %s\nwant %s", b.read(), want)
	}
	if change := b.apply(Remove); !change.Moves || b.read() != `{"hooks": {"Stop": [ `+chained+`]}}` {
		t.Errorf("removed, with Moves %v: %s", change.Moves, b.read())
	}
}

func TestAFileThatCannotBeParsedIsNamedAndNotPlannedFor(t *testing.T) {
	for text, why := range map[string]string{
		`{"a": `:                     "not valid JSON",
		"{\"a\": \"\xa8\"}":          "not UTF-8",
		`[]`:                         "not a JSON object",
		`{"hooks": []}`:              `"hooks" is not an object`,
		`{"hooks": {"Stop": {}}}`:    `"Stop" is not a list`,
		`{"hooks": {}, "hooks": {}}`: `"hooks" twice`,
	} {
		b := newBench(t, "claude")
		b.write(text)
		for _, plan := range []func(agent.Agent, string) (*Change, error){Install, Remove} {
			if _, err := plan(b.agent, b.data); err == nil || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), b.agent.Hooks.File) {
				t.Errorf("%s: %v, want the path and %q", text, err, why)
			}
		}
	}
}

func TestModeAndSymlinkSurvive(t *testing.T) {
	b := newBench(t, "claude")
	b.must(os.MkdirAll(b.agent.Home, 0o700))
	b.must(os.Symlink("../dotfiles/settings.json", b.agent.Hooks.File))
	b.apply(Install) // through a link that leads nowhere yet
	b.write("{}")
	b.must(os.Chmod(b.agent.Hooks.File, 0o664))
	for _, plan := range []func(agent.Agent, string) (*Change, error){Install, Remove} {
		b.apply(plan)
		if _, err := os.Readlink(b.agent.Hooks.File); err != nil {
			t.Errorf("the link is gone: %v", err)
		}
		info, err := os.Stat(b.agent.Hooks.File)
		b.must(err)
		if info.Mode().Perm() != 0o664 {
			t.Errorf("mode %v", info.Mode())
		}
	}
}

func TestApplyRefusesAFileThatChangedAfterThePlan(t *testing.T) {
	b := newBench(t, "claude")
	change, err := Install(b.agent, b.data)
	b.must(err)
	b.write(`{"new": true}`)
	if err := change.Apply(); err == nil || b.read() != `{"new": true}` {
		t.Errorf("Apply: %v, and left %s", err, b.read())
	}
}

func TestOnlyOurOwnPluginIsReplacedOrDeleted(t *testing.T) {
	b := newBench(t, "opencode")
	b.agent.Hooks.Plugin = func(command []string) string { return "// Written by whowaits setup.\n" + command[0] }
	b.write("// mine")
	if _, err := Install(b.agent, b.data); err == nil || !b.apply(Remove).Empty() {
		t.Errorf("the user's plugin was not left alone: %v", err)
	}
	b.write("// written by whowaits setup\nold")
	b.apply(Install)
	if !strings.HasSuffix(b.read(), Program(b.data)) {
		t.Errorf("installed %q", b.read())
	}
	b.apply(Remove)
	if _, err := os.Stat(b.agent.Hooks.File); !os.IsNotExist(err) {
		t.Errorf("the plugin is still there: %v", err)
	}
}

func TestAPluginsFolderGoesOnlyIfWeMadeItAndItIsEmpty(t *testing.T) {
	b := newBench(t, "pi")
	b.agent.Hooks.Plugin = func(command []string) string { return "// Written by whowaits setup.\n" + command[0] }
	folder := filepath.Dir(b.agent.Hooks.File)
	expect := func(stays bool) {
		t.Helper()
		b.apply(Remove)
		if _, err := os.Stat(folder); (err == nil) != stays {
			t.Errorf("the folder should stay: %v; got %v", stays, err)
		}
	}
	b.apply(Install)
	expect(false)

	b.apply(Install)
	b.must(os.WriteFile(filepath.Join(folder, "mine.js"), nil, 0o600))
	expect(true)

	b.must(os.Remove(filepath.Join(folder, "mine.js")))
	b.apply(Install)
	expect(true)
}

func TestTheCommandPassesItsArgumentsAndNeverFails(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /bin/sh")
	}
	b := newBench(t, "claude")
	b.data = filepath.Join(b.data, `it's a $dir "x"`)
	command := shellCommand(Command(b.agent, b.data), b.agent.Hooks, "linux")
	if !isOurCommand(command, b.agent) {
		t.Errorf("%s is not recognised", command)
	}
	run := func(want string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", command).CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("printed %q, %v; want %q", out, err, want)
		}
	}
	run("") // with the program missing
	b.must(os.MkdirAll(filepath.Dir(Program(b.data)), 0o700))
	b.must(os.WriteFile(Program(b.data), []byte("#!/bin/sh\nprintf '%s|' \"$@\"; echo crash >&2; exit 2"), 0o700))
	run("hook|claude|--data|" + b.data + "|")
}

func TestRefreshProgramUpdatesOnlyACopyThatExists(t *testing.T) {
	b := newBench(t, "claude")
	b.must(RefreshProgram(b.data))
	if digest(Program(b.data)) != nil {
		t.Fatal("it made a copy")
	}
	b.must(file{target: Program(b.data), exists: true, text: "old"}.save())
	b.must(RefreshProgram(b.data))
	self, err := os.Executable()
	b.must(err)
	if _, err := exec.LookPath(Program(b.data)); err != nil || string(digest(Program(b.data))) != string(digest(self)) {
		t.Errorf("the copy is stale or cannot be run: %v", err)
	}
}
