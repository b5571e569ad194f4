// Package demo plays simulated coding agents by writing the files that real ones
// write. The daemon reads them as it reads any others, so a demo exercises the
// whole pipeline and the rest of the program has no demo mode to keep correct.
//
// Every simulated session claims a directory under /demo.
package demo

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Hook does what "whowaits hook AGENT" does for the calling process: it takes a
// payload, and returns what it prints, which for an ask may take until ctx ends.
type Hook func(ctx context.Context, agent string, payload []byte) []byte

// Demo is a running simulation.
type Demo struct {
	// StatusLine is what the first session tells its status line: its context, and the plan's
	// windows. The others tell none, since a process has one status line and they all share this one.
	StatusLine []byte

	disk   *disk
	stop   context.CancelFunc
	actors sync.WaitGroup
}

// Start fills home, a throwaway folder, with past sessions and the first state of
// the live ones, and keeps those moving until Close. The live sessions name the
// calling process as theirs, so they end when it does.
// While away reports true, a finished turn waits for a reply.
func Start(home string, hook Hook, away func() bool) (*Demo, error) {
	d := &Demo{disk: &disk{home: home}}
	now := time.Now()
	writeHistory(d.disk, now)
	plays := make([]play, len(cast))
	for i, role := range cast {
		a := newActor(d.disk, hook, away, i, role.task, now)
		plays[i] = a.thenConverse(role.open(a))
		if i == 0 {
			d.StatusLine = a.statusLine()
		}
	}
	for _, role := range codexCast {
		plays = append(plays, codexWorks(d.disk, hook, role.task, now, role.left))
	}
	if err := d.disk.err(); err != nil {
		return nil, fmt.Errorf("write the simulated sessions: %w", err)
	}

	ctx, stop := context.WithCancel(context.Background())
	d.stop = stop
	for _, p := range plays {
		d.actors.Go(func() { p(ctx) })
	}
	return d, nil
}

// Close stops the simulation and reports the first write that failed, if any. It
// leaves the files for the caller to remove.
func (d *Demo) Close() error {
	d.stop()
	d.actors.Wait()
	if err := d.disk.err(); err != nil {
		return fmt.Errorf("write the simulated sessions: %w", err)
	}
	return nil
}
