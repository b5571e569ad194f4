//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestResumeGoesOnUnderTheSameID(t *testing.T) {
	t.Parallel()
	resumes(install(t, claude), "-p")
}

// resumes has the agent answer one prompt, given after oneShot, and then another
// in a terminal that "whowaits resume" opens from some other folder.
func resumes(in installed, oneShot ...string) {
	t := in.t
	t.Helper()
	const first, second = "Describe the cart", "And the invoice"
	in.mustRun(in.bin, append(oneShot, first)...)
	d := in.serve()
	id := d.onlySession()

	path := "PATH=" + filepath.Dir(in.bin) + ":/usr/bin:/bin"
	term := in.openTerminal(path, "sh", "-c", `cd .. && exec "$@"`, "sh", binary, "resume", id, "--data", in.data)
	term.awaitText("Mock reply to: " + first)
	term.awaitText(in.ready)
	term.submit(second)
	eventually(t, func() string {
		if got := d.prompts(id); !slices.Equal(got, []string{first, second}) {
			return "the session's prompts are " + dump(got)
		}
		return ""
	})
}

func TestResumeHandsOverToTheAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const id = `-x $(touch pwned); 'a'`
	folder := filepath.Join(w.dir, `-it's a "$HOME" \ & more`)
	record := map[string]any{"type": "user", "cwd": folder, "timestamp": "2026-03-01T12:00:00Z", "message": map[string]any{"content": "Hello"}}
	w.write(".claude/projects/shop/"+id+".jsonl", strings.ReplaceAll(dump(record), "\n", "")+"\n")
	d := w.serve()
	resume := []string{"resume", "pwned", "--data", w.data}

	w.env = append(w.env, "PATH="+w.tmp, "WHOWAITS_NTFY_TOKEN=secret")
	w.refuses(resume, "claude is not on your PATH")
	check(t, os.WriteFile(filepath.Join(w.tmp, "claude"), []byte("#!/bin/sh\n"+
		`printf '%s\n' "$(pwd -P)" "$@" "secrets: $WHOWAITS_TOKEN$WHOWAITS_NTFY_TOKEN"; exit 7`), 0o700))
	w.refuses(resume, "no longer exists")

	check(t, os.Mkdir(folder, 0o700))
	ran := folder + "\n--resume=" + id + "\n"
	got := w.run(binary, resume...)
	equal(t, "what ran", []any{ran + "secrets: \n", "", 7}, []any{got.stdout, got.stderr, got.code})
	mentions(t, w.run("/bin/sh", "-c", w.mustRun(binary, append(resume, "--print")...)).stdout, ran)

	w.wait(id, "Busy", 0)
	d.awaitStatus(id, "blocked permission")
	w.refuses(resume, "still running")
	equal(t, "exit code with --force", 7, w.run(binary, append(resume, "--force")...).code)
}
