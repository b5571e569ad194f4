package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Token is the admin token that Env sets, and that a Daemon's client sends.
const Token = "a-token-for-tests-and-benchmarks"

var addressLine = regexp.MustCompile(`http://127\.0\.0\.1:\d+\D`)

// Daemon is a running "whowaits serve".
type Daemon struct {
	*Process
	Client
}

// Serve starts a daemon on a free loopback port and waits for its address. ctx
// bounds the wait and not the daemon, which runs until Stop.
func Serve(ctx context.Context, bin string, env []string, flags ...string) (*Daemon, error) {
	return ServeThrough(ctx, []string{bin}, env, flags...)
}

// ServeThrough is Serve by a command line that ends in the program, and becomes it.
func ServeThrough(ctx context.Context, program, env []string, flags ...string) (*Daemon, error) {
	args := slices.Concat(program[1:], []string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, flags)
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program[0], args...)
	cmd.Env = env
	p, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	// The pattern takes one more character, to know that the port is whole.
	match, err := p.AwaitOutput(ctx, addressLine)
	if err != nil {
		p.Stop(os.Kill)
		return nil, err
	}
	return &Daemon{Process: p, Client: NewClient(match[:len(match)-1], Token)}, nil
}

// Addr returns the daemon's host and port.
func (d *Daemon) Addr() string { return strings.TrimPrefix(d.URL, "http://") }

// AwaitIndex returns once everything that the daemon found is stored.
func (d *Daemon) AwaitIndex(ctx context.Context) error {
	for {
		view, err := d.Live(ctx)
		if err != nil {
			return fmt.Errorf("wait for the index: %w", err)
		}
		if view.Index.Complete {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
}
