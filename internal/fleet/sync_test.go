//go:build unix

package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// member is a hub on a shared view, with a quick heartbeat.
type member struct {
	*Sync
	t    *testing.T
	stop func()
	told mailbox // what it has learned
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newMember(t *testing.T, url, id string, ahead time.Duration) *member {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	machine := session.Machine{ID: id, Name: id}
	history, err := store.Open(ctx, url, machine)
	succeed(t, err)
	config, err := store.PostgresConfig(url)
	succeed(t, err)
	link, err := NewLink(ctx, config, machine)
	succeed(t, err)
	hub := live.New(ctx, live.Options{Store: history, Machine: machine, Recording: true, Retention: time.Hour})
	m := &member{t: t}
	m.Sync = NewSync(link, hub, history, m.told.put)
	m.heartbeat, m.clock = 50*time.Millisecond, func() time.Time { return time.Now().Add(ahead) }
	history.OnCommit(m.Committed)
	var tasks sync.WaitGroup
	for _, run := range []func(context.Context){hub.Run, link.Run, m.Run} {
		tasks.Go(func() { run(ctx) })
	}
	m.stop = func() { cancel(); tasks.Wait() }
	t.Cleanup(func() { m.stop(); link.Pool.Close(); _ = history.Close() })
	return m
}

// waits has some sessions wait for permission, and no others run.
func (m *member) waits(since session.Time, ids ...string) {
	var all []session.Observation
	for _, id := range ids {
		all = append(all, session.Observation{
			SessionID: id, Holder: id, Source: session.SourceAgent, Client: "claude", Status: session.Blocked, Reason: session.Permission, At: since,
			Asks: []session.Ask{{ID: "ask", Kind: session.Permission, Detail: strings.Repeat("long \x00", 5000)}},
		})
	}
	m.hub.Update("agent", all)
}

// freeze cuts m off with no goodbye, as a kill or a closed lid would.
func (m *member) freeze() {
	m.await("it has arrived", m.arrived.Load)
	m.down.Store(new(errors.New("frozen")))
}

func (m *member) thaw() { m.down.Store(nil) }

func (m *member) exec(statement string, args ...any) {
	m.t.Helper()
	_, err := m.link.Pool.Exec(m.t.Context(), statement, args...)
	succeed(m.t, err)
}

// picture gives the machines, with "?" for the unreachable and "!" for twins, and then the rows.
func (m *member) picture() string {
	var words []string
	view := m.hub.View()
	for _, machine := range view.Fleet.Machines {
		switch {
		case !machine.Reachable:
			machine.Name += "?"
		case machine.Twin:
			machine.Name += "!"
		}
		words = append(words, machine.Name)
	}
	for _, row := range view.Rows {
		words = append(words, fmt.Sprintf("%s@%s=%s", row.ID, row.Machine.ID, row.Status))
	}
	return strings.Join(words, " ")
}

func (m *member) await(what string, holds func() bool) {
	m.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.t.Fatalf("waited in vain until %s; the view is %q", what, m.picture())
		}
	}
}

func (m *member) shows(want string) {
	m.t.Helper()
	m.await("the view is "+want, func() bool { return m.picture() == want })
}

// showsAfter is shows, once a frozen machine has been silent for some time.
func (m *member) showsAfter(frozen *member, silence time.Duration, want string) {
	m.t.Helper()
	m.await("the view is "+want, func() bool {
		m.exec(`UPDATE board_runs SET beat_at = `+databaseNow+` - $2 WHERE run = $1`, frozen.run, silence.Milliseconds())
		return m.picture() == want
	})
}

func TestSync(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	t.Run("outage", func(t *testing.T) { testOutage(t, postgres, url) }) // before the others, which run together
	for name, test := range map[string]func(t *testing.T, url string){
		"silence": testSilence, "restart": testRestart, "clocks": testClocks, "twins": testTwins, "lost news": testLostNews,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, err := postgres.NewDatabase(t.Context())
			succeed(t, err)
			test(t, url)
		})
	}
}

func testSilence(t *testing.T, url string) {
	a, b := newMember(t, url, "a", 0), newMember(t, url, "b", 0)
	since := session.Now().Add(-time.Minute)
	b.waits(since, "s")
	a.shows("a b s@b=blocked")
	if got, want := a.hub.Row("s").Ask.Detail, b.hub.Row("s").Ask.Detail; got != want {
		t.Errorf("%d bytes of the ask arrived, of %d", len(got), len(want))
	}

	b.freeze()
	a.showsAfter(b, unreachableAfter, "a b? s@b=unknown")
	if row := a.hub.Row("s"); row.Ask != nil || row.Asks != nil || row.Since != 0 || row.Reason != "" || !row.Connected {
		t.Errorf("the row of a silent machine is %+v", row)
	}
	a.showsAfter(b, forgottenAfter+time.Second, "a")

	b.thaw()
	a.shows("a b s@b=blocked")
	if got := a.hub.Row("s").Since; got != since {
		t.Errorf("the wait began at %v, want %v", got, since)
	}
	succeed(t, errors.Join(a.hub.Flush(t.Context()), b.hub.Flush(t.Context())))
	entries, err := a.store.Timeline(t.Context(), session.TimelineFilter{Limit: 10})
	if err != nil || len(entries) != 1 || entries[0].To != session.Blocked {
		t.Errorf("the timeline is %+v, %v; want only the wait", entries, err)
	}
	b.waits(since)
	a.shows("a b s@b=done") // it ended in mid-turn
}

func testRestart(t *testing.T, url string) {
	a, killed := newMember(t, url, "a", 0), newMember(t, url, "b", 0)
	killed.waits(session.Now(), "old")
	a.shows("a b old@b=blocked")
	killed.freeze()
	killed.stop()

	b := newMember(t, url, "b", 0)
	b.waits(session.Now(), "new")
	b.await("it sees the other", func() bool {
		picture := b.picture()
		if strings.ContainsAny(picture, "!") || strings.Contains(picture, "old") {
			t.Fatalf("it took its own last run for another daemon: %s", picture)
		}
		return picture == "a b new@b=blocked"
	})
	a.shows("a b new@b=blocked")
	b.stop()
	a.shows("a b? new@b=unknown")
}

func testClocks(t *testing.T, url string) {
	slow, fast := newMember(t, url, "a", -time.Hour), newMember(t, url, "b", 2*time.Hour)
	since := session.Now()
	fast.waits(since, "s")
	slow.shows("a b s@b=blocked")
	slow.await("the wait is timed by our clock", func() bool {
		return (slow.hub.Row("s").Since.Sub(since) + 3*time.Hour).Abs() < 2*time.Second
	})
	for i, machine := range slow.hub.View().Fleet.Machines {
		if want := []time.Duration{-time.Hour, 2 * time.Hour}[i]; machine.Skew.Round(time.Minute) != want {
			t.Errorf("%s is %v ahead, want %v", machine.Name, machine.Skew, want)
		}
	}
}

func testTwins(t *testing.T, url string) {
	a, b := newMember(t, url, "a", 0), newMember(t, url, "b", 0)
	b.waits(session.Now(), "s")
	a.shows("a b s@b=blocked")
	twin := newMember(t, url, "b", 0)
	for _, m := range []*member{a, b, twin} {
		m.shows("a b! b! s@b=blocked")
	}
	twin.stop()
	a.shows("a b s@b=blocked")
	b.shows("a b s@b=blocked")
}

func testLostNews(t *testing.T, url string) {
	a, b := newMember(t, url, "a", 0), newMember(t, url, "b", 0)
	tell := func(folder string) { b.Committed(store.Commit{Regrouped: []string{folder}}) }
	a.shows("a b")
	a.await("news comes in detail", func() bool { tell("/first"); return a.told.take().Folders["/first"] })

	a.freeze()
	a.await("its last read is over", func() bool { return a.hub.View().Fleet.Outage != "" })
	tell("/second")
	b.waits(session.Now(), "s")
	a.told.take()
	a.thaw()
	a.shows("a b s@b=blocked")
	a.await("it assumes any news", func() bool { return a.told.take().Many })
}

func testOutage(t *testing.T, postgres *pgtest.Server, url string) {
	a, b := newMember(t, url, "a", 0), newMember(t, url, "b", 0)
	since := session.Now()
	a.waits(since, "ours")
	time.Sleep(2 * time.Millisecond) // a date in the future would count as now, and tie with the first
	b.waits(since+1, "ended")
	a.shows("a b ours@a=blocked ended@b=blocked")

	postgres.Kill()
	a.shows("a b? ours@a=blocked ended@b=unknown")
	a.await("it says why", func() bool { return a.hub.View().Fleet.Outage != "" })
	if outage := a.hub.View().Fleet.Outage; strings.Contains(outage, pgtest.Password) {
		t.Errorf("the password shows: %s", outage)
	}
	b.waits(session.Now(), "begun")

	succeed(t, postgres.Start(t.Context()))
	a.shows("a b ours@a=blocked begun@b=blocked ended@b=done")
	a.await("the outage is over", func() bool { return a.hub.View().Fleet.Outage == "" })
}
