//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

// A site is one machine with SQLite, or some that share a PostgreSQL database.
type site struct {
	t        *testing.T
	machines []*world
	postgres *pgtest.Server
	url      string
}

func (s *site) flags(machine int) []string {
	scripted, err := buildScripted()
	check(s.t, err)
	flags := []string{"--data", s.machines[machine].data, "--machine", fmt.Sprint("machine", machine), "--define-agent", "scripted=" + scripted}
	if s.url != "" {
		flags = append(flags, "--db", s.url)
	}
	return flags
}

// serve starts a program on each machine in turn, and waits until it has nothing left to read.
func (s *site) serve(program string, flags ...string) (daemons []daemon) {
	s.t.Helper()
	for i, w := range s.machines {
		daemons = append(daemons, w.startProgram(program, append(s.flags(i), flags...)...).settled())
	}
	return daemons
}

func stopAll(daemons []daemon) {
	for _, d := range daemons {
		d.stop(syscall.SIGTERM)
	}
}

var databaseCopies atomic.Int64

// copy returns s with data folders and a database of its own. The homes are the same, so
// that their files' paths and dates are.
func (s *site) copy(t *testing.T) *site {
	t.Helper()
	c := &site{t: t, postgres: s.postgres}
	for _, w := range s.machines {
		twin := *w
		twin.t, twin.data = t, t.TempDir()
		check(t, errors.Join(os.CopyFS(twin.data, os.DirFS(w.data)), os.Chmod(twin.data, 0o700)))
		c.machines = append(c.machines, &twin)
	}
	if s.url == "" {
		return c
	}
	address, err := url.Parse(s.url)
	check(t, err)
	from, to := path.Base(address.Path), fmt.Sprint("copy", databaseCopies.Add(1))
	address.Path = "postgres"
	conn, err := pgx.Connect(t.Context(), address.String())
	check(t, err)
	_, err = conn.Exec(t.Context(), `CREATE DATABASE `+to+` TEMPLATE `+from)
	check(t, errors.Join(err, conn.Close(t.Context())))
	address.Path = to
	c.url = address.String()
	return c
}

// loseAllButOriginals takes away the database and every transcript.
func (s *site) loseAllButOriginals() {
	s.t.Helper()
	for _, w := range s.machines {
		const titles = ".codex/session_index.jsonl" // which is no transcript, and has no original
		bare := agenttest.NewHome(s.t)
		if content, err := os.ReadFile(filepath.Join(w.home, titles)); err == nil {
			bare.Write(titles, string(content))
		}
		w.env = append(slices.Clone(w.env), "HOME="+bare.Dir)
		for _, name := range names(s.t, w.data) {
			if name != "originals" && name != "machine-id" {
				check(s.t, os.RemoveAll(filepath.Join(w.data, name)))
			}
		}
	}
	if s.url != "" {
		var err error
		s.url, err = s.postgres.NewDatabase(s.t.Context())
		check(s.t, err)
	}
}

// filesIn returns the paths of the files below a folder, which may not exist yet.
func filesIn(t *testing.T, folder string) (all []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all = append(all, strings.TrimPrefix(path, folder+"/"))
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	return all
}
