package herdr

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

func TestEverySessionIsReadBeforeTheFeedIsReady(t *testing.T) {
	r := newRig(t)
	r.herdr("default", "idle").Open("w1:t1", "w1:p2") // a shell
	acme := r.herdr("acme", "blocked")
	acme.Link("w1:p1", "claude", "id", "own-id")
	acme.Retitle("w1:p1", "Fix\x1b\nparser")
	r.herdr("stale", "idle").Crash()
	r.run()

	r.expectOf("Herdr sockets", "rebuild")
	equal(t, "reports by then", []int{len(r.waiting("Herdr sockets: default")), len(r.waiting("Herdr sockets: acme"))}, []int{1, 1})
	r.expect("rebuild w1:p1=idle")
	got := r.expectOf("Herdr sockets: acme", "rebuild acme/w1:p1=blocked")
	equal(t, "observations", got, []session.Observation{{
		SessionID: "own-id", Source: session.SourceHerdr, Holder: got[0].Holder, Status: session.Blocked, Reason: session.Dialog,
		Client: "claude", Directory: "/src/app", Title: "Fix parser", Workspace: "acme/w1",
		Terminal: session.Terminal{Kind: session.Herdr, Target: "acme/w1:p1"}, Route: feedName,
	}})
}

func TestASessionThatAppearsLaterIsFound(t *testing.T) {
	r := newRig(t)
	r.run()
	r.expectOf("Herdr sockets", "rebuild")
	// It is set up elsewhere, so that no read finds it half made.
	elsewhere := herdrtest.Home(t)
	h := herdrtest.Start(t, elsewhere, "late", herdrtest.Options{})
	h.Open("w1:t1", "w1:p1")
	h.Launch("w1:p1", "pi", "working")
	must(t, os.Symlink(filepath.Join(elsewhere, ".config"), filepath.Join(r.home, ".config")))
	r.expectOf("Herdr sockets: late", "rebuild late/w1:p1=working")
}

func TestAHungServerDelaysNoOther(t *testing.T) {
	r := newRig(t)
	r.feed.pace.start = time.Millisecond
	resume := r.herdr("a-hung-one", "idle").Hang()
	h, _ := r.watching("idle")
	r.expectOf("Herdr sockets", "rebuild")
	h.Set("w1:p1", "working")
	r.expect("update w1:p1=working")
	resume()
	r.expectOf("Herdr sockets: a-hung-one", "rebuild a-hung-one/w1:p1=idle")
}

func TestSocketsAreFoundOnceEach(t *testing.T) {
	r := newRig(t)
	usual, acme := r.herdr("default", "idle").Socket, r.herdr("acme", "idle").Socket
	r.herdr("not a name", "idle")
	must(t, os.MkdirAll(filepath.Join(r.home, ".config/herdr/sessions/empty"), 0o700))
	outside := herdrtest.Start(t, herdrtest.Home(t), "default", herdrtest.Options{}).Socket
	for variable, want := range map[string]map[string]string{
		"":      {"default": usual, "acme": acme},
		acme:    {"default": usual, "acme": acme},
		outside: {"default": outside, "default~2": usual, "acme": acme},
	} {
		env := agent.Env{Home: "/nowhere", Getenv: func(name string) string {
			return map[string]string{"XDG_CONFIG_HOME": filepath.Join(r.home, ".config"), "HERDR_SOCKET_PATH": variable}[name]
		}}
		found, err := New(env, "machine", nil).Feeds[0].(*feed).socketPaths.sockets()
		must(t, err)
		equal(t, "sockets with HERDR_SOCKET_PATH="+variable, found, want)
	}
}

func TestAStandInIsStableAndItsOwn(t *testing.T) {
	r := newRig(t)
	r.herdr("acme", "idle")
	h, first := r.watching("idle")
	id := first.SessionID
	equal(t, "placeholder, and its id in a path", []any{first.Placeholder, url.PathEscape(id)}, []any{true, id})
	equal(t, "shared with another session", r.expectOf("Herdr sockets: acme", "rebuild acme/w1:p1=idle")[0].SessionID == id, false)

	h.Restart()
	equal(t, "after Herdr's restart", r.expect("rebuild w1:p1=idle")[0].SessionID, id)
	for machine, same := range map[string]bool{"machine": true, "another": false} {
		r.renew(machine)
		r.run()
		equal(t, "the same after a start on "+machine, r.expect("rebuild w1:p1=idle")[0].SessionID == id, same)
	}
}

func TestStoppingClosesTheStreamsAndReportsNothing(t *testing.T) {
	r := newRig(t)
	h, _ := r.watching("working")
	equal(t, "streams", h.Streams(), 2)
	r.stop()
	eventually(t, "the streams are closed", func() bool { return h.Streams() == 0 })
	equal(t, "reports", len(r.waiting("Herdr sockets: default")), 0)
}
