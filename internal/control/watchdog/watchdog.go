// Package watchdog starts a process that cannot outlive ours, however ours ends, and
// ends with it whatever it has started.
package watchdog

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// drainTime is how long output is still read after the process has ended. A
	// descendant may hold the pipe open for ever.
	drainTime  = 2 * time.Second
	stderrKept = 2048
)

// Process is a child and its descendants.
type Process struct {
	Stdin  io.Writer
	Stdout io.Reader

	cmd            *exec.Cmd
	group          *group
	ours, theirs   [3]*os.File // the ends of the standard streams
	stopping       sync.Once
	exited, silent chan struct{}
	stderr         []byte // its last bytes; read only once silent is closed
}

// Exit is how a process ended.
type Exit struct {
	Code   int    // -1 if a signal ended it
	Signal string // such as SIGKILL
	Stderr string // its last lines
}

// New prepares to run cmd, so that Holds can answer from the moment it starts. The
// caller must call Wait.
func New(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{}), silent: make(chan struct{})}
	var errs [4]error
	p.theirs[0], p.ours[0], errs[0] = os.Pipe()
	p.ours[1], p.theirs[1], errs[1] = os.Pipe()
	p.ours[2], p.theirs[2], errs[2] = os.Pipe()
	if errors.Join(errs[:]...) == nil {
		p.group, errs[3] = newGroup(p.ours[0], p.ours[1])
	}
	if err := errors.Join(errs[:]...); err != nil {
		closeAll(p.ours)
		closeAll(p.theirs)
		return nil, err
	}
	p.Stdin, p.Stdout = p.ours[0], p.ours[1]
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.theirs[0], p.theirs[1], p.theirs[2]
	return p, nil
}

// Start starts the process. If that fails, Stdout is empty.
func (p *Process) Start() error {
	err := p.group.start(p.cmd)
	closeAll(p.theirs)
	go p.keepStderr()
	go func() {
		_ = p.cmd.Wait() // Exit tells
		close(p.exited)
		p.Stop()
		time.AfterFunc(drainTime, func() { closeAll(p.ours) })
	}()
	return err
}

func (p *Process) keepStderr() {
	defer close(p.silent)
	for buffer := make([]byte, 32<<10); ; {
		n, err := p.ours[2].Read(buffer)
		p.stderr = append(p.stderr, buffer[:n]...)
		p.stderr = p.stderr[max(len(p.stderr)-stderrKept, 0):]
		if err != nil {
			return
		}
	}
}

// Holds reports whether pid is the process, or a descendant in its group.
func (p *Process) Holds(pid int) bool { return pid > 0 && p.group.holds(pid) }

// Stop closes the input, and a few seconds later ends by force what still runs.
// It does not block.
func (p *Process) Stop() {
	p.stopping.Do(func() {
		p.group.stop(p.exited)
		go p.ours[0].Close() // which may wait for a write
	})
}

// Exit waits for the process itself to end.
func (p *Process) Exit() Exit {
	<-p.exited
	<-p.silent
	return Exit{
		Code: p.cmd.ProcessState.ExitCode(), Signal: signalOf(p.cmd.ProcessState),
		Stderr: strings.TrimSpace(strings.ToValidUTF8(string(p.stderr), "")),
	}
}

// Wait returns once the process and its descendants have been ended.
func (p *Process) Wait() {
	<-p.silent
	<-p.group.gone
	closeAll(p.ours)
}

func closeAll(files [3]*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be closed already, or nil
	}
}
