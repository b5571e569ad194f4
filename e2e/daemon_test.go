//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/client/clienttest"
	"whowaits/internal/server/wire"
)

// A daemon is "whowaits serve", with the waits and checks that tests share.
type daemon struct {
	*harness.Daemon
	t *testing.T
}

// serve starts a daemon on the world's data folder and waits for its index.
func (w *world) serve() daemon {
	w.t.Helper()
	return w.start("--data", w.data).indexed()
}

// start starts a daemon with these flags, and ends it with the test.
func (w *world) start(flags ...string) daemon {
	w.t.Helper()
	return w.startProgram(binary, flags...)
}

func (w *world) startProgram(program string, flags ...string) daemon {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	d, err := harness.Serve(ctx, program, w.env, flags...)
	check(w.t, err)
	w.t.Cleanup(func() {
		d.Stop(syscall.SIGTERM)
		if w.t.Failed() {
			w.t.Logf("the daemon printed:\n%s%s", &d.Stdout, &d.Stderr)
		}
	})
	return daemon{d, w.t}
}

// indexed returns d once its index is complete.
func (d daemon) indexed() daemon {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	check(d.t, d.AwaitIndex(ctx))
	return d
}

// stop ends the daemon as a user or a service manager does.
func (d daemon) stop(sig syscall.Signal) {
	d.t.Helper()
	if state := d.Stop(sig); !state.Success() {
		d.t.Fatalf("after %q the daemon ended with %v", sig, state)
	}
}

func (d daemon) api() clienttest.Reader { return clienttest.Reader{T: d.t, Client: d.Client.Client} }

// get is for the other dialects, and for looking at an answer as JSON.
func get[T any](d daemon, path string) T {
	d.t.Helper()
	var answer T
	check(d.t, d.Get(d.t.Context(), path, &answer))
	return answer
}

func (d daemon) live() []wire.Live {
	d.t.Helper()
	return d.api().Live().Sessions
}

func (d daemon) markSeen(id string) {
	d.t.Helper()
	check(d.t, d.MarkSeen(d.t.Context(), id))
}

// label spells a status with its qualifiers, as in "blocked permission" or "done error".
func label(status, reason, outcome string) string {
	// A row keeps its last turn's outcome, which is news only while it is done or cancelled.
	if status != "done" && (status != "idle" || outcome != "cancelled") {
		outcome = ""
	}
	return strings.Join(strings.Fields(status+" "+reason+" "+outcome), " ")
}

// await waits for a live row that fits.
func (d daemon) await(what string, fits func(wire.Live) bool) (row wire.Live) {
	d.t.Helper()
	eventually(d.t, func() string {
		rows := d.live()
		if i := slices.IndexFunc(rows, fits); i >= 0 {
			row = rows[i]
			return ""
		}
		return fmt.Sprintf("want %s; the live view has %s", what, dump(rows))
	})
	return row
}

// awaitStatus waits until a session's label is want.
func (d daemon) awaitStatus(id, want string) wire.Live {
	d.t.Helper()
	return d.await(id+" "+want, func(l wire.Live) bool {
		return l.ID == id && label(l.Status, l.Reason, l.Outcome) == want
	})
}

func awaitIdle(d daemon, otherThan string) wire.Live {
	d.t.Helper()
	return d.await("a new idle session", func(l wire.Live) bool { return l.Status == "idle" && l.ID != otherThan })
}

func awaitAsk(d daemon, id, summary string) wire.Live {
	d.t.Helper()
	return d.await("an ask about "+summary, func(l wire.Live) bool {
		return l.ID == id && l.Ask != nil && strings.Contains(l.Ask.Summary, summary)
	})
}

// awaitAbsence waits until a session is out of the live view.
func (d daemon) awaitAbsence(id string) {
	d.t.Helper()
	eventually(d.t, func() string {
		for _, l := range d.live() {
			if l.ID == id {
				return "still in the live view: " + dump(l)
			}
		}
		return ""
	})
}

// awaitTotals waits until a session's stored counts are want.
func (d daemon) awaitTotals(id string, want harness.Counts) (s wire.Session) {
	d.t.Helper()
	eventually(d.t, func() string {
		var err error
		s, err = d.Session(d.t.Context(), id)
		if statusOf(err) == http.StatusNotFound {
			return err.Error()
		}
		check(d.t, err)
		return difference("the totals of "+id, want, countsOf(s))
	})
	return s
}

// awaitOnlyHistory waits until all that is left is one finished session in History.
func (d daemon) awaitOnlyHistory(id string) {
	d.t.Helper()
	d.awaitAbsence(id)
	eventually(d.t, func() string {
		page := d.api().Sessions()
		if len(page.Running) != 0 || len(page.Sessions) != 1 || page.Sessions[0].ID != id {
			return "want only the finished session " + id + ", got " + dump(page)
		}
		return ""
	})
}

// prompts returns what the user typed in a session, from the daemon's own copy.
func (d daemon) prompts(id string) (typed []string) {
	d.t.Helper()
	for _, m := range d.api().Messages(id).Messages {
		if m.Kind == "prompt" {
			typed = append(typed, m.Text)
		}
	}
	return typed
}

// entries returns a session's timeline, oldest first.
func (d daemon) entries(id string) []wire.Entry {
	d.t.Helper()
	entries := d.api().Timeline("limit=500&session_id=" + id).Entries
	slices.Reverse(entries)
	return entries
}

// awaitTimeline waits until the labels of a session's entries are want, and checks
// that each entry leaves, for another, the status that the one before it entered.
// Entries into "working" are not compared: a scripted model can answer between two looks.
func (d daemon) awaitTimeline(id string, want ...string) (entries []wire.Entry) {
	d.t.Helper()
	eventually(d.t, func() string {
		entries = d.entries(id)
		var got []string
		for _, e := range entries {
			if e.To != "working" {
				got = append(got, label(e.To, e.Reason, e.Outcome))
			}
		}
		return difference("the timeline of "+id, want, got)
	})
	from, last := "", ""
	for _, e := range entries {
		entered := label(e.To, e.Reason, e.Outcome)
		if entered == last {
			d.t.Errorf("entry %d repeats %q in %s", e.ID, last, dump(entries))
		}
		last = entered
		if e.From != from || (e.PrevMS != nil && *e.PrevMS < 0) {
			d.t.Errorf("entry %d does not follow from %q in %s", e.ID, from, dump(entries))
		}
		from = e.To
		if from == "gone" {
			from = ""
		}
	}
	return entries
}

func countsOf(s wire.Session) harness.Counts {
	return harness.Counts{Prompts: s.Prompts, Calls: s.Calls, Errors: s.Errors, Tokens: s.Tokens}
}

// statusOf returns the HTTP status that err reports, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Status
	}
	return 0
}
