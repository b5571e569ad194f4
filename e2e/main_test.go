//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"whowaits/e2e/harness"
)

var (
	root   string // the repository
	binary string // the program under test
	built  string // a folder for other programs
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	dir, err := os.MkdirTemp("", "whowaits-bin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	built = dir
	if root, err = harness.Root(context.Background()); err != nil {
		return err
	}
	if binary, err = harness.Binary(context.Background(), dir); err != nil {
		return err
	}
	m.Run() // The test binary exits with this result once TestMain returns.
	return nil
}

// need returns the path of a program that the test cannot do without.
func need(t *testing.T, program, hint string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		missing(t, program, hint)
	}
	return path
}

func missing(t *testing.T, what, hint string) {
	t.Helper()
	t.Fatalf("%s is missing: %s", what, hint)
}

// needAgent returns the pinned copy of an agent CLI or of Node, never the user's own.
func needAgent(t *testing.T, name string) string {
	t.Helper()
	return need(t, filepath.Join(root, "e2e", "node_modules", ".bin", name), "run npm ci in e2e/")
}
