//go:build unix

package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"
)

// The doubles record their arguments beside themselves, and refuse what the real ones would.
const (
	recording = "#!/bin/sh\nprintf '%s\\n' \"$*\" >>\"$0.calls\"\n"

	systemctlDouble = recording + `case $2 in
show) if [ -s "$0.up" ]; then echo MainPID=42; else echo MainPID=0; fi; echo Result=success ;;
restart) echo up >"$0.up" ;;
disable) : >"$0.up" ;;
esac`

	launchctlDouble = recording + `case $1:$2 in
print:*/whowaits) [ -s "$0.up" ] && printf '\tstate = running\n\tpid = 42\n\tlast exit code = (never exited)\n' ;;
bootstrap:*) [ ! -s "$0.up" ] && echo up >"$0.up" ;;
bootout:*) [ -s "$0.up" ] && : >"$0.up" ;;
esac`

	odd = `a b'c"d\e$HOME%h<&>*[é];`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine is a home with an awkward name, and a PATH that holds only a double.
type machine struct {
	*testing.T
	Service
	home, double string
}

func newMachine(t *testing.T, system, script string) machine {
	t.Helper()
	bin := t.TempDir()
	m := machine{T: t, home: filepath.Join(t.TempDir(), odd), double: filepath.Join(bin, map[string]string{"linux": "systemctl", "darwin": "launchctl"}[system])}
	must(t, os.MkdirAll(m.home, 0o700))
	must(t, os.WriteFile(m.double, []byte(script), 0o700))
	var err error
	m.Service, err = Find(system, func(name string) string { return map[string]string{"HOME": m.home, "PATH": bin}[name] })
	must(t, err)
	return m
}

func (m machine) job() Job {
	return Job{Command: []string{filepath.Join(m.home, "whowaits"), "serve", "--data=" + m.home}, Env: map[string]string{"SECRET": "hush`" + odd}}
}

// changes returns the calls so far that were no questions.
func (m machine) changes() []string {
	calls, _ := os.ReadFile(m.double + ".calls")
	return slices.DeleteFunc(strings.Split(string(calls), "\n"), func(call string) bool {
		return call == "" || strings.HasPrefix(call, "print") || strings.HasPrefix(call, "--user show")
	})
}

func (m machine) expect(installed bool, pid int) {
	m.Helper()
	if state, err := m.State(m.Context()); err != nil || state.Installed != installed || state.PID != pid || state.Failed {
		m.Errorf("got %+v, %v; want installed %v and pid %d", state, err, installed, pid)
	}
}

func TestInstallTwiceAndRemove(t *testing.T) {
	for system, script := range map[string]string{"linux": systemctlDouble, "darwin": launchctlDouble} {
		t.Run(system, func(t *testing.T) {
			m := newMachine(t, system, script)
			m.expect(false, 0)
			must(t, m.Install(t.Context(), m.job()))
			must(t, os.Chmod(m.about().File, 0o644))
			must(t, m.Install(t.Context(), m.job()))
			m.expect(true, 42)
			for path := range m.files(Job{}) {
				if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
					t.Errorf("%s is not private: %v, %v", path, info, err)
				}
			}
			must(t, m.Remove(t.Context()))
			m.expect(false, 0)
			if left, _ := os.ReadDir(filepath.Dir(m.about().File)); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}

			start := []string{"--user daemon-reload", "--user enable " + m.about().File, "--user restart whowaits.service"}
			want := slices.Concat(start, start, []string{"--user disable --now whowaits.service", "--user daemon-reload"})
			if domain := fmt.Sprint("gui/", os.Getuid()); system == "darwin" {
				target := domain + "/whowaits"
				want = slices.Repeat([]string{"enable " + target, "bootstrap " + domain + " " + m.about().File, "kickstart " + target, "bootout " + target}, 2)
			}
			if diff := cmp.Diff(want, m.changes()); diff != "" {
				t.Errorf("the calls (-want +got):\n%s", diff)
			}
		})
	}
}

func TestSystemdReadsTheUnitAsMeant(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("systemd-analyze is missing: install systemd")
	}
	must(t, err)
	m := newMachine(t, "linux", systemctlDouble)
	for _, program := range []string{m.job().Command[0], filepath.Join(t.TempDir(), "who $HOME %h waits")} {
		job := m.job()
		job.Command[0] = program
		must(t, os.WriteFile(program, nil, 0o700))
		must(t, m.Install(t.Context(), job))
		unit, err := os.ReadFile(m.about().File)
		must(t, err)
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, unitName), unit, 0o600))

		// This only parses. At the debug level it also prints what it understood.
		verify := func(level string) string {
			cmd := exec.CommandContext(t.Context(), analyze, "--user", "--man=no", "verify", filepath.Join(dir, unitName))
			cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "SYSTEMD_LOG_TARGET=console", "SYSTEMD_LOG_LEVEL=" + level}
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, out)
			}
			return string(out)
		}
		if complaints := verify("info"); strings.Contains(complaints, unitName) {
			t.Errorf("systemd complains:\n%s", complaints)
		}
		understood := verify("debug")
		value := func(name string) string {
			_, rest, _ := strings.Cut(understood, "\t"+name+": ")
			line, _, _ := strings.Cut(rest, "\n")
			return line
		}
		words, err := shellquote.Split(value("Command Line"))
		if err != nil || len(words) < 3 || !slices.Equal(words[len(words)-3:], job.Command) {
			t.Errorf("systemd would run %q (%v), want %q", words, err, job.Command)
		}
		if value("KillMode") != "process" || value("Restart") != "on-failure" || strings.Contains(string(unit), "hush") {
			t.Errorf("the unit ends agents, stays down, or holds a secret:\n%s", unit)
		}
		// The file's name is a pattern, and systemd reads its quotes as a shell does.
		found, err := filepath.Glob(value("EnvironmentFile"))
		if err != nil || len(found) != 1 {
			t.Fatalf("%q matches %q, %v", value("EnvironmentFile"), found, err)
		}
		secret, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", `. "$0"; printf %s "$SECRET"`, found[0]).Output()
		if err != nil || string(secret) != job.Env["SECRET"] {
			t.Errorf("the variable reads as %q, %v", secret, err)
		}
	}
}

func TestPropertyListKeepsOddText(t *testing.T) {
	m := newMachine(t, "darwin", launchctlDouble)
	must(t, m.Install(t.Context(), m.job()))
	content, err := os.ReadFile(m.about().File)
	must(t, err)
	type plist struct {
		Words     []string `xml:"dict>array>string"`
		Variables []string `xml:"dict>dict>string"`
		Others    []string `xml:"dict>string"`
	}
	var got plist
	must(t, xml.Unmarshal(content, &got))
	log := filepath.Join(m.home, "Library/Logs/whowaits.log")
	if diff := cmp.Diff(plist{m.job().Command, []string{m.job().Env["SECRET"]}, []string{"whowaits", "Interactive", log, log}}, got); diff != "" {
		t.Errorf("the property list (-want +got):\n%s", diff)
	}
	if info, err := os.Stat(log); err != nil || info.Mode() != 0o600 {
		t.Errorf("the log is not private: %v, %v", info, err)
	}
}

func TestFailureIsReported(t *testing.T) {
	for system, answer := range map[string]string{"linux": `MainPID=0\nResult=exit-code\n`, "darwin": `\tlast exit code = 78: EX_CONFIG\n`} {
		if state, err := newMachine(t, system, "#!/bin/sh\nprintf '"+answer+"'").State(t.Context()); err != nil || !state.Failed {
			t.Errorf("%s: got %+v, %v", system, state, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	says := func(err error, words string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q and no secret", err, words)
		}
	}
	for system, words := range map[string]string{"windows": "Task Scheduler", "linux": "systemctl is not on PATH", "darwin": "launchctl is not on PATH"} {
		_, err := Find(system, func(string) string { return t.TempDir() })
		says(err, words)
	}
	for _, system := range []string{"linux", "darwin"} {
		_, err := newMachine(t, system, "#!/bin/sh\necho no bus >&2; exit 1").State(t.Context())
		says(err, "no bus); log in")
	}
	m := newMachine(t, "linux", systemctlDouble)
	says(m.Install(t.Context(), Job{Command: []string{"/bin/whowaits", "a\nExecStart=b"}}), "control character")
	says(m.Install(t.Context(), Job{Command: m.job().Command, Env: map[string]string{"KEY": "hush\n"}}), "one line")
	m.expect(false, 0)
}
