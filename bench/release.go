//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"whowaits/e2e/harness"
)

func (b *bench) releaseData() string { return b.data + "-release" }

// serveRelease starts the first release on the same home, and returns how long its index took.
func (b *bench) serveRelease(ctx context.Context) (d *harness.Daemon, took time.Duration, err error) {
	release, err := harness.BuildRelease(ctx, b.root, filepath.Dir(b.data))
	if err != nil {
		return nil, 0, err
	}
	began := time.Now()
	d, err = harness.Serve(ctx, release, harness.Env(b.home), "--data", b.releaseData(), "--workspace", b.home)
	if err != nil {
		return nil, 0, err
	}
	if err := d.AwaitIndex(ctx); err != nil {
		d.Stop(syscall.SIGTERM)
		return nil, 0, err
	}
	return d, time.Since(began), nil
}

// releaseStart returns how long the first release takes over a cold index, and how much CPU.
func (b *bench) releaseStart(ctx context.Context) (took, cpu time.Duration, err error) {
	d, took, err := b.serveRelease(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer d.Stop(syscall.SIGTERM)
	used, err := usageOf(ctx, d)
	return took, used.cpu, err
}

// readsBesideRelease asks d and the first release in turn for the same pages.
func (b *bench) readsBesideRelease(ctx context.Context, d *harness.Daemon) error {
	release, _, err := b.serveRelease(ctx)
	if err != nil {
		return fmt.Errorf("the release: %w", err)
	}
	defer release.Stop(syscall.SIGTERM)
	for _, read := range []struct {
		name, path string
		limit      float64
	}{
		{"A list page", "/api/agents", 1},
		{"`q` with many matches", "/api/agents?q=billing", 0.35},
		{"`q` with no match", "/api/agents?q=no-such-words", 0.35},
		{"The commonest word", "/api/search?q=the", 1},
	} {
		var took [2]samples
		for range warmUps + requests {
			for i, daemon := range []*harness.Daemon{d, release} {
				began := time.Now()
				if err := daemon.Get(ctx, read.path, nil); err != nil {
					return err
				}
				took[i] = append(took[i], time.Since(began))
			}
		}
		ratio := took[0][warmUps:].percentile(50).Seconds() / took[1][warmUps:].percentile(50).Seconds()
		b.report.limited(read.name+", over the first release's time", ratio, read.limit, times)
	}
	return nil
}
