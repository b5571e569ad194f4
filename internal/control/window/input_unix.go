//go:build unix

package window

import (
	"os"

	"golang.org/x/sys/unix"
)

// setInput makes text the standard input, by way of a file in dir that has no name.
func setInput(dir, text string) error {
	f, err := os.CreateTemp(dir, "input")
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := os.Remove(f.Name()); err != nil {
		return err
	}
	if _, err := f.WriteAt([]byte(text), 0); err != nil {
		return err
	}
	return unix.Dup2(int(f.Fd()), unix.Stdin)
}
