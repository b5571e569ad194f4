//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// join makes w a machine that shares the database at url.
func (w *world) join(name, url string) *world {
	w.env = append(w.env, "WHOWAITS_MACHINE="+name, "WHOWAITS_DB="+url)
	return w
}

func (d daemon) awaitMachine(name string, reachable bool) {
	d.t.Helper()
	eventually(d.t, func() string {
		fleet := d.api().Live().Fleet
		if fleet != nil && slices.ContainsFunc(fleet.Machines, func(m wire.Machine) bool { return m.Name == name && m.Reachable == reachable }) {
			return ""
		}
		return fmt.Sprintf("want %s with reachable %v in %s", name, reachable, dump(fleet))
	})
}

// A real agent runs on a server, and its user sits at a laptop.
func TestThreeMachines(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	server := &absence{visit: visit{installed: install(t, claude)}}
	server.join("server", url)
	server.d = server.serve()
	laptop, tablet := newWorld(t).join("laptop", url).serve(), newWorld(t).join("tablet", url).serve()
	server.term = launchWithHooks(server.installed)
	answerFrom := func(d daemon, ask wire.Ask, decision string) error {
		_, err := d.Answer(t.Context(), server.id, wire.AnswerRequest{AskID: ask.ID, Decision: decision})
		return err
	}
	showsAsk := func(d daemon, ask wire.Ask) wire.Live {
		return d.await("the server's ask", func(l wire.Live) bool { return l.Ask != nil && l.Ask.ID == ask.ID && l.Ask.Answerable })
	}

	// A wait shows on the others, and is answered from there, once.
	ask := server.provoke("Start a notes file [tool]")
	began := time.Now()
	equal(t, "its machine", "server", showsAsk(laptop, ask).Machine)
	t.Logf("the laptop showed the wait %v after the server", time.Since(began))
	showsAsk(tablet, ask)
	check(t, answerFrom(laptop, ask, "allow"))
	equal(t, "the status of a second answer", http.StatusConflict, statusOf(answerFrom(tablet, ask, "deny")))
	server.expectNotes(true)
	tablet.awaitStatus(server.id, "done completed")
	tablet.markSeen(server.id)
	laptop.awaitStatus(server.id, "idle")
	equal(t, "the prompts", []string{"Start a notes file [tool]"}, tablet.prompts(server.id))

	// The server's daemon is killed, and comes back.
	ask = server.provoke("Start another [tool]")
	waited := []string{"idle", "blocked permission", "done completed", "idle", "blocked permission"}
	laptop.awaitTimeline(server.id, waited...)
	server.d.Stop(syscall.SIGKILL)
	laptop.awaitMachine("server", false)
	if row := laptop.awaitStatus(server.id, "unknown"); row.Ask != nil || row.Since != 0 {
		t.Errorf("an unreachable machine's row claims too much: %s", dump(row))
	}
	if answerFrom(laptop, ask, "allow") == nil {
		t.Error("an answer to an unreachable machine was said to have arrived")
	}
	server.d = server.serve()
	showsAsk(laptop, ask)
	laptop.awaitTimeline(server.id, waited...)

	// With no database the server goes on alone, also across a restart, and nothing is lost.
	postgres.Kill()
	laptop.awaitStatus(server.id, "unknown")
	equal(t, "the status of history", http.StatusServiceUnavailable, statusOf(server.d.Get(t.Context(), "/api/agents", nil)))
	check(t, answerFrom(server.d, ask, "allow"))
	server.expectNotes(true)
	server.d.awaitStatus(server.id, "done completed")
	server.d.stop(syscall.SIGTERM)
	printed := server.d.Stdout.String() + server.d.Stderr.String()
	server.d = server.start("--data", server.data)
	mentions(t, dump(get[any](server.d, "/timeline?limit=1")), "done")
	check(t, postgres.Start(t.Context()))
	laptop.awaitDatabase()
	laptop.awaitTimeline(server.id, append(waited, "done completed")...)
	laptop.awaitStatus(server.id, "done completed")
	laptop.awaitTotals(server.id, harness.Counts{Prompts: 2, Calls: 2, Tokens: server.model.spent("Start a notes file [tool]", "Start another [tool]")})
	equal(t, "answers on record", 2, len(laptop.api().Acts(server.id).Answers))
	if strings.Contains(printed, pgtest.Password) {
		t.Errorf("the daemon printed the password:\n%s", printed)
	}

	// What the laptop queues outlasts a kill, and is typed when the turn ends. A stop holds the rest.
	ask = server.provoke("Start a third [tool]")
	showsAsk(laptop, ask)
	queued := []string{"Take your time [held]", "Then sum up"}
	for _, text := range queued {
		_, err := laptop.Reply(t.Context(), server.id, wire.ReplyRequest{Text: text, Queue: true})
		check(t, err)
	}
	server.d.Stop(syscall.SIGKILL)
	server.d = server.serve()
	server.d.await("its queue", func(l wire.Live) bool {
		return len(l.Queue) == 2 && l.QueueHeld == 0 && l.Ask != nil && l.Ask.Answerable
	})
	check(t, answerFrom(server.d, ask, "allow"))
	server.term.awaitText(heldReply)
	laptop.await("the queued prompt's turn", func(l wire.Live) bool { return len(l.Queue) == 1 && slices.Contains(l.Can, session.CanStop) })
	check(t, laptop.Client.Stop(t.Context(), server.id))
	laptop.await("the rest held", func(l wire.Live) bool { return l.Status == "idle" && l.QueueHeld == 1 })
	eventually(t, func() string {
		if got := laptop.prompts(server.id); len(got) != 4 || got[3] != queued[0] {
			return fmt.Sprintf("want %q once, as the fourth prompt of %q", queued[0], got)
		}
		return ""
	})
}

func (d daemon) awaitDatabase() {
	d.t.Helper()
	eventually(d.t, func() string {
		if _, err := d.Sessions(d.t.Context(), nil); err != nil {
			return err.Error()
		}
		return ""
	})
}

// Two machines index the same transcripts while PostgreSQL is killed under them.
func TestPostgreSQLIsKilledDuringIndexing(t *testing.T) {
	t.Parallel()
	need(t, "python3", "install Python 3")
	postgres, url := pgtest.ForTest(t)
	first, second := newWorld(t).join("first", url), newWorld(t).join("second", url)
	check(t, harness.Generate(t.Context(), root, first.home, 400))
	truth, err := harness.ReadTruth(first.home)
	check(t, err)
	second.env = append(second.env, "CODEX_HOME="+first.home+"/.codex")
	watcher := newWorld(t).join("third", url).serve()
	indexers := []daemon{first.start("--data", first.data), second.start("--data", second.data)}

	for done := 0; done < 100; {
		eventually(t, func() string {
			progress := indexers[0].api().Live().Index
			if progress.Done <= done {
				return "the index has not moved"
			}
			done = progress.Done
			return ""
		})
		postgres.Kill()
		check(t, postgres.Start(t.Context()))
	}
	for _, d := range indexers {
		d.indexed()
	}
	watcher.awaitDatabase()
	compareHistory(watcher, truth)
	check(t, watcher.FindPlanted(t.Context(), truth))
}
