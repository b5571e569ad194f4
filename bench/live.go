//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/workspace"
)

const (
	liveSessions = 20
	changes      = 60
	changeLimit  = 250 * time.Millisecond // at the 95th percentile
)

// startLive adds live sessions of one prompt each to the home, which is also their workspace.
func (b *bench) startLive(ctx context.Context) (fakeAgents, error) {
	var ids []string
	for i := range liveSessions {
		c := &agenttest.Claude{ID: numbered(i)}
		if err := appendTo(filepath.Join(b.home, c.File()), movedTo(workspace.Canonical(b.home), c.User("Go on"))); err != nil {
			return nil, err
		}
		ids = append(ids, c.ID)
	}
	b.truth.Totals.Sessions += liveSessions
	b.truth.Totals.Prompts += liveSessions
	return resume(ctx, b.home, ids)
}

// movedTo gives agenttest's records another working folder.
func movedTo(directory, records string) string {
	return strings.ReplaceAll(records, "/src/shop", directory)
}

// live measures what follows the live sessions.
func (b *bench) live(ctx context.Context, d *harness.Daemon, agents fakeAgents) error {
	if err := b.liveState(ctx, d, len(agents)); err != nil {
		return err
	}
	for _, searches := range []int{0, 8} {
		took, err := timeStatusesBeside(ctx, d, agents, searches)
		if err != nil {
			return err
		}
		b.report.tail(fmt.Sprintf("Status file written to event received, beside %d slow searches", searches), took, 95, changeLimit)
	}
	if err := b.browser(ctx, d); err != nil {
		return fmt.Errorf("browser: %w", err)
	}
	return b.watchIdle(ctx, d, "after all the reads")
}

// timeStatusesBeside is timeStatuses while so many readers search for a phrase of common words.
func timeStatusesBeside(ctx context.Context, d *harness.Daemon, agents fakeAgents, searches int) (samples, error) {
	events, err := d.Events(ctx)
	if err != nil {
		return nil, err
	}
	defer events.Close()
	searching, stop := context.WithCancel(ctx)
	defer stop()
	for range searches {
		go func() {
			for searching.Err() == nil {
				_, _ = d.Found(searching, slowPhrase)
			}
		}()
	}
	return timeStatuses(agents, events)
}

// timeChanges times a change, again and again. An uneven pause of up to gap keeps them
// out of step with any timer.
func timeChanges(gap time.Duration, change func(i int) error) (took samples, err error) {
	for i := range changes {
		time.Sleep(rand.N(gap + 1))
		began := time.Now()
		if err := change(i); err != nil {
			return nil, err
		}
		took = append(took, time.Since(began))
	}
	return took, nil
}

// flip is the status that the i-th change gives a session that was working before the first.
func flip(i int) string { return []string{"blocked", "working"}[i%2] }

// timeStatuses times rewrites of status files, each until all the streams have its event.
func timeStatuses(agents fakeAgents, streams ...*harness.Events) (samples, error) {
	for _, events := range streams {
		if _, err := events.Next(); err != nil { // the snapshot
			return nil, err
		}
	}
	return timeChanges(100*time.Millisecond, func(i int) error {
		a := agents[i/2%len(agents)]
		if err := a.say(flip(i)); err != nil {
			return err
		}
		for _, events := range streams {
			for arrived := false; !arrived; {
				rows, err := events.Next()
				if err != nil {
					return err
				}
				arrived = slices.ContainsFunc(rows, func(l wire.Live) bool { return l.ID == a.session && l.Status == flip(i) })
			}
		}
		return nil
	})
}
