//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func runMCP(home agenttest.Home, stdin string, args ...string) (code int, stdout, stderr string) {
	var out, complaints strings.Builder
	vars := map[string]string{"HOME": home.Dir, "CLAUDE_CODE_SESSION_ID": "stale", "QWEN_CODE_SESSION_ID": "stale"}
	code = Run(home.T.Context(), append([]string{"mcp"}, args...), World{
		Getenv: func(name string) string { return vars[name] }, Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &complaints,
	})
	return code, out.String(), complaints.String()
}

func TestMCPExitCodes(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write(".config/whowaits/config.toml", "broken [") // which must not stop a server
	for _, c := range []struct {
		args      []string
		code      int
		stdout    string
		complains bool
	}{
		{[]string{"--", "sh", "-c", "cat; exit 5"}, 5, "ping", false},
		{[]string{"sh", "-c", `echo "$1"`, "sh", "--data"}, 0, "--data\n", false},
		{[]string{"--", home.Path("missing")}, 127, "", true},
		{[]string{"--", home.Path(".config/whowaits/config.toml")}, 126, "", true},
		{[]string{"--"}, 2, "", true},
	} {
		code, stdout, stderr := runMCP(home, "ping", c.args...)
		if code != c.code || stdout != c.stdout || (stderr != "") != c.complains {
			t.Errorf("%q: exit code %d, stdout %q, stderr %q", c.args, code, stdout, stderr)
		}
	}
}

func TestMCPJoinsTheSessionThatFollowedClear(t *testing.T) {
	for client, folder := range map[string]string{"claude-code": ".claude", "qwen-cli-mcp-client-shop": ".qwen"} {
		home := agenttest.NewHome(t)
		home.Write(fmt.Sprint(folder, "/sessions/", os.Getppid(), ".json"), agenttest.Line(agenttest.Object{"pid": os.Getppid(), "sessionId": "fresh"}))
		runMCP(home, `{"id":0,"method":"initialize","params":{"clientInfo":{"name":"`+client+`"}}}
			{"id":1,"method":"tools/call","params":{"name":"find"}}`, "--data", home.Path("data"), "--", "cat")
		logs, _ := filepath.Glob(home.Path("data/mcp/*.jsonl"))
		if len(logs) != 1 {
			t.Fatalf("%s: logs %q", client, logs)
		}
		if text, _ := os.ReadFile(logs[0]); !strings.Contains(string(text), `"joined_to":"fresh"`) {
			t.Errorf("%s recorded:\n%s", client, text)
		}
	}
}

func TestMCPRecordsNothingInAnExcludedFolder(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write(".config/whowaits/config.toml", `exclude = ["~/private"]`)
	for folder, want := range map[string]int{"private/deal": 0, "public": 1} {
		home.Write(folder + "/file")
		t.Chdir(home.Path(folder))
		data := t.TempDir()
		runMCP(home, `{"id":1,"method":"tools/call","params":{"name":"find"}}`, "--data", data, "--", "cat")
		if logs, _ := filepath.Glob(filepath.Join(data, "mcp", "*.jsonl")); len(logs) != want {
			t.Errorf("%s: logs %q", folder, logs)
		}
	}
}

func TestSettingsNeitherBreakAWrapperNorFailOpen(t *testing.T) {
	const call = `{"id":1,"method":"tools/call","params":{"name":"find"}}`
	for _, c := range []struct {
		file      string
		published bool
		logs      int
	}{
		{"exclude = ['/missing']", false, 1},
		{"timeline_dayz = 3", false, 1},
		{"", true, 0},
		{"exclude = ['~/private']\naddr = ':4177'", false, 0}, // the daemon may have a flag that allows it
		{"excludes = ['~/private']", false, 0},
		{"exclude = ['~/private', 'relative']", false, 0},
	} {
		home := agenttest.NewHome(t)
		home.Write(settingsFile, c.file)
		home.Write("private/file")
		t.Chdir(home.Path("private"))
		if c.published {
			home.Write("ww/exclude.json", fmt.Sprintf("[%q]", home.Path("private")))
		}
		code, stdout, stderr := runMCP(home, call, "--data", "${HOME}/ww", "--", "cat")
		if logs, _ := filepath.Glob(home.Path("ww/mcp/*.jsonl")); code != 0 || stdout != call || stderr != "" || len(logs) != c.logs {
			t.Errorf("%+v: exit code %d, stdout %q, stderr %q, logs %q", c, code, stdout, stderr, logs)
		}
	}
}
