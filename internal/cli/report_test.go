package cli

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// runReport runs the command with no daemon, and returns its code and all that it printed.
func runReport(t *testing.T, vars map[string]string, args ...string) (int, string) {
	var out bytes.Buffer
	code := Run(t.Context(), append([]string{"report"}, args...), World{Getenv: func(name string) string { return vars[name] }, Stdout: &out, Stderr: &out})
	return code, out.String()
}

func TestABadReportSaysWhatIsWrongAndRecordsNothing(t *testing.T) {
	home := t.TempDir()
	for _, c := range []struct {
		args, want string
		code       int
	}{
		{"--client a --session b", "STATUS is missing", 2},
		{"busy --client a --session b", `idle or gone, not "busy"`, 2},
		{"done --session b", "--client is missing", 2},
		{"done --client a", "--session is missing", 2},
		{"done --client a/b --session b", "--client takes up to 32", 2},
		{"done --client Claude --session b", "is the name of Claude Code", 2},
		{"done --client claude-code --session b", "is the name of Claude Code", 2},
		{"done --client a --session b\x1b", "--session takes up to 128", 2},
		{"done --client a --session " + strings.Repeat("b", 129), "--session takes up to 128", 2},
		{"done --client a --session b --directory \xff", "--directory takes", 2},
		{"idle --client a --session b --failed", "--failed goes only with done", 2},
		{"done --client a --session b --pid 0", "--pid takes", 2},
		{"done --client a --session b --pid x", "--pid takes", 2},
		{"done --client a --session b --pid 2147483600", "no running process has the pid 2147483600", 1},
	} {
		if code, out := runReport(t, map[string]string{"HOME": home}, strings.Fields(c.args)...); code != c.code || !strings.Contains(out, c.want) {
			t.Errorf("%q: got %d and %q", c.args, code, out)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(home, ".local/share/whowaits/reports/runs/*")); len(files) > 0 {
		t.Errorf("recorded %q", files)
	}
}

func TestAReportInAnExcludedFolderHasNoText(t *testing.T) {
	data, secret := t.TempDir(), t.TempDir()
	vars := map[string]string{"HOME": t.TempDir(), "WHOWAITS_DATA": data, "WHOWAITS_EXCLUDE": secret}
	code, out := runReport(t, vars, "blocked", "--client", "a", "--session", "b", "--directory", secret, "--title", "kumquat", "--message", "kumquat")
	logs, _ := filepath.Glob(filepath.Join(data, "reports", "*.jsonl"))
	runs, _ := filepath.Glob(filepath.Join(data, "reports", "runs", "*"))
	if code != 0 || out != "" || len(logs) != 0 || len(runs) != 1 {
		t.Fatalf("got %d, %q, %q and %q", code, out, logs, runs)
	}
	if text, err := os.ReadFile(runs[0]); err != nil || !bytes.Contains(text, []byte("blocked")) || bytes.Contains(text, []byte("kumquat")) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestAFaultInTheSettingsLosesNoStatus(t *testing.T) {
	data := t.TempDir()
	vars := map[string]string{"HOME": t.TempDir(), "WHOWAITS_DATA": data, "WHOWAITS_CONFIG": filepath.Join(data, "missing.toml")}
	code, out := runReport(t, vars, "done", "--client", "a", "--session", "b")
	if runs, _ := filepath.Glob(filepath.Join(data, "reports", "runs", "*")); code != 0 || !strings.Contains(out, "only the status") || len(runs) != 1 {
		t.Errorf("got %d, %q and %q", code, out, runs)
	}
}

func TestAReportLosesItsTextOnlyToAnExclusionInDoubtAndSaysSo(t *testing.T) {
	for _, c := range []struct {
		file, published, variable string
		complaint                 string
	}{
		{file: "timeline_dayz = 3"},
		{variable: "WHOWAITS_TIMELINE_DAYZ"},
		{file: "excludes = ['/private']", complaint: "line 1: unknown setting \"excludes\""},
		{file: "exclude = ['/private/*']", complaint: "line 1: exclude has"},
		{published: `["/priv`, complaint: "exclude.json"},
		{variable: "WHOWAITS_EXCLUDES", complaint: "did you mean WHOWAITS_EXCLUDE?"},
	} {
		home := agenttest.NewHome(t)
		home.Write(settingsFile, c.file)
		home.Write("ww/exclude.json", cmp.Or(c.published, "[]"))
		code, said := runIn(home, []string{c.variable}, "", "report", "done", "--data", home.Path("ww"), "--client", "a", "--session", "b", "--message", "kumquat")
		files, _ := filepath.Glob(home.Path("ww/reports/runs/*"))
		logs, _ := filepath.Glob(home.Path("ww/reports/*.jsonl"))
		var recorded []byte
		for _, path := range append(files, logs...) {
			text, err := os.ReadFile(path)
			agenttest.Must(t, err)
			recorded = append(recorded, text...)
		}
		held := c.complaint != ""
		if code != 0 || (said != "") != held || !strings.Contains(said, c.complaint) || len(files) != 1 || bytes.Contains(recorded, []byte("kumquat")) == held {
			t.Errorf("%+v: exit code %d, said %q, recorded %s", c, code, said, recorded)
		}
	}
}
