//go:build e2e && linux

package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
)

// unprivileged returns a command line that runs the program as a user whom file modes
// bind, and a function that hands that user the world's files.
func (w *world) unprivileged() (program []string, handOver func()) {
	w.t.Helper()
	if os.Getuid() != 0 {
		return []string{binary}, func() {}
	}
	const nobody = 65534
	content, err := os.ReadFile(binary) // its folder may be closed to that user
	check(w.t, err)
	copied := filepath.Join(w.dir, "whowaits")
	syscall.ForkLock.RLock() // a child of another test must not inherit it open for writing
	err = os.WriteFile(copied, content, 0o700)
	syscall.ForkLock.RUnlock()
	check(w.t, err)
	return []string{need(w.t, "setpriv", "install util-linux"), "--reuid=65534", "--regid=65534", "--clear-groups", copied}, func() {
		check(w.t, filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(path, nobody, nobody) // the daemon may have just removed it
			return nil
		}))
	}
}

// serveThrough starts a daemon by a command line that ends in the program.
func (w *world) serveThrough(program ...string) daemon {
	w.t.Helper()
	d, err := harness.ServeThrough(w.t.Context(), program, w.env, "--data", w.data)
	check(w.t, err)
	w.t.Cleanup(func() {
		d.Stop(syscall.SIGTERM)
		if w.t.Failed() {
			w.t.Logf("the daemon printed:\n%s%s", &d.Stdout, &d.Stderr)
		}
	})
	return daemon{d, w.t}.indexed()
}

func TestFaultOddFilesAreNamedAndPassedOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	good := w.transcript("good")
	w.claudeSays("good", "waiting")
	hidden := w.transcript("hidden")
	closed := w.place(".claude/projects/closed")
	check(t, os.Rename(w.place(hidden.File()), w.place(".claude/projects/closed/hidden.jsonl")))
	check(t, os.Chmod(closed, 0))
	t.Cleanup(func() { _ = os.Chmod(closed, 0o700) })
	sealed := w.place(w.transcript("sealed").File())
	check(t, os.Chmod(sealed, 0))

	var odd []string
	for _, name := range []string{
		".claude/projects/-src-shop/pipe.jsonl", ".local/share/opencode/opencode.db", ".claude/settings.json", ".codex/hooks.json",
		".claude/sessions/1.json", ".qwen/sessions/1.json",
	} {
		odd = append(odd, w.place(name))
		check(t, syscall.Mkfifo(w.place(name), 0o600))
	}
	for name, target := range map[string]string{
		".claude/projects/-src-shop/self.jsonl": "self.jsonl", ".claude/projects/-src-shop/up": "..", ".claude/sessions/2.json": "2.json",
	} {
		odd = append(odd, w.place(name))
		check(t, os.Symlink(target, w.place(name)))
	}
	program, handOver := w.unprivileged()
	handOver()
	unnamed := func(paths []string) []string {
		report := w.mustRun(program[0], slices.Concat(program[1:], []string{"doctor", "--data", w.data})...)
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.Contains(report, path+":") })
	}
	all := append([]string{closed, sealed}, odd...)
	equal(t, "what doctor does not name with no daemon", []string{}, unnamed(all))

	d := w.serveThrough(program...)
	d.awaitPrompts(map[string]int{good.ID: 1})
	d.awaitStatus(good.ID, "blocked permission")
	equal(t, "what doctor does not name", []string{}, unnamed(all))

	for _, path := range odd {
		check(t, os.Remove(path))
	}
	w.transcript("pipe")
	check(t, os.Chmod(closed, 0o700))
	check(t, os.Chmod(sealed, 0o600))
	handOver()
	d.awaitPrompts(map[string]int{"good": 1, "hidden": 1, "sealed": 1, "pipe": 1})
	eventually(t, func() string { return difference("what doctor no longer names", all, unnamed(all)) })
}

// hook runs a hook with this input. The test stands for the agent's process.
func (w *world) hook(agent string, input []byte) {
	w.t.Helper()
	cmd := w.command(w.t.Context(), binary, "hook", agent, "--data", w.data)
	cmd.Stdin = bytes.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		w.t.Fatalf("the hook ended with %v: %s", err, out)
	}
}

const hookPrompt = `{"hook_event_name":"UserPromptSubmit","session_id":"hooked","cwd":"/src/shop","prompt":"go"}`

func TestFaultAFIFOStallsNoHookAndNoCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ledgers := filepath.Join(w.data, "hooks", "qwen")
	check(t, os.MkdirAll(ledgers, 0o700))
	name := dump(os.Getpid()) + ".json"
	check(t, syscall.Mkfifo(filepath.Join(ledgers, name), 0o600))
	check(t, syscall.Mkfifo(w.place(".qwen/sessions/"+name), 0o600))
	d := w.serve()
	w.hook("qwen", []byte(hookPrompt))
	w.hook("qwen", []byte(`{"hook_event_name":"PermissionRequest","session_id":"hooked","tool_name":"run_shell_command","tool_input":{"command":"make"}}`))
	d.awaitStatus("hooked", "blocked permission")

	settings := w.place(".config/whowaits/config.toml")
	check(t, syscall.Mkfifo(settings, 0o600))
	if r := w.run(binary, "history"); r.code == 0 || !strings.Contains(r.stderr, settings+" is a pipe") {
		t.Errorf("with a FIFO for settings: %+v", r)
	}
}
