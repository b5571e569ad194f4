package agent

import (
	"context"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

func TestAFolderAtRestIsReadWhenItMayHaveChangedUnheard(t *testing.T) {
	ended := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		says          session.Observation
		silent, holds bool
	}{
		"a status file's wait": {says: session.Observation{PID: os.Getpid(), Source: session.SourceAgent, Status: session.Blocked}, holds: true},
		"a hook's wait":        {says: session.Observation{PID: os.Getpid(), Source: session.SourceHook, Status: session.Blocked}},
		"a lock":               {says: session.Observation{PID: os.Getpid()}, silent: true},
		"an ended process":     {says: session.Observation{PID: ended.Process.Pid}},
		"an unknown process":   {},
	} {
		if got := (&FolderFeed{Silent: c.silent}).holds([]session.Observation{c.says}); got != c.holds {
			t.Errorf("%s: holds is %v", name, got)
		}
	}
}

type deafSink struct{}

func (deafSink) Rebuild(string, []session.Observation) {}
func (deafSink) Update(string, []session.Observation)  {}

func TestTenTimesAsManyBusySessionsCostAtMostTwelveTimesTheReading(t *testing.T) {
	filesRead := func(sessions int) (files int) {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			every := time.Second / time.Duration(sessions) // each changes once a second
			events, changes := sys.NewSignal(), atomic.Int64{}
			go func() {
				for ctx.Err() == nil {
					sys.Sleep(ctx, every)
					changes.Add(1)
					events.Raise()
				}
			}()
			feed := &FolderFeed{Read: func() ([]session.Observation, error) {
				files += sessions
				all := make([]session.Observation, sessions)
				all[0].At = session.Time(changes.Load())
				return all, nil
			}}
			feed.follow(ctx, deafSink{}, nil, events)
		})
		return files
	}
	if few, many := filesRead(20), filesRead(200); many > 12*few {
		t.Errorf("%d files are read for 20 sessions, and %d for 200", few, many)
	}
}
