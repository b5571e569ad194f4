package sys

import (
	"syscall"
	"testing"
)

func TestOnlyGentleWorkHasALowPriority(t *testing.T) {
	nice := func() int {
		priority, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
		if err != nil {
			t.Error(err)
		}
		return 20 - priority
	}
	before, gentle := nice(), 0
	Gently(func() { gentle = nice() })
	if after := nice(); gentle != min(before+10, 19) || after != before {
		t.Errorf("nice values: %d before, %d in the work, %d after", before, gentle, after)
	}
}
