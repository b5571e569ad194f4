package gitdiff

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

var (
	errNoGit   = session.Refuse(session.Conflict, "git_not_installed", "git is not on the daemon's PATH")
	errTooMuch = session.Refuse(session.Conflict, "too_many_changes", "too many files have changed to list them; perhaps a folder is missing from .gitignore")
)

// failure is an exit of git with another status than 0.
type failure struct {
	*session.Refusal
	status int
	stderr string
}

func (f *failure) Unwrap() error { return f.Refusal }

// absent reports whether git said, by its status, that there is no such thing.
func absent(err error) bool {
	f, failed := errors.AsType[*failure](err)
	return failed && f.status == 1
}

// git is a way to run git. Its methods that return one leave their own as it was.
type git struct {
	dir     string
	environ []string
	options []string // before the command
	input   string
	limit   int // of the output, if not maxListing
}

// newGit drops git's own variables, but for those that say where the user's settings are.
func newGit(dir string, environ []string) git {
	kept := []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}
	g := git{dir: dir, options: []string{"--no-pager", "--literal-pathspecs"}}
	for _, entry := range environ {
		if name, _, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "GIT_") || slices.Contains(kept, name) {
			g.environ = append(g.environ, entry)
		}
	}
	return g.with("LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}

func (g git) with(variables ...string) git {
	g.environ = slices.Concat(g.environ, variables)
	return g
}

func (g git) fed(input string) git {
	g.input = input
	return g
}

func (g git) getenv(name string) string {
	for _, entry := range slices.Backward(g.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// run returns what a command prints. At the limit it ends the command, and returns that much with errTooMuch.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &capped{limit: cmp.Or(g.limit, maxListing), full: func() { stop(errTooMuch) }}
	stderr := &capped{limit: 64 << 10, full: func() {}}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env = g.dir, g.environ
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(g.input), stdout, stderr, 5*time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return stdout.text.String(), context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errNoGit
	case err != nil:
		said := strings.TrimSpace(stderr.text.String())
		last := cmp.Or(session.Excerpt(said[strings.LastIndexByte(said, '\n')+1:], 500), err.Error())
		return "", &failure{session.Refuse(session.Conflict, "git_failed", "git %s failed: %s", args[0], last), cmd.ProcessState.ExitCode(), said}
	}
	return stdout.text.String(), nil
}

// line is run for a command that prints one value.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// lookup is line for a value that may not exist, which is then empty.
func (g git) lookup(ctx context.Context, args ...string) (string, error) {
	value, err := g.line(ctx, args...)
	if absent(err) {
		return "", nil
	}
	return value, err
}

// capped keeps the start of what is written to it.
type capped struct {
	text  strings.Builder
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - c.text.Len()
	c.text.Write(p[:min(len(p), room)])
	if len(p) > room {
		c.full()
	}
	return len(p), nil
}
