//go:build !linux && !darwin && !windows

package proc

import (
	"errors"
	"fmt"
)

// LockHolders is unsupported here: the only test of a lock is to take it.
func LockHolders([]string) (map[string]int, error) {
	return nil, fmt.Errorf("look at another program's lock: %w", errors.ErrUnsupported)
}
