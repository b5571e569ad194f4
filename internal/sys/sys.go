// Package sys holds the small pieces of plumbing that several parts of the program need.
package sys

import (
	"context"
	"net/netip"
	"os"
	"strings"
	"time"
)

// SyncFolder puts a folder's entries on the disk. It reports no failure, since not every system can do that.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

// IsLoopback reports whether a host, given without its port, is this computer's loopback.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Sleep reports whether d passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}

// Guarded returns what work does, or fallback if it panics or ctx ends first. Work that
// is late goes on in the background.
func Guarded[T any](ctx context.Context, fallback T, work func() T) T {
	done := make(chan T, 1)
	go func() {
		result := fallback
		defer func() { _ = recover(); done <- result }()
		result = work()
	}()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return fallback
	}
}
