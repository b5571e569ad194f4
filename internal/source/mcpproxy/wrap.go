package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"whowaits/internal/agent"
)

// Options says what to wrap.
type Options struct {
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Agents         agent.Set // the clients whose calls join their own sessions
	// Data returns the data folder, or "" to record nothing. The server does not wait for it.
	Data func() string
	// Excluded, if set, reports whether nothing may be kept of the work in a directory. It
	// is asked again as messages come.
	Excluded func(directory string) bool
	// HeldBy returns the session that an agent's process holds at present, if that is known.
	HeldBy func(data string, pid int) (id string, ok bool)
}

// Wrap runs an MCP server with this process's environment and signals, and returns
// its exit code as a shell would. The error says that it could not be started.
func Wrap(o Options) (code int, err error) {
	signals := make(chan os.Signal, 8)
	for _, sig := range forwarded {
		if !signal.Ignored(sig) { // else the server inherits that
			signal.Notify(signals, sig)
		}
	}
	defer signal.Stop(signals)
	// A client that stops reading must end the server, not us.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)
	// Linux sends the server its death signal when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd, input, output, err := start(&o)
	if err != nil {
		return 0, fmt.Errorf("start the MCP server: %w", err)
	}
	tap := startTap(&o, serverName(o.Command))
	defer tap.close()
	go (&relay{}).run(input, o.Stdin, tap.scanner(true))
	answers, drained, exited := &relay{}, make(chan struct{}), make(chan struct{})
	go func() {
		answers.run(o.Stdout, output, tap.scanner(false))
		close(drained)
	}()
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(exited)
	}()
	for {
		select {
		case sig := <-signals:
			_ = cmd.Process.Signal(sig) // it fails only if the server has ended
		case <-exited:
			answers.await(drained, signals)
			return exitCode(cmd.ProcessState), nil
		}
	}
}

func start(o *Options) (cmd *exec.Cmd, input io.WriteCloser, output io.ReadCloser, err error) {
	cmd = exec.CommandContext(context.Background(), o.Command[0], o.Command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the client would have followed PATH there too
	}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = o.Stderr, lingerFor, dieWithParent()
	// Wait would close the pipe of StdoutPipe with answers still in it.
	output, serverEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer serverEnd.Close()
	cmd.Stdout = serverEnd
	input, err = cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = output.Close()
	}
	return cmd, input, output, err
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
