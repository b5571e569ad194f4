package claude

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/sys/proc"
)

func TestOurOwnDomainIsNotForeign(t *testing.T) {
	agenttest.Equal(t, "sessions", len(observed(t, recorded(t, "container", agenttest.Object{"pidDomain": ownDomain()}))), 1)
}

func TestAProcessInAContainerIsFoundUnderOurPID(t *testing.T) {
	child := exec.CommandContext(t.Context(), "sleep", "60")
	child.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID}
	if err := child.Start(); err != nil {
		t.Skip("this user may make no pid namespace:", err)
	}
	end := func() { _, _ = child.Process.Kill(), child.Wait() }
	defer end()
	process, _ := proc.Identify(child.Process.Pid)
	namespace, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", process.PID))
	if err != nil {
		t.Skip("this user may not look into a pid namespace:", err)
	}
	file := func(pid int, start string) string {
		return recorded(t, "container", agenttest.Object{"pidDomain": "linux::" + namespace, "pid": pid, "procStart": start, "tmux": "a:@1.%1"})
	}

	all := observed(t, file(1, process.Start), file(1, process.Start))
	agenttest.Equal(t, "sessions", len(all), 1)
	agenttest.Equal(t, "pid and terminal", []any{all[0].PID, all[0].Terminal.Target}, []any{process.PID, ""})
	agenttest.Equal(t, "with another start", len(observed(t, file(1, "1"))), 0)
	agenttest.Equal(t, "with another pid", len(observed(t, file(2, process.Start))), 0)
	end()
	agenttest.Equal(t, "once it has ended", len(observed(t, file(1, process.Start))), 0)
}
