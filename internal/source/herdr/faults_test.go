package herdr

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

func TestAReconnectIsARebuildWithNoDates(t *testing.T) {
	for name, fault := range map[string]func(*herdrtest.Server){
		"restart":     (*herdrtest.Server).Restart,
		"events lost": (*herdrtest.Server).LoseEvents,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			h, _ := r.watching("idle")
			h.Set("w1:p1", "working")
			r.expect("update w1:p1=working")
			fault(h)
			again := r.expect("rebuild w1:p1=working")[0]
			equal(t, "dates", []session.Time{again.At, again.Started}, []session.Time{0, 0})
			h.Set("w1:p1", "blocked")
			r.expect("update w1:p1=blocked")
		})
	}
}

func TestAShortOutageReportsNothing(t *testing.T) {
	r := newRig(t)
	h, _ := r.watching("working")
	h.Stop()
	r.awaitHealth(agent.Absent, "stopped")
	h.Set("w1:p1", "blocked")
	h.Restart()
	r.expect("rebuild w1:p1=blocked")
}

func TestALongerOutageFadesByRebuilding(t *testing.T) {
	for name, test := range map[string]struct {
		fault  func(*herdrtest.Server)
		forget time.Duration
		want   string
	}{
		"stale socket":    {(*herdrtest.Server).Crash, never, "rebuild w1:p1=unknown"},
		"shutting down":   {(*herdrtest.Server).BeginShutdown, never, "rebuild w1:p1=unknown"},
		"for a long time": {(*herdrtest.Server).Crash, 0, "rebuild"},
		"socket removed":  {(*herdrtest.Server).Stop, never, "rebuild"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.feed.pace.poll, r.feed.pace.grace, r.feed.pace.forget = 5*time.Millisecond, 0, test.forget
			h, _ := r.watching("blocked")
			test.fault(h)
			r.expect(test.want)
			h.Restart()
			r.expect("rebuild w1:p1=blocked")
		})
	}
}

func TestAServerThatHangsIsAnOutage(t *testing.T) {
	r := newRig(t)
	r.feed.pace.poll, r.feed.pace.grace, r.feed.pace.call = 5*time.Millisecond, 0, 2*time.Second
	h, _ := r.watching("blocked")
	resume := h.Hang()
	r.expect("rebuild w1:p1=unknown")
	health := r.awaitHealth(agent.Broken, "no answer in time")
	equal(t, "fix", health.Fix, "if this lasts, restart Herdr's session default")
	resume()
	r.expect("rebuild w1:p1=blocked")
	r.awaitHealth(agent.Healthy, "1 live")
}

func TestReadsMakeUpForAMuteStreamAndReplaceIt(t *testing.T) {
	r := newRig(t)
	r.feed.pace.poll, r.feed.pace.settle = 5*time.Millisecond, 5*time.Millisecond
	h, _ := r.watching("working")
	h.Mute()
	h.Set("w1:p1", "blocked")
	first := r.expect("update w1:p1=blocked")[0]
	equal(t, "subscriptions", calls(h, "events.subscribe"), 4)

	h.Mute()
	h.Set("w1:p1", "working", "blocked")
	equal(t, "a second wait is dated later", r.expect("update w1:p1=blocked")[0].At > first.At, true)
	h.Mute()
	h.CloseTab("w1:t1")
	r.expect("update")
}

func TestAPaneThatClosesBeforeItsSubscriptionIsNoOutage(t *testing.T) {
	r := newRig(t)
	h := r.herdr("default", "idle")
	s := newStreams(Client{Socket: h.Socket, Timeout: never})
	defer s.close()
	opened, err := s.cover(t.Context(), []Agent{{Pane: "w1:p1"}})
	equal(t, "first", []any{opened, err}, []any{true, nil})
	opened, err = s.cover(t.Context(), []Agent{{Pane: "w1:p1"}, {Pane: "w1:p9"}})
	equal(t, "with a closed pane", []any{opened, err}, []any{false, nil})
	h.Set("w1:p1", "working")
	equal(t, "the first stream's event", (<-s.changes).Status, "working")
}

func TestALaterVersionIsRead(t *testing.T) {
	r := newRig(t)
	h := r.herdrWith("default", "pondering", herdrtest.Options{Protocol: 99, UnknownFields: true})
	r.run()
	r.expect("rebuild w1:p1=unknown")
	h.Set("w1:p1", "working", "gone")
	r.expect("update w1:p1=working", "update w1:p1=unknown")
}

func TestHealth(t *testing.T) {
	r := newRig(t)
	equal(t, "with no Herdr", r.feed.Health(), agent.Health{State: agent.Absent, Detail: "no Herdr session in " + r.home + "/.config/herdr"})
	stale := r.herdr("stale", "idle")
	stale.Crash()
	equal(t, "before a run", r.feed.Health(), agent.Health{State: agent.Absent, Detail: "stale: not read yet"})

	r.watching("idle")
	h := r.awaitHealth(agent.Healthy, "; stale: its socket has no server")
	equal(t, "with a stale socket",
		[]any{strings.HasPrefix(h.Detail, "default: Herdr 0.8.2, protocol 20, 1 live, last spoke "), h.Spoke != 0, h.Fix},
		[]any{true, true, "start Herdr's session stale, or delete " + stale.Socket})

	stale.Stop()
	r.herdrWith("old", "idle", herdrtest.Options{Protocol: minProtocol - 1})
	r.awaitHealth(agent.Broken, "protocol 15, too old to watch")
	eventually(t, "only the old one needs a fix", func() bool { return r.feed.Health().Fix == "upgrade Herdr to 0.7.2 or later" })
}
