//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"whowaits/e2e/harness"
)

// settleTime is what a daemon gets between its last work and counting as idle.
const settleTime = 10 * time.Second

// usage is the kernel's account of a running daemon.
type usage struct {
	cpu           time.Duration // user plus system
	resident      float64       // bytes
	peak, private float64       // bytes, or zero if unknown
	descriptors   int
}

func usageOf(ctx context.Context, d *harness.Daemon) (u usage, err error) {
	p, err := process.NewProcessWithContext(ctx, int32(d.PID()))
	if err != nil {
		return u, err
	}
	spent, err := p.TimesWithContext(ctx)
	if err != nil {
		return u, err
	}
	memory, err := p.MemoryInfoWithContext(ctx)
	if err != nil {
		return u, err
	}
	open, err := p.NumFDsWithContext(ctx)
	u = usage{cpu: time.Duration((spent.User + spent.System) * float64(time.Second)), resident: float64(memory.RSS), descriptors: int(open)}
	// The peak that wait(2) reports may be our own, from before the exec.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.PID()))
	for name, value := range map[string]*float64{"VmHWM:": &u.peak, "RssAnon:": &u.private} {
		if _, rest, found := strings.Cut(string(status), name); found && err == nil {
			_, err = fmt.Sscan(rest, value)
			*value *= 1024
		}
	}
	return u, err
}

// rest leaves the daemon alone, and returns its usage after that and its share of a core meanwhile.
func (b *bench) rest(ctx context.Context, d *harness.Daemon) (after usage, share float64, err error) {
	time.Sleep(settleTime)
	before, err := usageOf(ctx, d)
	if err != nil {
		return after, 0, err
	}
	time.Sleep(b.idle)
	after, err = usageOf(ctx, d)
	return after, (after.cpu - before.cpu).Seconds() / b.idle.Seconds(), err
}

// watchIdle measures what the daemon spends while one stream is open and nothing changes.
func (b *bench) watchIdle(ctx context.Context, d *harness.Daemon, when string) error {
	events, err := d.Events(ctx)
	if err != nil {
		return err
	}
	defer events.Close()
	used, share, err := b.rest(ctx, d)
	if err != nil {
		return err
	}
	b.report.limited("Idle CPU, "+when, share, 0.003, ofACore)
	b.report.limited("Idle resident memory, "+when, used.resident, 80e6, megabytes)
	if used.private > 0 {
		b.report.add("Of that, not the program's file", megabytes(used.private))
	}
	return nil
}
