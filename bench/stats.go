//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"whowaits/e2e/harness"
)

// stats times the figures of the corpus's last 400 days, in a zone whose days are not UTC's.
func (b *bench) stats(ctx context.Context, d *harness.Daemon) error {
	last := b.truth.Sessions[0].LastActivity
	query := url.Values{
		"from": {last.AddDate(0, 0, -399).Format(time.DateOnly)}, "to": {last.Format(time.DateOnly)}, "tz": {"Asia/Kathmandu"},
	}
	stats, err := d.Stats(ctx, query)
	if err != nil {
		return err
	}
	if len(stats.Days) != 400 || stats.Total.Tokens.Output == 0 || stats.Total.CostUSD == nil {
		return errors.New("the answer lacks days, tokens or a cost")
	}
	took, err := timeGets(ctx, d, "/api/stats?"+query.Encode())
	if err != nil {
		return err
	}
	b.report.spread("Stats, 400 days", took, 50*time.Millisecond)
	return b.usageCommand(ctx)
}

// usageCommand times whowaits usage over all time, from the start of its process to the end.
func (b *bench) usageCommand(ctx context.Context) error {
	for _, flags := range []string{"--by day", "--by project", "--by session", "--by session --json", "--by session --csv"} {
		var took samples
		for range 21 {
			cmd := exec.CommandContext(ctx, b.bin, append([]string{"usage", "--data", b.data}, strings.Fields(flags)...)...)
			cmd.Env = append(harness.Env(b.home), "TZ=Asia/Kathmandu")
			began := time.Now()
			out, err := cmd.CombinedOutput()
			took = append(took, time.Since(began))
			if err != nil || !bytes.Contains(bytes.ToLower(out), []byte("cost")) {
				return fmt.Errorf("usage %s gave no cost: %w", flags, cmp.Or(err, errors.New(string(out))))
			}
		}
		b.report.spread("`whowaits usage "+flags+"`", took, 50*time.Millisecond)
	}
	return nil
}
