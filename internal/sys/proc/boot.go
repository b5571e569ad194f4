package proc

import (
	"os"
	"strings"
	"sync"
)

// BootID names this boot of the machine. It is empty except on Linux.
var BootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})
