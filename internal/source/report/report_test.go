package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

var must = agenttest.Must

type rig struct {
	t *testing.T
	Sender
	reader
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, Sender: Sender{Data: t.TempDir(), Getenv: func(string) string { return "" }, Excluded: func(string) bool { return false }}}
	r.reader = reader{dir: folderIn(r.Data), pruned: time.Now()}
	return r
}

func (r *rig) send(name string, status session.Status, message string) error {
	return r.Send(r.t.Context(), Report{Status: status, Client: "make", Session: name, Message: message, Directory: r.Data, Caller: os.Getpid()})
}

// settle reads until every step has been passed on.
func (r *rig) settle() (all []session.Observation) {
	for range burst + 2 {
		var err error
		all, err = r.read()
		must(r.t, err)
	}
	return all
}

func (r *rig) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(string(r.dir), pattern))
	must(r.t, err)
	return paths
}

func (r *rig) log() string {
	text, err := os.ReadFile(r.files("*" + logSuffix)[0])
	must(r.t, err)
	return string(text)
}

func TestTheRateHoldsBackAllButTheNewest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for i := range 100 {
			must(t, r.send("job", session.Working, fmt.Sprint("step ", i)))
		}
		if lines, doing := strings.Count(r.log(), "\n"), r.settle()[0].Doing; lines != burst || doing != "step 19" {
			t.Errorf("at once: %d lines, and %q", lines, doing)
		}
		time.Sleep(pace)
		if doing := r.settle()[0].Doing; doing != "step 99" || strings.Count(r.log(), "\n") != burst+1 {
			t.Errorf("a moment later: %q, and the log\n%s", doing, r.log())
		}
	})
}

func TestOnlyNewsIsLoggedAndALongMessageIsCut(t *testing.T) {
	r := newRig(t)
	for range 3 {
		must(t, r.send("job", session.Blocked, "\xff"+strings.Repeat("é", 2*messageLength)))
	}
	if log := r.log(); strings.Count(log, "\n") != 1 || strings.Count(log, "é") != messageLength-1 {
		t.Errorf("the log is\n%s", log)
	}
}

func TestReportsAtOnceMakeOneSession(t *testing.T) {
	r := newRig(t)
	var senders sync.WaitGroup
	for i := range 8 {
		senders.Go(func() {
			if err := r.send("../../job", session.Working, fmt.Sprint(i)); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	if all := r.settle(); len(all) != 1 || !isID(all[0].SessionID) || strings.Count(r.log(), "\n") != 8 {
		t.Errorf("got %+v, and the log\n%s", all, r.log())
	}
}

func TestNoFileStaysForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		must(t, errors.Join(r.send("ended", session.Done, ""), r.send("ended", session.Gone, ""), r.send("running", session.Working, "")))
		must(t, os.WriteFile(filepath.Join(r.dir.runs(), "torn.json"), []byte("{"), 0o600))
		r.settle()
		time.Sleep(keepEnded + time.Second)
		r.settle()
		if runs, logs := r.files("runs/*"), r.files("*"+logSuffix); len(runs) != 2 || len(logs) != 2 {
			t.Fatalf("after a minute: %q and %q", runs, logs)
		}
		for _, path := range append(r.files("runs/*"), r.files("*"+logSuffix)...) {
			must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*keepLogs)))
		}
		r.dir.prune(time.Now().Add(-keepLogs))
		if runs, logs := r.files("runs/*"), r.files("*"+logSuffix); len(runs) != 1 || len(logs) != 1 || !strings.Contains(logs[0], "running") {
			t.Errorf("after a week: %q and %q", runs, logs)
		}
	})
}

func TestAtTheLimitOnlyANewSessionIsRefused(t *testing.T) {
	r := newRig(t)
	must(t, errors.Join(r.send("ended", session.Done, ""), r.send("ended", session.Gone, "")))
	ended := r.files("runs/*")[0]
	content, err := os.ReadFile(ended)
	must(t, errors.Join(err, r.send("running", session.Working, "")))
	for i := range maxRuns - 2 {
		must(t, os.WriteFile(filepath.Join(r.dir.runs(), fmt.Sprint(i, runSuffix)), content, 0o600))
	}
	if err := r.send("new", session.Working, ""); !errors.Is(err, errTooMany) {
		t.Errorf("a new session got %v", err)
	}
	must(t, r.send("running", session.Done, ""))
	must(t, os.Chtimes(ended, time.Time{}, time.Now().Add(-2*keepUnread)))
	must(t, r.send("new", session.Working, ""))
}

func FuzzParse(f *testing.F) {
	f.Add(`{"at":3,"status":"done","since":3,"message":"Built","started":1,"ended":3,"outcome":"completed","client":"make","directory":"/src","pid":7}`)
	f.Add(`{"at":-1,"status":"blocked","message":"\u0000"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var b session.Batch
		(&parser{}).Parse(text, &b)
		if (b.Unknown == 1) == (len(b.Messages) > 0) {
			t.Errorf("got %+v", b)
		}
	})
}
