package claude

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"whowaits/internal/sys/proc"
)

// ownDomain is what Claude Code would write as pidDomain if it ran beside us on Linux.
var ownDomain = sync.OnceValue(func() string {
	machine, _ := os.ReadFile("/etc/machine-id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return "linux:" + strings.TrimSpace(string(machine)) + ":" + namespace
})

// isForeign reports whether a status file's pid is counted in another machine or container.
// Older versions name no domain.
func isForeign(domain string) bool {
	if runtime.GOOS != "linux" {
		return strings.HasPrefix(domain, "linux:")
	}
	return domain != "" && domain != ownDomain()
}

// contained finds a foreign process that runs in a container on this kernel, and returns it
// under the pid that it has for us. Its namespace, its pid in there and its start must all fit.
func contained(domain string, inside proc.Identity) (proc.Identity, bool) {
	_, namespace, _ := strings.Cut(strings.TrimPrefix(domain, "linux:"), ":")
	// The first namespace has the same number on every machine.
	if !strings.HasPrefix(namespace, "pid:[") || strings.HasSuffix(ownDomain(), namespace) || inside.Start == "" {
		return proc.Identity{}, false
	}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if link, _ := os.Readlink(filepath.Join(folder, "ns", "pid")); link != namespace {
			continue
		}
		status, _ := os.ReadFile(filepath.Join(folder, "status"))
		_, pids, _ := strings.Cut(string(status), "\nNSpid:")
		pids, _, _ = strings.Cut(pids, "\n") // from the outermost namespace inwards
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if found := (proc.Identity{PID: pid, Start: inside.Start}); strings.HasSuffix(pids, "\t"+strconv.Itoa(inside.PID)) && found.Alive() {
			return found, true
		}
	}
	return proc.Identity{}, false
}
