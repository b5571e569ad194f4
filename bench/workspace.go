//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
	"whowaits/internal/workspace"
)

const (
	workspaceSessions = 10_000
	heldSessions      = 8
	benchGroup        = "a-group"
)

// workspaces measures the lists of the workspace API.
func (b *bench) workspaces(ctx context.Context) error {
	if err := errors.Join(os.MkdirAll(b.home, 0o700), os.MkdirAll(b.data, 0o700)); err != nil {
		return err
	}
	if err := fill(ctx, datadir.Dir(b.data).Database(), workspace.Canonical(b.home), workspaceSessions); err != nil {
		return err
	}
	var held []string
	for i := range heldSessions {
		held = append(held, numbered(2*i))
	}
	agents, err := resume(ctx, b.home, held)
	if err != nil {
		return err
	}
	defer agents.end()
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	return b.folderLists(ctx, d, b.sessionsRoute())
}

func (b *bench) sessionsRoute() string {
	return "/workspaces/" + url.PathEscape(workspace.Canonical(b.home)) + "/sessions"
}

func numbered(i int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", i) }

// fill stores n sessions in one folder, and a tenth as many subagents of the first.
// Sources and labels cannot come from transcripts, so it writes to the store.
func fill(ctx context.Context, database, dir string, n int) (err error) {
	s, err := store.Open(ctx, database, session.Machine{ID: "bench"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	updates := make([]store.Update, n+n/10)
	for i := range updates {
		u := &updates[i]
		u.SessionID, u.Batch.Details = numbered(i), session.Details{Client: "claude", Directory: dir}
		if i >= n {
			u.Batch.Details.ParentID = numbered(0)
		}
		at := session.Now().Add(-time.Duration(1+i/3) * time.Hour)
		u.Batch.Add(session.Message{Kind: session.Prompt, At: at, Text: fmt.Sprint("Find out why the totals of invoice ", i, " are rounded twice")})
	}
	if _, err := s.Ingest(ctx, updates); err != nil {
		return err
	}
	_, err = s.SaveGroup(ctx, dir, func([]session.Group) (session.Group, error) { return session.Group{ID: benchGroup, Name: "Bugs"}, nil })
	for i := 0; i < n && err == nil; i++ {
		switch id := numbered(i); i % 10 {
		case 1:
			err = s.NoteHosting(ctx, session.Hosting{SessionID: id, Agent: "claude", SourceType: "bot", SourceID: fmt.Sprint(i / 10 % 2)})
		case 3:
			_, err = s.Label(ctx, id, func(f *session.Labels) { f.PinnedAt = session.Now() })
		case 5:
			_, err = s.Label(ctx, id, func(f *session.Labels) { f.GroupID = benchGroup })
		case 7:
			_, err = s.Label(ctx, id, func(f *session.Labels) { f.Archived = true })
		}
	}
	return err
}

// lists times the largest page of every shape of list, at its start and near its
// end, and reports the slower.
func (b *bench) folderLists(ctx context.Context, d *harness.Daemon, route string) error {
	for _, list := range []struct{ name, query string }{
		{"plain", ""},
		{"default source", "sourceType=default"},
		{"by source", "sourceType=bot"},
		{"by source id", "sourceType=bot&sourceId=1"},
		{"by parent", "parentSessionId=" + numbered(0)},
		{"archived", "archiveState=archived"},
		{"organized", "view=organized"},
		{"pinned", "view=organized&group=pinned"},
		{"ungrouped", "view=organized&group=ungrouped"},
		{"one group", "view=organized&group=" + benchGroup},
	} {
		first := route + "?size=100&" + list.query
		deepest, err := lastFullPage(ctx, d, first)
		if err != nil {
			return err
		}
		slower, err := timeGets(ctx, d, first)
		if err != nil {
			return err
		}
		deep, err := timeGets(ctx, d, deepest)
		if err != nil {
			return err
		}
		if deep.percentile(50) > slower.percentile(50) {
			slower = deep
		}
		b.report.spread("Workspace list of 100 rows, "+list.name, slower, 5*time.Millisecond)
	}
	return nil
}

// lastFullPage follows a list's cursor, and returns the path of its last page but one.
func lastFullPage(ctx context.Context, d *harness.Daemon, first string) (string, error) {
	for full, path := "", first; ; {
		var page struct{ NextCursor string }
		if err := d.Get(ctx, path, &page); err != nil {
			return "", err
		}
		if page.NextCursor == "" && full == "" {
			return "", fmt.Errorf("%s has only one page", first)
		} else if page.NextCursor == "" {
			return full, nil
		}
		full, path = path, first+"&cursor="+page.NextCursor
	}
}
