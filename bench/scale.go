//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/workspace"
)

// A crowd is how much a daemon has to hold.
type crowd struct{ stored, live, streams int }

// A figure is one measure of a crowd.
type figure struct {
	name  string
	value float64
	unit  func(float64) string
	// growth, unless zero, is by what factor the largest crowd's value may exceed the smallest's.
	growth float64
}

// scale measures a small crowd, one with many live sessions and streams, and one with a
// long history too.
func (b *bench) scale(ctx context.Context, n int) error {
	crowds := []crowd{{1_000, liveSessions, 1}, {1_000, 500, 200}, {n, 500, 200}}
	var all [][]figure
	for i, c := range crowds {
		one := *b
		one.idle /= 4 // no target hangs on its last digit
		one.home, one.data = fmt.Sprint(b.home, i), fmt.Sprint(b.data, i)
		figures, err := one.crowd(ctx, c)
		if err != nil {
			return fmt.Errorf("%+v: %w", c, err)
		}
		all = append(all, figures)
		b.report.columns = append(b.report.columns, fmt.Sprintf("%d stored, %d live, %d open", c.stored, c.live, c.streams))
	}
	for i, least := range all[0] {
		row, target := []string{least.name}, ""
		for _, figures := range all {
			row = append(row, least.unit(figures[i].value))
		}
		if least.growth != 0 {
			target = verdict(all[len(all)-1][i].value <= least.growth*least.value, fmt.Sprintf("%g× the first", least.growth))
		}
		b.report.rows = append(b.report.rows, append(row, target))
	}
	return nil
}

func (b *bench) crowd(ctx context.Context, c crowd) ([]figure, error) {
	if err := c.write(b.home); err != nil {
		return nil, err
	}
	var ids []string
	for i := range c.live {
		ids = append(ids, numbered(c.stored-1-i))
	}
	agents, err := resume(ctx, b.home, ids)
	if err != nil {
		return nil, err
	}
	defer agents.end()
	d, err := b.serve(ctx)
	if err != nil {
		return nil, err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return nil, err
	}
	indexed, err := usageOf(ctx, d)
	if err != nil {
		return nil, err
	}
	streams := make([]*harness.Events, c.streams)
	for i := range streams {
		if streams[i], err = d.Events(ctx); err != nil {
			return nil, err
		}
		defer streams[i].Close()
	}
	figures, err := b.crowdReads(ctx, d, c)
	if err != nil {
		return nil, err
	}
	took, err := timeStatuses(agents, streams...)
	if err != nil {
		return nil, err
	}
	used, share, err := b.rest(ctx, d)
	count := func(n float64) string { return fmt.Sprint(n) }
	return append(figures,
		figure{"Status file written to its event on every stream, p95", took.percentile(95).Seconds(), millis, 0},
		figure{"Index CPU for each transcript", indexed.cpu.Seconds() / float64(c.stored), millis, 2},
		figure{"Descriptors, less one for each stream", float64(used.descriptors - c.streams), count, 1.2},
		figure{"Peak resident memory", used.peak, megabytes, 0},
		figure{"Idle resident memory", used.resident, megabytes, 0},
		figure{"Idle CPU", share, ofACore, 0},
	), err
}

// crowdReads times requests, once it has seen that all is there to be read.
func (b *bench) crowdReads(ctx context.Context, d *harness.Daemon, c crowd) (figures []figure, err error) {
	page, err := d.Sessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	if len(page.Running) != c.live || page.Total != c.stored-c.live {
		return nil, fmt.Errorf("%d sessions are listed as running, and %d as not", len(page.Running), page.Total)
	}
	if found, err := d.Found(ctx, rareWord); err != nil || len(found) != 1 {
		return nil, errors.Join(err, fmt.Errorf("%s is found in %d sessions", rareWord, len(found)))
	}
	deep, err := deepCursor(ctx, d, page.Total)
	if err != nil {
		return nil, err
	}
	one := "/api/agents/" + numbered(c.stored/3)
	for _, read := range []struct {
		name, path string
		growth     float64
	}{
		{"One session", one, 2},
		{"Its messages", one + "/messages", 2},
		{"List, a deep page", "/api/agents?before=" + url.QueryEscape(deep), 2},
		{"Search, a word in one session", "/api/search?q=" + rareWord, 2},
		{"Search, a word in a fifth of them", "/api/search?q=billing", 2},
		{"List by `q`, in a fifth of them", "/api/agents?q=billing", 2},
		{"List, first page, with every live session", "/api/agents", 0},
		{"`/api/live`, with every live session", "/api/live", 0},
		{"Live state, with every live session", b.sessionsRoute() + "/live-state", 0},
	} {
		took, err := timeGets(ctx, d, read.path)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{read.name, took.percentile(50).Seconds(), millis, read.growth})
	}
	return figures, nil
}

// write makes Claude Code's transcripts of the sessions. The newest, which will be live, work in home.
func (c crowd) write(home string) error {
	for i := range c.stored {
		s := smallTurn(i, c.stored)
		if i >= c.stored-c.live {
			s.directory = workspace.Canonical(home)
		}
		a := &agenttest.Claude{ID: numbered(i), Clock: agenttest.Clock{At: s.at}}
		lines := a.User(s.prompt) + a.Bash("c", s.command) + a.Result("c", s.output, false) + a.Reply(s.reply)
		path := filepath.Join(home, ".claude", "projects", strings.ReplaceAll(s.directory, "/", "-"), a.ID+".jsonl")
		if err := errors.Join(appendTo(path, movedTo(s.directory, lines)), os.Chtimes(path, time.Time{}, a.At)); err != nil {
			return err
		}
	}
	return nil
}
