//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
)

// browser times an agent's changes until Chromium shows them, and weighs the first load.
func (b *bench) browser(ctx context.Context, d *harness.Daemon) error {
	c := &agenttest.Claude{ID: "watched"}
	transcript := filepath.Join(b.home, c.File())
	if err := appendTo(transcript, c.User("Count")); err != nil {
		return err
	}
	agents, err := resume(ctx, b.home, []string{c.ID})
	if err != nil {
		return err
	}
	defer agents.end()
	pairing, err := d.NewPairing(ctx, auth.Admin)
	if err != nil {
		return err
	}
	w, err := b.startWatcher(ctx, auth.Link(d.URL, pairing.Code), c.ID)
	if err != nil {
		return err
	}
	defer w.close()
	size, err := w.await("loaded ")
	if err != nil {
		return err
	}
	bytes, err := strconv.ParseFloat(size, 64)
	if err != nil {
		return err
	}
	b.report.limited("Dashboard's first load, as served", bytes, 120e3, kilobytes)

	marks := 0
	for _, pace := range []struct {
		name string
		gap  time.Duration
	}{{"", 200 * time.Millisecond}, {", back to back", 0}} {
		took, err := timeChanges(pace.gap, func(i int) error {
			return w.after(agents[0].say(flip(i)), "shows "+flip(i))
		})
		if err != nil {
			return err
		}
		b.report.tail("Status to browser"+pace.name, took, 95, changeLimit)
		took, err = timeChanges(pace.gap, func(int) error {
			marks++
			mark := fmt.Sprint("mark-", marks, ".")
			return w.after(appendTo(transcript, c.Response(mark, nil, 5, agenttest.Object{"type": "text", "text": mark})), "shows "+mark)
		})
		if err != nil {
			return err
		}
		b.report.tail("Message to browser"+pace.name, took, 95, changeLimit)
	}
	return nil
}

func appendTo(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// script prepares one of the scripts that drive Chromium.
func (b *bench) script(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "node", append([]string{filepath.Join(b.root, "bench", name)}, args...)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + filepath.Dir(b.home), "PATH=" + os.Getenv("PATH")}, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // Playwright then closes Chromium
	return cmd
}

// watcher is a running watch.mjs.
type watcher struct {
	lines *bufio.Scanner
	close func()
}

func (b *bench) startWatcher(ctx context.Context, link, sessionID string) (*watcher, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	cmd := b.script(ctx, "watch.mjs", link, sessionID)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return &watcher{bufio.NewScanner(out), func() { cancel(); _ = cmd.Wait() }}, nil
}

// await returns the rest of the next line that has prefix.
func (w *watcher) await(prefix string) (string, error) {
	for w.lines.Scan() {
		if rest, found := strings.CutPrefix(w.lines.Text(), prefix); found {
			return rest, nil
		}
	}
	return "", fmt.Errorf("the browser never said %q", prefix)
}

// after awaits a line, unless the change that should cause it has failed.
func (w *watcher) after(failure error, line string) error {
	if failure == nil {
		_, failure = w.await(line)
	}
	return failure
}
