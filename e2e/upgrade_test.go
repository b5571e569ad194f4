//go:build e2e && linux

package e2e

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

func TestUpgrade(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]bool{"sqlite": false, "postgres": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLegacy(t, shared)
			t.Run("killed again and again", func(t *testing.T) { l.upgradeWithKills(l.copy(t)) })
			t.Run("with mistyped settings", func(t *testing.T) { l.upgradeWithSlips(l.copy(t)) })
			// These change the homes.
			t.Run("undisturbed", func(t *testing.T) { l.upgradeAndPutBack(l.copy(t)) })
			t.Run("while an agent waits", l.upgradeBesideAWait)
		})
	}
}

// checkWhole finds all of l at a site that has been upgraded, and stops its daemons.
func (l *legacy) checkWhole(s *site, ignored ...string) {
	s.t.Helper()
	daemons := s.serve(binary)
	l.awaitSpool(daemons[0])
	daemons[0].checkSays(l.want, ignored...)
	equal(s.t, "whether the device is let in", true, daemons[0].admits(l.bearer))
	stopAll(daemons)
}

func (l *legacy) checkOriginalsAlone(s *site) {
	s.t.Helper()
	s.loseAllButOriginals()
	s.t.Log("from the originals alone:")
	s.serve(binary)[0].checkSays(l.want.inOriginals())
}

func (l *legacy) upgradeAndPutBack(s *site) {
	t := s.t
	l.checkWhole(s)
	checkReleaseRefuses(s)
	for path, content := range l.lost {
		check(t, os.WriteFile(path, content, 0o600))
	}
	t.Log("with the transcripts put back:")
	correctClaudeNotice(l.want)
	l.checkWhole(s, "source_missing")
	l.checkOriginalsAlone(s)
}

func checkReleaseRefuses(s *site) {
	t, w := s.t, s.machines[0]
	sums := func() map[string][sha256.Size]byte {
		all := map[string][sha256.Size]byte{}
		for _, name := range filesIn(t, w.data) {
			all[name] = sha256.Sum256(readFile(t, filepath.Join(w.data, name)))
		}
		return all
	}
	before := sums()
	ended := w.run(release(t), append([]string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, s.flags(0)...)...)
	equal(t, "the release's exit code", 1, ended.code)
	mentions(t, ended.stderr, "a newer whowaits has written it")
	equal(t, "the data folder", before, sums())
}

// upgradeWithKills kills each machine's daemon ever later in its start, and then each time
// that it has made some more originals. SEED repeats a run's choices.
func (l *legacy) upgradeWithKills(s *site) {
	t := s.t
	seed := uint64(time.Now().UnixNano())
	if given := os.Getenv("SEED"); given != "" {
		_, err := fmt.Sscan(given, &seed)
		check(t, err)
	}
	t.Log("SEED =", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for i, w := range s.machines {
		originals := func() int { return len(filesIn(t, filepath.Join(w.data, "originals"))) }
		killAt := func(made int, delay time.Duration) {
			p, err := harness.Start(w.command(t.Context(), binary, append([]string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, s.flags(i)...)...))
			check(t, err)
			defer p.Stop(syscall.SIGKILL)
			for deadline := time.Now().Add(patience); originals() < made; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("there are %d originals, and not %d:\n%s", originals(), made, &p.Stderr)
				}
			}
			time.Sleep(delay - time.Duration(random.Int64N(int64(delay/2))))
		}
		for delay := 10 * time.Millisecond; originals() == 0 && delay < patience; delay += delay / 4 {
			killAt(0, delay)
		}
		sessions := strings.Count(l.want["ids"].(string), "\n") - 5 // some are another machine's
		for made := 1; i == 0 && made < sessions; made = originals() + 1 + random.IntN(20) {
			killAt(made, time.Duration(1+random.IntN(40))*time.Millisecond)
		}
	}
	l.checkWhole(s)
	l.checkOriginalsAlone(s)
}

func (l *legacy) upgradeWithSlips(s *site) {
	t := s.t
	slips := []string{"--retention-days", "18", "--exclude", "/home/dev/src", "--exclude", s.machines[0].project}
	hidden := []string{"recreated", "cut-off", openCodeDeleted, recordedID, l.hosted}
	daemons := s.serve(binary, slips...)
	for _, id := range hidden {
		equal(t, "the status of "+id, http.StatusNotFound, statusOf(daemons[0].Get(t.Context(), "/api/agents/"+id, nil)))
	}
	stopAll(daemons)
	stopAll(s.serve(binary, slips...))
	l.checkWhole(s, "machine", "machine_id") // of two machines that have a session, either may get it back
	l.checkOriginalsAlone(s)
}

func (l *legacy) upgradeBesideAWait(t *testing.T) {
	eventually(t, func() string { // on a busy machine it may be over before we ask
		s := l.copy(t)
		w := s.machines[0]
		w.claudeSays("appended", "waiting")
		d := w.start(s.flags(0)...)
		defer d.stop(syscall.SIGTERM)
		for {
			view := d.api().Live()
			if view.Index.Complete && view.Index.ReindexTotal == 0 {
				return "the wait did not show during the upgrade"
			}
			if view.Index.ReindexTotal > 0 && slices.ContainsFunc(view.Sessions, func(l wire.Live) bool { return l.ID == "appended" && l.Status == "blocked" }) {
				return ""
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
}

func TestUpgradeHidesAnOlderGeminiFolder(t *testing.T) {
	t.Parallel()
	const id, route = "00000001-0000-4000-8000-000000000001", "/api/agents/00000001-0000-4000-8000-000000000001"
	for name, gone := range map[string]bool{"with its transcript": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			check(t, os.CopyFS(w.home, os.DirFS(filepath.Join(root, "testdata", "cases", "gemini-hashed-folder", "home"))))
			flags := []string{"--data", w.data, "--exclude", "/home/dev/orchard"}
			d := w.startProgram(release(t), flags...).indexed()
			equal(t, "what the release let in", []string{"Count the plums"}, d.prompts(id))
			if gone {
				check(t, os.RemoveAll(w.place(".gemini")))
				d.awaitMissing(id)
			}
			d.stop(syscall.SIGTERM)

			d = w.start(flags...)
			equal(t, "its status", http.StatusNotFound, statusOf(d.Get(t.Context(), route, nil)))
			d.settled().stop(syscall.SIGTERM)
			equal(t, "originals", []string(nil), filesIn(t, filepath.Join(w.data, "originals")))
			equal(t, "once that is undone", "/home/dev/orchard", get[*document](w.serve(), route).Get("directory").Str)
		})
	}
}

// Today's parsers find more in these than the release's did.
func TestUpgradeKeepsLinksWhereMessagesAreAdded(t *testing.T) {
	t.Parallel()
	const route = "/api/agents/00000001-0000-4000-8000-000000000001/messages"
	for _, name := range []string{"codex-continued-rollout", "claude-torn-line"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			check(t, os.CopyFS(w.home, os.DirFS(filepath.Join(root, "testdata", "cases", name, "home"))))
			d := w.startProgram(release(t), "--data", w.data).indexed()
			was := get[wire.MessagePage](d, route).Messages
			d.stop(syscall.SIGTERM)

			d = w.serve().settled()
			is := get[wire.MessagePage](d, route).Messages
			if len(was) == 0 || len(is) <= len(was) {
				t.Errorf("want more than %s, got %s", dump(was), dump(is))
			}
			for _, m := range was {
				upTo := get[wire.MessagePage](d, fmt.Sprint(route, "?until=", m.ID)).Messages
				last := slices.MaxFunc(upTo, func(a, b wire.Message) int { return a.ID - b.ID })
				equal(t, fmt.Sprint("message ", m.ID), []string{m.Kind, m.Text}, []string{last.Kind, last.Text})
			}
		})
	}
}

// One machine is upgraded while the release still runs on another.
func TestUpgradeUnderARunningRelease(t *testing.T) {
	t.Parallel()
	s := &site{t: t, machines: []*world{newWorld(t), newWorld(t)}}
	s.postgres, s.url = pgtest.ForTest(t)
	ahead, behind := s.machines[0], s.machines[1]
	ahead.transcript("both")
	both, recreated, lost := behind.transcript("both"), behind.transcript("recreated"), behind.transcript("lost")
	daemons := s.serve(release(t))
	daemons[0].stop(syscall.SIGTERM)
	old, upgraded := daemons[1], ahead.start(s.flags(0)...).settled()

	behind.files().Append(both.File(), both.Turn("later"))
	behind.files().Write(recreated.File(), recreated.Turn("later"))
	check(t, os.Remove(behind.place(lost.File())))
	fresh := &agenttest.Claude{ID: "fresh"}
	behind.write(fresh.File(), fresh.Turn("later"))
	old.awaitLog("cannot index")
	behind.waitAndEnd(old, "running")
	old.stop(syscall.SIGTERM)
	for _, id := range []string{"both", "recreated", "lost"} {
		equal(t, "the prompts of "+id, []string{"go"}, upgraded.prompts(id))
	}

	behind.start(s.flags(1)...).settled()
	upgraded.awaitEnd("running") // the release was refused, and kept it in its spool
	for id, want := range map[string][]string{"both": {"go", "later"}, "recreated": {"go", "later"}, "lost": {"go"}, "fresh": {"later"}} {
		equal(t, "after its own upgrade, the prompts of "+id, want, upgraded.prompts(id))
	}
}
