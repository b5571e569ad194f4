package proc

import "golang.org/x/sys/unix"

func jobOf(pid int) (job, bool) {
	const stopped, zombie, noDevice = 4, 5, -1 // SSTOP, SZOMB and NODEV
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || info.Proc.P_stat == zombie {
		return job{}, false
	}
	j := job{group: int(info.Eproc.Pgid), foreground: int(info.Eproc.Tpgid), stopped: info.Proc.P_stat == stopped}
	if info.Eproc.Tdev != noDevice {
		j.terminal = int64(info.Eproc.Tdev)
	}
	return j, true
}
