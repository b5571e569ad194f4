package setup

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
)

func (b bench) expect(want State) {
	b.Helper()
	if got := Inspect(b.agent, b.data); got.State != want || got.Detail == "" || (got.Fix == "") != (want == Installed) {
		b.Errorf("found %+v, want %s", got, want)
	}
}

func (b bench) placeProgram() {
	b.Helper()
	b.must(os.MkdirAll(filepath.Dir(Program(b.data)), 0o700))
	b.must(os.WriteFile(Program(b.data), nil, 0o700))
}

func TestInspect(t *testing.T) {
	b := newBench(t, "claude")
	b.expect(NotInstalled)
	b.apply(Install)
	b.expect(Outdated) // the program is missing
	b.placeProgram()
	b.expect(Installed)

	installed := b.read()
	env := agent.Env{Home: t.TempDir(), Getenv: func(string) string { return "" }}
	for setting, of := range map[string]agent.Agent{`"disableAllHooks": true`: claude.New(env), `"hooksConfig": {"enabled": false}`: gemini.New(env)} {
		b.write(strings.Replace(installed, "{", "{"+setting+",", 1))
		b.expect(Installed) // it is another agent's setting
		b.agent.Hooks.OffSwitch = of.Hooks.OffSwitch
		b.expect(SwitchedOff)
	}
	b.write(strings.Replace(installed, "Stop", "Other", 1))
	b.expect(Outdated)
	b.write("{")
	b.expect(Unreadable)
}

func TestInspectReadsCodexsTrust(t *testing.T) {
	b := newBench(t, "codex")
	b.agent = codex.New(agent.Env{Home: t.TempDir(), Getenv: func(string) string { return "" }})
	b.agent.Hooks.Events = []string{"PreToolUse", "Stop"}
	b.write(`{"hooks": {"Stop": [` + theirs + `]}}`)
	b.apply(Install)
	b.placeProgram()
	b.expect(Untrusted)

	record := func(key, timeout string) string {
		event, _, _ := strings.Cut(key, ":")
		command := gjson.Get(b.read(), "hooks.PreToolUse.0.hooks.0.command").Raw
		form := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%s,"type":"command"}]}`, event, command, timeout)
		return fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n", b.agent.Hooks.File+":"+key, sha256.Sum256([]byte(form)))
	}
	trust := func(key string) string { return record(key, "3") }
	folder := t.TempDir()
	b.must(os.Mkdir(filepath.Join(folder, ".codex"), 0o700))
	b.must(os.WriteFile(filepath.Join(folder, ".codex", "config.toml"), []byte("features.hooks = false"), 0o600))
	project := func(level string) string { return fmt.Sprintf("[projects.%q]\ntrust_level = %q\n", folder, level) }
	for config, want := range map[string]State{
		trust("pre_tool_use:0:0") + trust("stop:0:0"):                        Untrusted,
		trust("pre_tool_use:0:0") + trust("stop:1:0"):                        Installed,
		trust("pre_tool_use:0:0") + trust("stop:1:0") + "enabled = false":    SwitchedOff,
		trust("pre_tool_use:0:0") + record("stop:1:0", "5"):                  Untrusted,
		trust("pre_tool_use:0:0") + trust("stop:1:0") + project("trusted"):   SwitchedOff,
		trust("pre_tool_use:0:0") + trust("stop:1:0") + project("untrusted"): Installed,
		"features.hooks = false":                                             SwitchedOff,
	} {
		b.must(os.WriteFile(filepath.Join(b.agent.Home, "config.toml"), []byte(config), 0o600))
		b.expect(want)
	}
}
