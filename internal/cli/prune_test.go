package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/daemon"
)

func (u user) startIndexed(flags ...string) *daemon.Daemon {
	u.Helper()
	d := u.startDaemon(flags...)
	for deadline := time.Now().Add(time.Minute); !d.Hub.View().Progress.Complete; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatal("the index is never complete")
		}
	}
	return d
}

func TestPruneListsUntilItIsToldYes(t *testing.T) {
	u, c := newUser(t), &agenttest.Claude{ID: "s1"}
	u.write(c.File(), c.Turn("Count \x1b[2Jzebras"))
	d := u.startIndexed()
	u.run(nil, "prune --yes", 0, "No session is hidden.")
	agenttest.Must(t, d.Close())
	agenttest.Must(t, os.Remove(filepath.Join(u.home, c.File())))

	u.startIndexed("--exclude", "/src/shop")
	originals := func() int {
		files, _ := filepath.Glob(filepath.Join(u.home, "data/originals/*/*"))
		return len(files)
	}
	said := u.run(nil, "prune", 0, "exclude /src/shop", "GONE", "zebras", "1 hidden session, 1 with no other copy, to be destroyed from", "prune --yes")
	u.run(nil, "prune --json", 0, `"only_copy": true`)
	u.run(nil, "doctor", 0, "WARNING  exclude: hides 1 session of /src/shop, 1 with no other copy")
	agenttest.Equal(t, "escapes, and originals", []any{strings.Contains(said, "\x1b"), originals()}, []any{false, 1})
	u.run(nil, "prune --yes", 0, "Destroyed 1 hidden session, 1 with no other copy.")
	agenttest.Equal(t, "originals", originals(), 0)
	u.run(nil, "prune --json", 0, `"sessions": []`)
}
