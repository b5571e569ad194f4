//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent"
)

// crowded measures the memory that one valid line of very many messages takes: a million,
// which is refused, and as many as are still read.
func (b *bench) crowded(ctx context.Context) error {
	release, err := harness.BuildRelease(ctx, b.root, filepath.Dir(b.data))
	if err != nil {
		return err
	}
	for i, c := range []struct {
		name, bin string
		messages  int
	}{
		{"a million messages, first release", release, 1_000_000},
		{"a million messages, refused", b.bin, 1_000_000},
		{"the most messages that are read", b.bin, agent.MaxItems},
	} {
		took, used, err := indexOneLine(ctx, c.bin, fmt.Sprint(b.home, i), c.messages)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		b.report.add("Start to a complete index, one line of "+c.name, seconds(took.Seconds()))
		if c.bin == release {
			b.report.add("Its peak resident memory", megabytes(used.peak))
		} else {
			b.report.peak("Its peak resident memory", used, 300<<20)
		}
	}
	return nil
}

func indexOneLine(ctx context.Context, bin, home string, messages int) (took time.Duration, used usage, err error) {
	const block = `{"type":"text","text":"a"}`
	line := `{"type":"assistant","uuid":"u","cwd":"/src","timestamp":"2025-01-01T00:00:00Z","message":{"id":"m","role":"assistant","content":[` +
		strings.Repeat(block+",", messages-1) + block + "]}}\n"
	if err := appendTo(filepath.Join(home, ".claude", "projects", "-src", numbered(0)+".jsonl"), line); err != nil {
		return 0, used, err
	}
	began := time.Now()
	d, err := harness.Serve(ctx, bin, harness.Env(home), "--data", filepath.Join(home, "data"), "--workspace", home)
	if err != nil {
		return 0, used, err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return 0, used, err
	}
	took = time.Since(began)
	used, err = usageOf(ctx, d)
	return took, used, err
}
