package proc

import (
	"errors"
	"syscall"
)

// Shortage reports whether err comes of our own lack of descriptors or memory, and
// so says nothing of the file or the process that was asked about.
func Shortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}
