package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Release is the commit whose data folders and databases must open whole.
const Release = "5886c2b"

// ErrNoRelease says that git, or that commit, is not here.
var ErrNoRelease = errors.New("commit " + Release + " is not in this repository's history")

// BuildRelease builds the program of that commit in dir. With -trimpath in GOFLAGS, as
// make has it, only the packages that have changed since are compiled.
func BuildRelease(ctx context.Context, root, dir string) (string, error) {
	archive, bin := filepath.Join(dir, "release.tar"), filepath.Join(dir, "release")
	run := func(in, program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Env = in, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
		return nil
	}
	if err := run(root, "git", "archive", "--output", archive, Release, "go.mod", "go.sum", "cmd", "internal", "web"); err != nil {
		return "", errors.Join(ErrNoRelease, err)
	}
	if err := run(dir, "tar", "-xf", archive); err != nil {
		return "", err
	}
	return bin, run(dir, "go", "build", "-buildvcs=false", "-o", bin, "./cmd/whowaits")
}
