//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

const seededMachines = 10

// shared times lists and searches over n small sessions of several machines, on each database.
func (b *bench) shared(ctx context.Context, n int) (err error) {
	postgres, err := pgtest.New(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	address, err := postgres.NewDatabase(ctx)
	if err != nil {
		return err
	}
	data := datadir.Dir(filepath.Join(b.home+"-shared", "data"))
	if err := data.Create(); err != nil {
		return err
	}
	for machine := range seededMachines {
		if err := seed(ctx, data.Database(), machine, n); err != nil {
			return err
		}
	}
	if err := copyTables(ctx, data.Database(), address); err != nil {
		return fmt.Errorf("fill PostgreSQL: %w", err)
	}
	for _, database := range [][2]string{{"PostgreSQL", address}, {"SQLite", ""}} {
		name := fmt.Sprintf("%s, %d sessions: ", database[0], n)
		if err := b.many(ctx, name, string(data), database[1], n); err != nil {
			return fmt.Errorf("%s%w", name, err)
		}
	}
	return nil
}

// many measures one database, which is the data folder's own if address is empty.
func (b *bench) many(ctx context.Context, name, data, address string, n int) error {
	d, err := harness.Serve(ctx, b.bin, append(harness.Env(filepath.Dir(data)), "WHOWAITS_DB="+address), "--data", data)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	deep, err := deepCursor(ctx, d, n)
	if err != nil {
		return err
	}
	if found, err := d.Found(ctx, rareWord); err != nil || len(found) != 1 {
		return errors.Join(err, fmt.Errorf("%s is found in %d sessions", rareWord, len(found)))
	}
	const page, scan = 10 * time.Millisecond, 100 * time.Millisecond
	for _, read := range []struct {
		name, path string
		limit      time.Duration
	}{
		{"list, first page", "/api/agents", page},
		{"list, a deep page", "/api/agents?before=" + url.QueryEscape(deep), page},
		{"list by client", "/api/agents?client=codex", page},
		{"list by machine", "/api/agents?machine=machine-3", page},
		{"list by `q`", "/api/agents?q=billing", scan},
		{"search, a word in one session", "/api/search?q=" + rareWord, page},
		{"search, a common word", "/api/search?q=billing", scan},
		{"search, a common word by machine", "/api/search?q=billing&machine=machine-3", scan},
	} {
		took, err := timeGets(ctx, d, read.path)
		if err != nil {
			return err
		}
		b.report.spread(name+read.name, took, read.limit)
	}
	return nil
}

// deepCursor pages through nine tenths of the list.
func deepCursor(ctx context.Context, d *harness.Daemon, n int) (cursor string, err error) {
	limit := min(500, n/10)
	for passed := 0; passed < n*9/10; passed += limit {
		page, err := d.Sessions(ctx, url.Values{"limit": {strconv.Itoa(limit)}, "before": {cursor}})
		if err != nil {
			return "", err
		}
		if page.Next == nil {
			return "", fmt.Errorf("the list ends after %d sessions", passed+len(page.Sessions))
		}
		cursor = *page.Next
	}
	return cursor, nil
}

// seed stores one machine's share of n sessions, by the writes that the index makes.
func seed(ctx context.Context, location string, machine, n int) (err error) {
	name := fmt.Sprint("machine-", machine)
	s, err := store.Open(ctx, location, session.Machine{ID: name, Name: name})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	var updates []store.Update
	for i := machine; i < n && err == nil; i += seededMachines {
		updates = append(updates, store.Update{SessionID: numbered(i), Batch: smallSession(i, n)})
		last := i+seededMachines >= n
		if len(updates) == 128 || last {
			_, err = s.Ingest(ctx, updates)
			updates = nil
		}
		for err == nil && (s.WordBacklog() >= store.WordBatch || last && s.WordBacklog() > 0) {
			err = s.IndexWords(ctx)
		}
	}
	return err
}

func smallSession(i, n int) (b session.Batch) {
	t := smallTurn(i, n)
	b.Details = session.Details{Client: []string{"claude", "codex", "gemini"}[i%3], Directory: t.directory}
	for _, m := range []session.Message{
		{Kind: session.Prompt, Text: t.prompt},
		{Kind: session.Call, Tool: "Bash", CallID: "c", Text: t.command},
		{Kind: session.Result, CallID: "c", Text: t.output},
		{Kind: session.Reply, Text: t.reply},
		{Kind: session.Usage, Model: "model", Tokens: &session.Tokens{Input: 1000, Output: 100}},
	} {
		m.At = session.TimeOf(t.at)
		b.Add(m)
	}
	return b
}
