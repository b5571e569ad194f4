//go:build unix

package watchdog

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/control/host/hosttest"
	"whowaits/internal/sys/proc"
)

var must = agenttest.Must

const ownerRole = "be-an-owner"

// TestMain can also be an owner: a process that runs a command under a watchdog and relays its streams.
func TestMain(m *testing.M) {
	hosttest.Intercept()
	if len(os.Args) < 3 || os.Args[1] != ownerRole {
		m.Run()
		return
	}
	p, err := New(&exec.Cmd{Path: os.Args[2], Args: os.Args[2:]})
	if err != nil || p.Start() != nil {
		os.Exit(1)
	}
	go func() { _, _ = io.Copy(p.Stdin, os.Stdin) }()
	_, _ = io.Copy(os.Stdout, p.Stdout)
}

// family has the scripted agent start a detached process, and returns them both.
func family(t *testing.T, input io.Writer, output io.Reader) (both []proc.Identity) {
	t.Helper()
	_, err := fmt.Fprintln(input, `{"id":1,"method":"session/new"}`+"\n"+
		`{"id":2,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"text":"[pid] [spawn]"}]}}`)
	must(t, err)
	for lines := bufio.NewScanner(output); len(both) < 2 && lines.Scan(); {
		if m := saidPID.FindStringSubmatch(lines.Text()); m != nil {
			pid, _ := strconv.Atoi(m[1])
			if process, running := proc.Identify(pid); running {
				both = append(both, process)
			}
		}
	}
	if len(both) != 2 {
		t.Fatalf("only these run: %v", both)
	}
	return both
}

var saidPID = regexp.MustCompile(`(?:pid|spawned)=(\d+)`)

func awaitEnd(t *testing.T, all []proc.Identity) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); slices.ContainsFunc(all, proc.Identity.Alive); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("one of %v still runs", all)
		}
	}
}

func TestNothingOutlivesAnOwnerThatIsKilled(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"an agent that exits with its input": nil, "one that ignores that and SIGTERM": {"-stubborn"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent := hosttest.Command(append(flags, "-state", t.TempDir(), "-session-id", "s")...)
			owner := exec.CommandContext(t.Context(), agent[0], append([]string{ownerRole}, agent...)...)
			input, err := owner.StdinPipe()
			must(t, err)
			output, err := owner.StdoutPipe()
			must(t, err)
			must(t, owner.Start())
			both := family(t, input, output)
			must(t, owner.Process.Kill())
			_ = owner.Wait() // it was killed
			awaitEnd(t, both)
		})
	}
}

func TestAStubbornProcessIsKilled(t *testing.T) {
	t.Parallel()
	agent := hosttest.Command("-stubborn", "-state", t.TempDir(), "-session-id", "s")
	p, err := New(&exec.Cmd{Path: agent[0], Args: agent})
	must(t, err)
	must(t, p.Start())
	both := family(t, p.Stdin, p.Stdout)
	if !p.Holds(both[0].PID) || p.Holds(os.Getpid()) || p.Holds(0) {
		t.Error("it must hold the child, and neither us nor pid 0")
	}
	p.Stop()
	p.Wait()
	if exit := p.Exit(); exit.Signal != "SIGKILL" || exit.Code != -1 {
		t.Errorf("it ended with %+v", exit)
	}
	awaitEnd(t, both)
}

func TestAProgramThatCannotStartLeavesNothing(t *testing.T) {
	t.Parallel()
	p, err := New(&exec.Cmd{Path: t.TempDir()})
	must(t, err)
	watchdog, _ := proc.Identify(p.group.id)
	if p.Start() == nil {
		t.Error("a folder was run")
	}
	p.Wait()
	awaitEnd(t, []proc.Identity{watchdog})
}
