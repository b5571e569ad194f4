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

// history measures a daemon on the generated home at corpus, or else on a cached one of so many sessions.
func (b *bench) history(ctx context.Context, corpus string, sessions int) error {
	b.corpus = corpus
	if corpus == "" {
		b.corpus = filepath.Join(b.root, ".tools", fmt.Sprint("corpus-", sessions))
		if err := generateOnce(ctx, b.root, b.corpus, sessions); err != nil {
			return err
		}
	}
	if err := b.linkCorpus(); err != nil {
		return err
	}
	b.report.add("Transcripts", fmt.Sprintf("%d, in %s", b.truth.Totals.Sessions, megabytes(float64(b.truth.Totals.Bytes))))
	agents, err := b.startLive(ctx)
	if err != nil {
		return err
	}
	defer agents.end()
	if err := b.firstStart(ctx); err != nil {
		return fmt.Errorf("first start: %w", err)
	}
	if err := b.polledStart(ctx); err != nil {
		return fmt.Errorf("polled start: %w", err)
	}
	began := time.Now()
	d, err := b.serve(ctx)
	if err != nil {
		return fmt.Errorf("restart: %w", err)
	}
	defer d.Stop(syscall.SIGTERM)
	if err := b.restart(ctx, d, began); err != nil {
		return fmt.Errorf("restart: %w", err)
	}
	if err := b.lists(ctx, d); err != nil {
		return fmt.Errorf("lists: %w", err)
	}
	if err := b.changes(ctx, d); err != nil {
		return fmt.Errorf("changes: %w", err)
	}
	if err := b.changed(ctx, d); err != nil {
		return fmt.Errorf("who changed a file: %w", err)
	}
	if err := b.stats(ctx, d); err != nil {
		return fmt.Errorf("stats: %w", err)
	}
	if err := b.search(ctx, d); err != nil {
		return fmt.Errorf("search: %w", err)
	}
	if err := b.live(ctx, d, agents); err != nil {
		return fmt.Errorf("live sessions: %w", err)
	}
	if err := b.status(ctx); err != nil {
		return fmt.Errorf("status: %w", err)
	}
	if err := b.hook(ctx, d); err != nil {
		return fmt.Errorf("hook: %w", err)
	}
	return nil
}

func (b *bench) serve(ctx context.Context) (*harness.Daemon, error) {
	return harness.Serve(ctx, b.bin, harness.Env(b.home), "--data", b.data, "--workspace", b.home)
}
