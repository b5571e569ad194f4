//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

// refuses checks that a command fails with one line, which holds all the words.
func (w *world) refuses(args []string, words ...string) {
	w.t.Helper()
	r := w.run(binary, args...)
	line := strings.TrimSpace(r.stderr)
	if r.code == 0 || strings.Contains(line, "\n") {
		w.t.Errorf("whowaits %q: want a failure in one line, got exit code %d and:\n%s", args, r.code, r.stderr)
	}
	mentions(w.t, line, words...)
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func names(t *testing.T, dir string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, e := range entries {
		all = append(all, e.Name())
	}
	return all
}

func TestServeOnATakenPort(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	addr := taken.Addr().String()
	w.refuses([]string{"serve", "--no-open", "--data", w.data, "--addr", addr}, addr, "--addr")
}

func TestBadCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refuses([]string{"serve", "--no-such-flag"}, "--no-such-flag", "--help")
	w.refuses([]string{"serve", "--no-open", "--addr", "127.0.0.1:eighty"}, "eighty", "--addr")
	w.refuses([]string{"dance"}, "dance", "--help")
}

func TestBadSettingsFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	serve := []string{"serve", "--no-open", "--addr", "127.0.0.1:0"}
	w.write(".config/whowaits/config.toml", "machine = \"desk\"\ntimeline = \n")
	w.refuses(serve, "config.toml", "line 2")
	w.write(".config/whowaits/config.toml", `timeline_days = "many"`)
	w.refuses(serve, "config.toml", "timeline_days", "number")
}

func TestTimelineTurnedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(".config/whowaits/config.toml", "timeline = false")
	d := w.serve()
	w.wait("asker", "Fix VAT rounding", 0)
	d.awaitStatus("asker", "blocked permission")
	equal(t, "the status of /timeline", http.StatusServiceUnavailable, statusOf(d.Get(t.Context(), "/timeline", nil)))

	// A flag is stronger than the file.
	d.stop(syscall.SIGTERM)
	d = w.start("--data", w.data, "--timeline")
	equal(t, "entries kept while it was off", 0, len(d.entries("asker")))
}

func TestOneDaemonPerDataFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.serve()
	w.refuses([]string{"serve", "--no-open", "--data", w.data, "--addr", "127.0.0.1:0"}, w.data, "--data")
	check(t, first.Get(t.Context(), "/api/live", nil))

	// A crash must not leave the folder locked.
	first.Stop(syscall.SIGKILL)
	w.serve()
}

func TestDataFolderIsPrivate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	check(t, os.Mkdir(w.data, 0o755))
	w.serve()
	for _, dir := range []string{filepath.Join(w.home, ".local", "share", "whowaits"), w.data} {
		info, err := os.Stat(dir)
		check(t, err)
		equal(t, "the mode of "+dir, "drwx------", info.Mode().String())
	}
}

func TestSignalsEndTheDaemonCleanly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		d := w.serve()
		// An open dashboard must not hold the shutdown up.
		events, err := d.Events(t.Context())
		check(t, err)
		_, err = events.Next()
		check(t, err)
		d.stop(sig)
		check(t, events.Close())
	}
}

func TestSignInLink(t *testing.T) {
	t.Parallel()
	d := newWorld(t).serve()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	link, err := d.AwaitOutput(ctx, regexp.MustCompile(regexp.QuoteMeta(d.URL)+`/#pair=\w+\s`))
	check(t, err)
	_, code, _ := strings.Cut(strings.TrimSpace(link), "=")
	request := fmt.Sprintf(`{"code":%q}`, code)

	browser := d.As("")
	check(t, browser.Get(ctx, "/", nil))
	equal(t, "status with no bearer", http.StatusUnauthorized, statusOf(browser.Get(ctx, "/api/live", nil)))
	var device struct{ Bearer string }
	check(t, browser.Post(ctx, "/pair", request, &device))
	if statusOf(browser.Post(ctx, "/pair", request, nil)) == 0 {
		t.Error("the link worked twice")
	}
	browser.Token = device.Bearer
	check(t, browser.Get(ctx, "/api/live", nil))
}

func TestDemo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.start("--demo").indexed()
	if !d.api().Live().Demo {
		t.Error("the live view does not say that it is a demo")
	}

	first := d.await("the long wait", func(l wire.Live) bool { return l.Reason == "permission" && l.Title == "Fix VAT rounding" })
	awaitAsk(d, first.ID, "npm run migrate")
	view := d.api().Live()
	if view.Sessions[0].ID != first.ID || view.Now-first.Since < 52*60 {
		t.Errorf("a wait of 52 minutes should lead %s", dump(view))
	}
	for _, want := range []string{"blocked question", "working", "done completed", "done error", "idle"} {
		d.await(want, func(l wire.Live) bool { return label(l.Status, l.Reason, l.Outcome) == want })
	}

	page := d.api().Sessions("limit=500")
	for _, s := range slices.Concat(page.Running, page.Sessions) {
		if s.Directory == nil || !strings.HasPrefix(*s.Directory, "/demo/") || s.Title == "" || s.Calls == 0 || s.Tokens.Output == 0 {
			t.Errorf("not a whole simulated session: %s", dump(s))
		}
	}
	forked := slices.ContainsFunc(page.Sessions, func(s wire.Session) bool { return s.ForkedFrom != nil })
	if page.Total < 40 || len(page.Clients) != 2 || !forked {
		t.Errorf("want 40 past sessions of two clients, with a fork; got %d of %d, fork %v", page.Total, len(page.Clients), forked)
	}

	d.await("an ask to answer", func(l wire.Live) bool { return l.ID == first.ID && l.Ask != nil && l.Ask.Answerable })
	w.mustRun(binary, "answer", first.ID, "allow", "--data", filepath.Join(w.tmp, names(t, w.tmp)[0], "data"))
	d.await("the turn to go on", func(l wire.Live) bool { return l.ID == first.ID && l.Outcome == "completed" })

	if len(names(t, w.tmp)) == 0 {
		t.Error("the demo made no throwaway folder")
	}
	d.stop(syscall.SIGINT)
	equal(t, "left in the temporary folder", []string(nil), names(t, w.tmp))
	equal(t, "left in the home folder", []string(nil), names(t, w.home))
}
