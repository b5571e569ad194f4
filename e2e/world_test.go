//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"whowaits/e2e/harness"
)

// A world is one user's machine: a home, a project and the programs they run.
type world struct {
	t       *testing.T
	dir     string
	home    string
	data    string
	project string
	tmp     string
	env     []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	// Agents and tmux put sockets under here, and t.TempDir's paths are too long for one.
	dir, err := os.MkdirTemp("", "ww")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	check(t, err)

	w := &world{
		t: t, dir: dir, home: filepath.Join(dir, "home"), data: filepath.Join(dir, "data"),
		project: filepath.Join(dir, "shop"), tmp: filepath.Join(dir, "tmp"),
	}
	for _, d := range []string{w.home, w.project, w.tmp} {
		check(t, os.Mkdir(d, 0o700))
	}
	w.env = append(harness.Env(w.home), "TMPDIR="+w.tmp, "XDG_RUNTIME_DIR="+w.tmp)
	t.Cleanup(w.killStrays)
	return w
}

// killStrays ends what still runs in the world's folders. Agents start helpers in
// sessions of their own, which outlive a kill -9 of the terminal's.
func (w *world) killStrays() {
	w.t.Helper()
	killAll(w.t, w.houses)
}

// houses reports whether a process runs in one of the world's folders.
func (w *world) houses(p *process.Process) bool {
	folder, err := p.Cwd()
	return err == nil && strings.HasPrefix(folder+"/", w.dir+"/")
}

// residents returns the pid and command of each process that the world houses.
func (w *world) residents() (found []string) {
	w.t.Helper()
	all, err := process.ProcessesWithContext(w.t.Context())
	check(w.t, err)
	for _, p := range all {
		if w.houses(p) {
			command, _ := p.Cmdline() // It may have just ended.
			found = append(found, fmt.Sprint(p.Pid, " ", command))
		}
	}
	return found
}

// killAll is kill -9 of the processes that fit. It returns once they are dead.
func killAll(t *testing.T, fits func(*process.Process) bool) {
	t.Helper()
	eventually(t, func() (complaint string) {
		all, err := process.ProcessesWithContext(context.Background())
		check(t, err)
		for _, p := range all {
			if !fits(p) {
				continue
			}
			if state, err := p.Status(); err == nil && !slices.Contains(state, process.Zombie) {
				_ = p.Kill() // The next round shows whether it worked.
				complaint = fmt.Sprintf("process %d survives SIGKILL", p.Pid)
			}
		}
		return complaint
	})
}

// projectBranch is the git branch of a world that has agents.
const projectBranch = "feature/cart"

// prepareAgents gives the world what every agent CLI needs: Node, a git
// repository and a model to talk to.
func (w *world) prepareAgents() *model {
	w.t.Helper()
	link := needAgent(w.t, "node") // The system's may be too old for them.
	node, err := filepath.EvalSymlinks(link)
	check(w.t, err)
	w.env = append(w.env, "PATH="+filepath.Dir(node)+":/usr/bin:/bin")
	git := need(w.t, "git", "install git")
	w.mustRun(git, "init", "--quiet", "--initial-branch", projectBranch)
	w.mustRun(git, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start")
	return w.startModel(node)
}

// freePort returns a loopback port on which nothing listens.
func (w *world) freePort() int {
	w.t.Helper()
	listener, err := new(net.ListenConfig).Listen(w.t.Context(), "tcp", "127.0.0.1:0")
	check(w.t, err)
	check(w.t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// write creates a file under the home folder.
func (w *world) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.home, name)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(w.t, os.WriteFile(path, []byte(content), 0o600))
}

// read returns a file under the home folder.
func (w *world) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.home, name))
	check(w.t, err)
	return string(content)
}

func (w *world) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = w.project, w.env
	return cmd
}

// result is how a command ended.
type result struct {
	stdout, stderr string
	code           int
}

// run runs a program to its end. It works during cleanup too.
func (w *world) run(program string, args ...string) result {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := w.command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || ctx.Err() != nil) {
		w.t.Fatalf("%s: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// mustRun returns the output of a program that has to succeed.
func (w *world) mustRun(program string, args ...string) string {
	w.t.Helper()
	r := w.run(program, args...)
	if r.code != 0 {
		w.t.Fatalf("%s %q exited with %d:\n%s%s", program, args, r.code, r.stdout, r.stderr)
	}
	return r.stdout
}
