//go:build unix

package watchdog

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

//go:embed watchdog.sh
var watchdogScript string

// watchdogTime is more than the watchdog needs on a busy machine.
const watchdogTime = 15 * time.Second

// group is a process group that a watchdog leads. Only another process can act
// after ours was killed, and while the leader lives its id cannot be reused.
type group struct {
	id       int
	lifeline io.WriteCloser
	gone     chan struct{}
}

func newGroup(input, output *os.File) (*group, error) {
	watchdog := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", watchdogScript}, Dir: "/", Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")},
		ExtraFiles: []*os.File{input, output}, SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	// Passing a file on makes it blocking, and then no deadline or Close could end a read.
	_ = syscall.SetNonblock(int(output.Fd()), true) // it cannot fail on an open pipe
	g := &group{id: watchdog.Process.Pid, lifeline: lifeline, gone: make(chan struct{})}
	go func() {
		_ = watchdog.Wait() // it ends by killing itself
		g.kill()            // unless someone else did that first
		close(g.gone)
	}()
	return g, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(g.lifeline, cmd.Process.Pid) // it fails only if the group is ending
	return nil
}

func (g *group) holds(pid int) bool {
	id, err := syscall.Getpgid(pid)
	return err == nil && id == g.id
}

func (g *group) stop(<-chan struct{}) {
	_ = g.lifeline.Close()
	go func() {
		select {
		case <-g.gone:
		case <-time.After(watchdogTime):
			g.kill()
		}
	}()
}

func (g *group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

func signalOf(state *os.ProcessState) string {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return unix.SignalName(status.Signal())
		}
	}
	return ""
}
