//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"whowaits/internal/agent/agenttest"
)

const (
	projectFolders = 3_000
	appendLimit    = 10 * time.Second
)

// folders measures how soon an append to an old session shows, among many project folders. No
// process holds the session, so only an event or the patrol can find the change.
func (b *bench) folders(ctx context.Context) error {
	sessions := make([]*agenttest.Claude, projectFolders)
	pathOf := func(i int) string {
		return filepath.Join(b.home, ".claude", "projects", fmt.Sprint("-src-project-", i), numbered(i)+".jsonl")
	}
	for i := range sessions {
		s := smallTurn(i, projectFolders)
		sessions[i] = &agenttest.Claude{ID: numbered(i), Clock: agenttest.Clock{At: s.at}}
		path := pathOf(i)
		err := errors.Join(appendTo(path, sessions[i].Turn(s.prompt)), os.Chtimes(path, s.at, s.at), os.Chtimes(filepath.Dir(path), s.at, s.at))
		if err != nil {
			return err
		}
	}
	d, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	b.report.add("Project folders", fmt.Sprint(projectFolders))
	if err := b.watchIdle(ctx, d, "after the index"); err != nil {
		return err
	}
	var took samples
	for _, i := range rand.Perm(projectFolders / 2)[:20] {
		sessions[i].Clock = agenttest.Clock{}
		began := time.Now()
		if err := appendTo(pathOf(i), sessions[i].User("One more thing")); err != nil {
			return err
		}
		for shown := false; !shown; time.Sleep(2 * time.Millisecond) {
			// Unlike a read of the session itself, a list does not have its transcript looked at.
			page, err := d.Sessions(ctx, url.Values{"limit": {"1"}})
			if err != nil {
				return err
			}
			shown = len(page.Sessions) == 1 && page.Sessions[0].ID == numbered(i)
		}
		took = append(took, time.Since(began))
	}
	b.report.tail("Append in one of the older half to the top of the list", took, 100, appendLimit)
	return nil
}
