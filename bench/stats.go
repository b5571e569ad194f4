//go:build unix

package main

import (
	"context"
	"errors"
	"net/url"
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
	if len(stats.Days) != 400 || stats.Total.Tokens.Output == 0 {
		return errors.New("the answer lacks days or tokens")
	}
	took, err := timeGets(ctx, d, "/api/stats?"+query.Encode())
	if err != nil {
		return err
	}
	b.report.spread("Stats, 400 days", took, 50*time.Millisecond)
	return nil
}
