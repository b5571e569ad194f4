//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"whowaits/e2e/harness"
)

// costTolerance is the share by which our estimate may differ from ccusage's.
const costTolerance = 0.01

// ccusageReport is what "ccusage daily --json" prints, oldest day first.
type ccusageReport struct {
	Daily []struct {
		Period    string
		TotalCost float64
	}
	Totals struct{ TotalCost float64 }
}

// cost compares our estimate for a generated history with that of ccusage, in all and day by day.
func (b *bench) cost(ctx context.Context) error {
	const sessions = 1_000
	b.corpus = filepath.Join(b.root, ".tools", fmt.Sprint("corpus-", sessions))
	if err := generateOnce(ctx, b.root, b.corpus, sessions); err != nil {
		return err
	}
	theirs, err := b.ccusage(ctx)
	if err != nil {
		return fmt.Errorf("run ccusage, which make bench installs: %w", err)
	}
	if err := b.linkCorpus(); err != nil {
		return err
	}
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	ours, err := d.Stats(ctx, url.Values{"from": {theirs.Daily[0].Period}, "to": {theirs.Daily[len(theirs.Daily)-1].Period}, "tz": {"UTC"}})
	if err != nil {
		return err
	}
	if ours.Total.CostUSD == nil || ours.Total.UnpricedTokens > 0 {
		return errors.New("some tokens have no price")
	}
	byDay := map[string]float64{}
	for _, day := range ours.Days {
		if day.CostUSD != nil {
			byDay[day.Day] = *day.CostUSD
		}
	}
	var worst float64
	for _, day := range theirs.Daily {
		worst = max(worst, math.Abs(byDay[day.Period]/day.TotalCost-1))
	}
	share := func(ratio float64) string { return fmt.Sprintf("%.2f%%", 100*ratio) }
	b.report.add(fmt.Sprintf("Our estimate for %d sessions", sessions), fmt.Sprintf("$%.2f", *ours.Total.CostUSD))
	b.report.add("That of ccusage", fmt.Sprintf("$%.2f", theirs.Totals.TotalCost))
	b.report.limited("Difference", math.Abs(*ours.Total.CostUSD/theirs.Totals.TotalCost-1), costTolerance, share)
	b.report.add(fmt.Sprintf("Largest difference on one of the %d days", len(theirs.Daily)), share(worst))
	return nil
}

func (b *bench) ccusage(ctx context.Context) (report ccusageReport, err error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return report, err
	}
	program := filepath.Join(b.root, ".tools", "ccusage", "node_modules", ".bin", "ccusage")
	cmd := exec.CommandContext(ctx, node, program, "daily", "--offline", "--json", "--timezone", "UTC")
	cmd.Dir, cmd.Env, cmd.Stderr = b.corpus, harness.Env(b.corpus), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal(out, &report); err != nil {
		return report, err
	}
	if len(report.Daily) == 0 {
		return report, errors.New("it found no usage")
	}
	return report, nil
}
