//go:build unix

package setup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
)

func newLineBench(t *testing.T, settings string) bench {
	t.Helper()
	b := newBench(t, "claude")
	b.agent.Hooks.StatusLine, b.data = &agent.StatusLine{Setting: "statusLine"}, b.data+" it's"
	b.write(settings)
	return b
}

func withLine(on bool) func(agent.Agent, string) (*Change, error) {
	return func(a agent.Agent, data string) (*Change, error) {
		c, err := Install(a, data)
		if err != nil {
			return nil, err
		}
		return c, c.SetStatusLine(a, data, on)
	}
}

func (b bench) lineCommand() string {
	s, err := parseSettings(b.read(), b.agent)
	b.must(err)
	_, command := s.lineSetting()
	return stringOf(command)
}

func TestTheStatusLineIsUndoneToTheByte(t *testing.T) {
	for _, original := range []string{
		"", "{}", "{\r\n\t\"a\": 1, // why\r\n}",
		`{"statusLine": {"padding": 2, "command": "a \u0026\u0026 ~\/b '\u00e9' \"$x\"\n", "type": "command"}, "z": []}`,
		`{"statusLine":{"type":"command","command":""}}`,
	} {
		b := newLineBench(t, original)
		b.apply(withLine(true))
		agenttest.Equal(t, "a repeat, and a plain setup, change nothing", b.apply(withLine(true)).Empty() && b.apply(Install).Empty(), true)
		b.apply(Remove)
		agenttest.Equal(t, "after the removal", b.read(), original)

		b.apply(Install)
		hooked := b.read()
		agenttest.Equal(t, "unasked", InspectLine(b.agent, b.data).State, NotInstalled)
		b.apply(withLine(true))
		b.data += "2"
		agenttest.Equal(t, "for other data", InspectLine(b.agent, b.data).State, Outdated)
		b.apply(Install)
		b.data = strings.TrimSuffix(b.data, "2")
		b.apply(withLine(false))
		agenttest.Equal(t, "with only the line undone", b.read(), hooked)
	}
}

func TestAStatusLineThatIsNoCommandIsRefused(t *testing.T) {
	for _, line := range []string{`"x"`, `{}`, `{"type": "static", "command": "x"}`, `{"type": "command", "command": 1}`} {
		b := newLineBench(t, `{"statusLine": `+line+`}`)
		if _, err := withLine(true)(b.agent, b.data); err == nil || !strings.Contains(err.Error(), `"statusLine" is not`) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestTheUsersOwnLineRunsAsItDid(t *testing.T) {
	const input = `{"text": "100% \n $HOME 'é' \\"}` + "\n\n"
	run := func(command string) string {
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
		err := cmd.Run()
		return fmt.Sprintf("%q %q %v", &stdout, &stderr, err)
	}
	for _, theirs := range []string{"", "cat", `printf '\033[1m%s' "it's" # a comment`, "wc -c; echo oops >&2; exit 3", "cat <<E\n$PPID\nE", "false;"} {
		settings := `{"statusLine": {"type": "command", "command": ` + quote(theirs) + `}}`
		if theirs == "" {
			settings = "{}"
		}
		b := newLineBench(t, settings)
		b.apply(withLine(true))
		agenttest.Equal(t, "with our program gone: "+theirs, run(b.lineCommand()), run(theirs))

		b.must(os.MkdirAll(filepath.Dir(Program(b.data)), 0o700))
		b.must(os.Symlink("/bin/sh", Program(b.data))) // it runs the file "hook"
		t.Chdir(b.data)
		b.must(os.WriteFile("hook", []byte("cat > given; echo noise >&2; exit 9"), 0o600))
		agenttest.Equal(t, "with ours failing: "+theirs, run(b.lineCommand()), run(theirs))
		given, err := os.ReadFile("given")
		b.must(err)
		agenttest.Equal(t, "our input", string(given), input)
	}
}
