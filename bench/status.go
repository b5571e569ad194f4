//go:build unix

package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"whowaits/e2e/harness"
)

const statusRuns = 300

// status times "whowaits status" from its start to its exit.
func (b *bench) status(ctx context.Context) error {
	var took samples
	for range warmUps + statusRuns {
		cmd := exec.CommandContext(ctx, b.bin, "status", "--format", "{total}", "--data", b.data)
		cmd.Env = harness.Env(b.home)
		began := time.Now()
		out, err := cmd.CombinedOutput()
		took = append(took, time.Since(began))
		// One that found no daemon would be quick.
		if err != nil || len(out) == 0 {
			return fmt.Errorf("it printed %q, and ended with %v", out, cmd.ProcessState)
		}
	}
	b.report.spread("`whowaits status`, start to exit", took[warmUps:], 15*time.Millisecond)
	return nil
}
