package demo_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/demo"
)

func start(t *testing.T) (d *demo.Demo, home string) {
	t.Helper()
	home = t.TempDir()
	d, err := demo.Start(home, func(context.Context, string, []byte) []byte { return nil }, func() bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d, home
}

// files returns the content of every file under dir, by path.
func files(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			all[filepath.ToSlash(path)], err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func size(t *testing.T, home string) (n int) {
	t.Helper()
	for _, content := range files(t, home) {
		n += len(content)
	}
	return n
}

type statusFile struct {
	PID             int
	SessionID       string
	Status          string
	WaitingFor      string
	StatusUpdatedAt int64
}

func statuses(t *testing.T, home string) map[string]statusFile {
	t.Helper()
	all := map[string]statusFile{}
	for path, content := range files(t, filepath.Join(home, ".claude", "sessions")) {
		var s statusFile
		if err := json.Unmarshal(content, &s); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all[s.SessionID] = s
	}
	return all
}

type line struct {
	Timestamp time.Time
	Cwd       string
	Payload   struct{ Cwd string }
}

// lines returns every record of every file under dir.
func lines(t *testing.T, dir string) (all []line) {
	t.Helper()
	for path, content := range files(t, dir) {
		for text := range bytes.Lines(content) {
			var l line
			if err := json.Unmarshal(text, &l); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			all = append(all, l)
		}
	}
	return all
}

func TestHistoryCoversBothAgents(t *testing.T) {
	_, home := start(t)
	places := map[string]int{}
	for _, dir := range []string{".claude/projects", ".codex/sessions"} {
		for path := range files(t, filepath.Join(home, dir)) {
			places[dir]++
			places["subagents"] += strings.Count(path, "/subagents/")
		}
	}
	if places[".claude/projects"] < 25 || places[".codex/sessions"] < 10 || places["subagents"] != 1 {
		t.Errorf("transcripts by place: %v", places)
	}
}

func TestHistoryIsLabelledAndInThePast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, home := start(t)
		oldest := time.Now()
		for _, l := range lines(t, home) {
			if cwd := l.Cwd + l.Payload.Cwd; cwd != "" && !strings.HasPrefix(cwd, "/demo/") {
				t.Errorf("a record claims the directory %s", cwd)
			}
			if l.Timestamp.After(time.Now()) {
				t.Errorf("a record is from the future: %v", l)
			}
			if !l.Timestamp.IsZero() && l.Timestamp.Before(oldest) {
				oldest = l.Timestamp
			}
		}
		if age := time.Since(oldest); age < 180*24*time.Hour {
			t.Errorf("the oldest session is %v old, want months", age)
		}
	})
}

func TestWaitsLastWhileOthersMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, home := start(t)
		before := statuses(t, home)
		var waited []time.Duration
		for _, s := range before {
			if s.PID != os.Getpid() {
				t.Errorf("session %s names process %d, not this one", s.SessionID, s.PID)
			}
			if s.WaitingFor != "" {
				waited = append(waited, time.Since(time.UnixMilli(s.StatusUpdatedAt)))
			}
		}
		slices.Sort(waited)
		if !slices.Equal(waited, []time.Duration{40 * time.Second, 3 * time.Minute, 8 * time.Minute, 17 * time.Minute, 52 * time.Minute}) {
			t.Errorf("waits: %v", waited)
		}

		time.Sleep(4 * time.Second)
		synctest.Wait()
		finished, working := 0, 0
		for id, s := range statuses(t, home) {
			switch was := before[id]; {
			case was.Status == "waiting" && s != was:
				t.Errorf("a waiting session moved to %+v", s)
			case was.Status == "busy" && s.Status == "idle":
				finished++
			case s.Status == "busy":
				working++
			}
		}
		if finished != 5 || working != 4 {
			t.Errorf("after 4 s, %d finished and %d work; want 5 and 4", finished, working)
		}
	})
}

func TestGrowthIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, home := start(t)
		time.Sleep(24 * time.Hour)
		day := size(t, home)
		time.Sleep(24 * time.Hour)
		if got := size(t, home); got != day || got > 10<<20 {
			t.Errorf("%d bytes after a day and %d after two; want the same, under 10 MiB", day, got)
		}
	})
}

func TestCloseStopsTheWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, home := start(t)
		time.Sleep(time.Minute)
		if err := d.Close(); err != nil {
			t.Fatal(err)
		}
		closed := size(t, home)
		time.Sleep(time.Hour)
		if got := size(t, home); got != closed {
			t.Errorf("grew from %d to %d bytes after Close", closed, got)
		}
	})
}

func TestStartReportsAnUnwritableHome(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := demo.Start(file, func(context.Context, string, []byte) []byte { return nil }, func() bool { return false }); err == nil {
		t.Error("Start wrote under a regular file")
	}
}
