package watchdog

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// exitTime is how long a process has to end by itself.
const exitTime = 2 * time.Second

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

// group is a job, whose processes Windows ends when our handle of it closes.
type group struct {
	job  windows.Handle
	gone chan struct{}
}

func newGroup(_, _ *os.File) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("limit a job: %w", err), windows.CloseHandle(job))
	}
	return &group{job: job, gone: make(chan struct{})}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	var refused error
	err := cmd.Process.WithHandle(func(process uintptr) { refused = windows.AssignProcessToJobObject(g.job, windows.Handle(process)) })
	if err := errors.Join(err, refused); err != nil {
		return errors.Join(fmt.Errorf("put it in a job: %w", err), cmd.Process.Kill())
	}
	return nil
}

func (g *group) holds(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var held int32
	ok, _, _ := isProcessInJob.Call(uintptr(process), uintptr(g.job), uintptr(unsafe.Pointer(&held)))
	return ok != 0 && held != 0
}

func (g *group) stop(exited <-chan struct{}) {
	go func() {
		select {
		case <-exited:
		case <-time.After(exitTime):
		}
		_ = windows.CloseHandle(g.job)
		close(g.gone)
	}()
}

func signalOf(*os.ProcessState) string { return "" }
