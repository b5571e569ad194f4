package setup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"
)

// Program returns the path of the copy of whowaits that hooks run. The binary
// itself may move with each upgrade, or be a temporary file of "go run", and
// Codex stops trusting a hook whose command changes.
func Program(data string) string {
	name := "whowaits"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(data, "bin", name)
}

// CopyProgram makes Program the same as the running binary.
func CopyProgram(data string) error {
	self, err := os.Executable()
	if err == nil {
		err = copyExecutable(self, Program(data))
	}
	if err != nil {
		return fmt.Errorf("copy whowaits to %s: %w", Program(data), err)
	}
	return nil
}

// RefreshProgram is CopyProgram if there is a copy already.
func RefreshProgram(data string) error {
	if _, err := os.Stat(Program(data)); err != nil {
		return nil
	}
	return CopyProgram(data)
}

func copyExecutable(from, to string) error {
	if have := digest(to); have != nil && bytes.Equal(have, digest(from)) {
		return os.Chmod(to, 0o700)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(to, source); err != nil {
		return err
	}
	return os.Chmod(to, 0o700)
}

// digest returns nil for a file that cannot be read.
func digest(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, f); errors.Join(err, f.Close()) != nil {
		return nil
	}
	return sum.Sum(nil)
}

// Locate returns where name is on the PATH that getenv gives, or "".
func Locate(name string, getenv func(string) string) string {
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}
