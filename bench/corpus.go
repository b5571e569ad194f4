//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"whowaits/e2e/harness"
)

// generateOnce fills dir unless an earlier run finished doing so.
func generateOnce(ctx context.Context, root, dir string, sessions int) error {
	if truth, err := harness.ReadTruth(dir); err == nil && len(truth.Edited) > 0 {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Generating %d sessions in %s, once\n", sessions, dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return harness.Generate(ctx, root, dir, sessions)
}

// linkCorpus makes a home whose transcripts are the corpus's, and sorts the truth
// newest first.
func (b *bench) linkCorpus() (err error) {
	if b.corpus, err = filepath.Abs(b.corpus); err != nil {
		return err
	}
	if b.truth, err = harness.ReadTruth(b.corpus); err != nil {
		return fmt.Errorf("%s is not a generated history: %w", b.corpus, err)
	}
	slices.SortFunc(b.truth.Sessions, func(x, y harness.TrueSession) int { return y.LastActivity.Compare(x.LastActivity) })

	// Each project apart, so that one that is added lies in the home.
	projects, err := fs.Glob(os.DirFS(b.corpus), ".claude/projects/*")
	if err != nil {
		return err
	}
	for _, dir := range append(projects, ".codex/sessions") {
		link := filepath.Join(b.home, dir)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(filepath.Join(b.corpus, dir), link)); err != nil {
			return err
		}
	}
	return nil
}

// gzipCPU returns the user CPU time that gzip -1 takes over every transcript.
func (b *bench) gzipCPU(ctx context.Context) (time.Duration, error) {
	var total time.Duration
	// In batches, to stay under the limit on a command line's length.
	for batch := range slices.Chunk(b.truth.Sessions, 1000) {
		args := []string{"-1", "-c"}
		for _, s := range batch {
			args = append(args, s.Path)
		}
		gzip := exec.CommandContext(ctx, "gzip", args...)
		gzip.Dir, gzip.Stderr = b.corpus, os.Stderr
		if err := gzip.Run(); err != nil {
			return 0, fmt.Errorf("run gzip: %w", err)
		}
		total += gzip.ProcessState.UserTime()
	}
	return total, nil
}
