//go:build unix

package recovery

import (
	"context"
	"os/exec"
	"syscall"
)

// startJanitor starts a process that removes a folder when this one ends or dismisses it, if it can.
func startJanitor(folder string) (dismiss func()) {
	janitor := exec.CommandContext(context.Background(), "/bin/sh", "-c", `read -r line; command -p rm -rf -- "$1"`, "whowaits-janitor", folder)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to our group must not reach it
	input, err := janitor.StdinPipe()
	if err != nil || janitor.Start() != nil {
		return func() {}
	}
	return func() { _, _ = input.Close(), janitor.Wait() }
}
