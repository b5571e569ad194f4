//go:build unix

package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// pageSize is the default size of a page of /api/agents.
const pageSize = 50

// firstStart runs a daemon from an empty data folder to a complete index. All
// that the process spends, from its launch on, counts as indexing.
func (b *bench) firstStart(ctx context.Context) error {
	// gzip goes first, and so leaves the files in the page cache.
	baseline, err := b.gzipCPU(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.releaseData())
	releaseTook, releaseCPU, err := b.releaseStart(ctx)
	if err != nil {
		return fmt.Errorf("the release: %w", err)
	}
	began := time.Now()
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := b.awaitNewest(ctx, d); err != nil {
		return err
	}
	b.report.limited("Cold start to the newest 50 sessions listed", time.Since(began).Seconds(), 1, millis)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	took := time.Since(began).Seconds()
	b.report.add("Cold start to a complete index", seconds(took))
	b.report.limited("That over the first release's", took/releaseTook.Seconds(), 0.6, times)
	if err := b.checkTotals(ctx, d); err != nil {
		return err
	}
	used, err := usageOf(ctx, d)
	if err != nil {
		return err
	}
	cpu := used.cpu.Seconds()
	b.report.add("Index CPU, user plus system", seconds(cpu))
	b.report.limited("That over the first release's", cpu/releaseCPU.Seconds(), 1, times)
	b.report.add("That over `gzip -1`'s, on the same files", times(cpu/baseline.Seconds()))
	b.report.peak("Peak resident memory while indexing", used, 180e6)
	if err := b.watchIdle(ctx, d, "after the cold index"); err != nil {
		return err
	}
	if err := b.readsBesideRelease(ctx, d); err != nil {
		return err
	}

	if state := d.Stop(syscall.SIGTERM); !state.Success() {
		return fmt.Errorf("the daemon ended with %v:\n%s", state, &d.Stderr)
	}
	size, err := folderSize(b.data)
	b.report.add("Data folder", megabytes(size))
	b.report.limited("Data folder over transcripts", size/float64(b.truth.Totals.Bytes), 0.5, percent)
	return err
}

// polledStart runs another cold index, in a folder of its own, for the live state meanwhile.
func (b *bench) polledStart(ctx context.Context) error {
	data := b.data
	b.data += "-polled"
	defer func() { b.data = data }()
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	return b.liveStateWhileIndexing(ctx, d, liveSessions)
}

// restart measures a daemon that was launched at began, on a full data folder.
func (b *bench) restart(ctx context.Context, d *harness.Daemon, began time.Time) error {
	if err := b.awaitNewest(ctx, d); err != nil {
		return err
	}
	b.report.limited("Restart to a full first page", time.Since(began).Seconds(), 0.2, millis)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	b.report.add("Restart to every file checked", millis(time.Since(began).Seconds()))
	return b.checkTotals(ctx, d)
}

// awaitNewest returns once the first page holds exactly the newest sessions.
func (b *bench) awaitNewest(ctx context.Context, d *harness.Daemon) error {
	newest := b.truth.Sessions[:min(pageSize, len(b.truth.Sessions))]
	for {
		page, err := d.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		if slices.EqualFunc(page.Sessions, newest, func(s wire.Session, t harness.TrueSession) bool { return s.ID == t.ID }) {
			return nil
		}
		if page.Total == len(b.truth.Sessions) {
			return fmt.Errorf("all %d sessions are listed, but the newest are not first", page.Total)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// checkTotals makes sure that the work being timed was done, and done right.
func (b *bench) checkTotals(ctx context.Context, d *harness.Daemon) error {
	page, err := d.Sessions(ctx, nil)
	if err != nil {
		return err
	}
	want := b.truth.Totals
	if sessions, sum := harness.Sum(page.Clients); sessions != want.Sessions || sum != want.Counts {
		return fmt.Errorf("the index has %d sessions with %+v, want %d with %+v", sessions, sum, want.Sessions, want.Counts)
	}
	return nil
}

func folderSize(dir string) (bytes float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		info, err := e.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	})
	return bytes, err
}
