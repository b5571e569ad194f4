//go:build !linux

package sys

// ReadAhead does something only on Linux.
func ReadAhead(string, int64) {}
