//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

const (
	networkDelay = 20 * time.Millisecond // in each direction
	farSessions  = 300
	// farOfRelease is how many sessions the first release gets, since it needs seconds for each.
	farOfRelease = 3
)

// farIndex is what a first index through a relay took.
type farIndex struct {
	took      time.Duration
	trips     int64
	renames   samples // on another machine, meanwhile
	lists     samples
	listTrips int64
}

// network measures two machines whose PostgreSQL is far away, with this binary and with the first release.
func (b *bench) network(ctx context.Context) (err error) {
	postgres, err := pgtest.New(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	ours, err := b.indexFar(ctx, postgres, b.bin, farSessions)
	if err != nil {
		return err
	}
	b.report.limited(fmt.Sprintf("Cold index of %d sessions", farSessions), ours.took.Seconds(), 60, seconds)
	b.report.add("Round trips for each", fmt.Sprintf("%.1f", float64(ours.trips)/farSessions))
	b.report.tail("A rename on another machine meanwhile", ours.renames, 100, 2*time.Second)
	b.report.add("List page", ours.lists.upTo(95))
	b.report.limited("Its round trips", float64(ours.listTrips), 3, func(n float64) string { return fmt.Sprint(n) })

	release, err := harness.BuildRelease(ctx, b.root, filepath.Dir(b.data))
	if err != nil {
		return err
	}
	first, err := b.indexFar(ctx, postgres, release, farOfRelease)
	if err != nil {
		return fmt.Errorf("the first release: %w", err)
	}
	b.report.add(fmt.Sprintf("First release: cold index of %d sessions", farOfRelease), seconds(first.took.Seconds()))
	b.report.add("First release: round trips for each", fmt.Sprintf("%.1f", float64(first.trips)/farOfRelease))
	b.report.add("First release: a rename meanwhile", first.renames.upTo(100))
	b.report.add("First release: list page", first.lists.upTo(95))
	b.report.add("First release: its round trips", fmt.Sprint(first.listTrips))
	return nil
}

// indexFar has one machine index n generated sessions into a new database, while another renames its own.
func (b *bench) indexFar(ctx context.Context, postgres *pgtest.Server, bin string, n int) (got farIndex, err error) {
	home := filepath.Join(b.root, ".tools", fmt.Sprint("corpus-", n))
	if err := generateOnce(ctx, b.root, home, n); err != nil {
		return got, err
	}
	b.corpus, b.home = home, filepath.Join(filepath.Dir(b.data), fmt.Sprint("far-", n))
	database, err := postgres.NewDatabase(ctx)
	if err := errors.Join(err, b.linkCorpus()); err != nil {
		return got, err
	}
	other, err := serveOther(ctx, bin, b.home+"-other", database)
	if err != nil {
		return got, err
	}
	defer other.Stop(syscall.SIGTERM)
	relay, err := pgtest.NewRelay(ctx, database, networkDelay)
	if err != nil {
		return got, err
	}
	defer relay.Close()

	began := time.Now()
	d, err := serveOn(ctx, bin, b.home, relay.URL)
	if err != nil {
		return got, err
	}
	defer d.Stop(syscall.SIGTERM)
	indexed := make(chan error, 1)
	go func() {
		err := d.AwaitIndex(ctx)
		got.took, got.trips = time.Since(began), relay.Trips.Load()
		indexed <- err
	}()
	var renames samples
	for len(renames) == 0 || len(indexed) == 0 && err == nil {
		began := time.Now()
		err = other.Send(ctx, http.MethodPatch, "/api/agents/"+numbered(0), fmt.Appendf(nil, `{"title":"Name %d"}`, len(renames)), nil)
		renames = append(renames, time.Since(began))
		time.Sleep(100 * time.Millisecond)
	}
	if err := errors.Join(<-indexed, err); err != nil {
		return got, err
	}
	got.renames = renames
	got.lists, got.listTrips, err = b.listFar(ctx, d, relay)
	return got, err
}

// listFar times the first page and checks its totals. Heartbeats only add round trips, so the fewest count.
func (b *bench) listFar(ctx context.Context, d *harness.Daemon, relay *pgtest.Relay) (took samples, trips int64, err error) {
	const unprepared, pages = 3, 9 // each of the readers first prepares its statements
	trips = math.MaxInt64
	for range pages {
		began, before := time.Now(), relay.Trips.Load()
		page, err := d.Sessions(ctx, nil)
		if err != nil {
			return nil, 0, err
		}
		took, trips = append(took, time.Since(began)), min(trips, relay.Trips.Load()-before)
		want := b.truth.Totals
		if sessions, sum := harness.Sum(page.Clients); sessions != want.Sessions+1 || sum.Prompts != want.Prompts+1 {
			return nil, 0, fmt.Errorf("the totals have %d sessions and %d prompts, and not one more than %+v", sessions, sum.Prompts, want)
		}
	}
	return took[unprepared:], trips, nil
}

// serveOther starts a machine with one session, which sets up the database from near by and then moves away.
func serveOther(ctx context.Context, bin, home, database string) (*harness.Daemon, error) {
	own := &agenttest.Claude{ID: numbered(0)}
	if err := errors.Join(os.MkdirAll(home, 0o700), appendTo(filepath.Join(home, own.File()), own.Turn("Rename me"))); err != nil {
		return nil, err
	}
	near, err := serveOn(ctx, bin, home, database)
	if err != nil {
		return nil, err
	}
	err = near.AwaitIndex(ctx)
	near.Stop(syscall.SIGTERM)
	if err != nil {
		return nil, err
	}
	relay, err := pgtest.NewRelay(ctx, database, networkDelay)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = relay.Close() })
	far, err := serveOn(ctx, bin, home, relay.URL)
	if err != nil {
		return nil, err
	}
	if err := far.AwaitIndex(ctx); err != nil {
		far.Stop(syscall.SIGTERM)
		return nil, err
	}
	return far, nil
}

func serveOn(ctx context.Context, bin, home, database string) (*harness.Daemon, error) {
	return harness.Serve(ctx, bin, append(harness.Env(home), "WHOWAITS_DB="+database), "--data", filepath.Join(home, "data"))
}
