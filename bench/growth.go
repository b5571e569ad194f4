//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/workspace"
)

const (
	copiedTurns = 100 // that each fork has of its parent
	busySeconds = 4
)

// growth measures how the daemon's CPU grows with forks and with busy sessions, beside the first release's.
func (b *bench) growth(ctx context.Context) error {
	release, err := harness.BuildRelease(ctx, b.root, filepath.Dir(b.data))
	if err != nil {
		return err
	}
	b.report.columns = []string{"Now", "First release"}
	for _, load := range []struct {
		name      string
		few, many int
		limit     float64
		cpu       func(*bench, context.Context, int) (time.Duration, error)
	}{
		{"forks of one session", 50, 200, 5, (*bench).forks},
		{"busy live sessions", 20, 200, 12, (*bench).busy},
	} {
		var cpu [2][2]float64 // by size, and then by binary
		for i, n := range []int{load.few, load.many} {
			for j, bin := range []string{b.bin, release} {
				one, suffix := *b, fmt.Sprint("-", load.few, "-", i, j)
				one.bin, one.home, one.data = bin, b.home+suffix, b.data+suffix
				used, err := load.cpu(&one, ctx, n)
				if err != nil {
					return fmt.Errorf("%d %s, with %s: %w", n, load.name, bin, err)
				}
				cpu[i][j] = used.Seconds()
			}
			b.report.rows = append(b.report.rows, []string{fmt.Sprintf("CPU for %d %s", n, load.name), millis(cpu[i][0]), millis(cpu[i][1]), ""})
		}
		ours, theirs := cpu[1][0]/cpu[0][0], cpu[1][1]/cpu[0][1]
		b.report.rows = append(b.report.rows, []string{"The second over the first", times(ours), times(theirs), verdict(ours <= load.limit, times(load.limit))})
	}
	return nil
}

// forks returns the CPU of a cold index of one session and n forks, each with one turn of its own.
func (b *bench) forks(ctx context.Context, n int) (time.Duration, error) {
	parent := &agenttest.Claude{ID: numbered(0), Clock: agenttest.LongAgo()}
	var turns strings.Builder
	for i := range copiedTurns {
		turns.WriteString(linesOf(parent, smallTurn(i, copiedTurns), fmt.Sprint("c", i)))
	}
	copied := turns.String()
	err := appendTo(filepath.Join(b.home, parent.File()), copied)
	for i := 1; i <= n; i++ {
		fork := &agenttest.Claude{ID: numbered(i), Clock: agenttest.Clock{At: parent.At.Add(time.Duration(i) * time.Minute)}}
		err = errors.Join(err, appendTo(filepath.Join(b.home, fork.File()), copied+linesOf(fork, smallTurn(i, n), "own")))
	}
	if err != nil {
		return 0, err
	}
	d, err := b.serveIndexed(ctx)
	if err != nil {
		return 0, err
	}
	defer d.Stop(syscall.SIGTERM)
	used, err := usageOf(ctx, d)
	return used.cpu, errors.Join(err, awaitPrompts(ctx, d, copiedTurns+n))
}

// busy returns the CPU spent while each of n live sessions adds a turn and changes its status, once a second.
func (b *bench) busy(ctx context.Context, n int) (time.Duration, error) {
	writers, ids := make([]*agenttest.Claude, n), make([]string, n)
	for i := range n {
		ids[i] = numbered(i)
		writers[i] = &agenttest.Claude{ID: ids[i], Clock: agenttest.LongAgo()}
	}
	addTurn := func(i, turn int) error {
		lines := linesOf(writers[i], smallTurn(i, n), fmt.Sprint("c", turn))
		return appendTo(filepath.Join(b.home, writers[i].File()), movedTo(workspace.Canonical(b.home), lines))
	}
	for i := range n {
		if err := addTurn(i, -1); err != nil {
			return 0, err
		}
	}
	agents, err := resume(ctx, b.home, ids)
	if err != nil {
		return 0, err
	}
	defer agents.end()
	d, err := b.serveIndexed(ctx)
	if err != nil {
		return 0, err
	}
	defer d.Stop(syscall.SIGTERM)
	before, err := usageOf(ctx, d)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	for step := range n * busySeconds {
		time.Sleep(time.Until(began.Add(time.Duration(step) * time.Second / time.Duration(n))))
		i, turn := step%n, step/n
		if err := errors.Join(addTurn(i, turn), agents[i].say([]string{"blocked", "working"}[turn%2])); err != nil {
			return 0, err
		}
	}
	if err := awaitPrompts(ctx, d, n*(1+busySeconds)); err != nil {
		return 0, err
	}
	after, err := usageOf(ctx, d)
	return after.cpu - before.cpu, err
}

func linesOf(a *agenttest.Claude, t turn, call string) string {
	return a.User(t.prompt) + a.Bash(a.ID+call, t.command) + a.Result(a.ID+call, t.output, false) + a.Reply(t.reply)
}

func (b *bench) serveIndexed(ctx context.Context) (*harness.Daemon, error) {
	d, err := harness.Serve(ctx, b.bin, harness.Env(b.home), "--data", b.data, "--workspace", b.home)
	if err != nil {
		return nil, err
	}
	if err := d.AwaitIndex(ctx); err != nil {
		d.Stop(syscall.SIGTERM)
		return nil, err
	}
	return d, nil
}

// awaitPrompts makes sure that the work being measured was done, and that each prompt counts once.
func awaitPrompts(ctx context.Context, d *harness.Daemon, want int) error {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		page, err := d.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		_, sum := harness.Sum(page.Clients)
		if sum.Prompts == want {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%d prompts are counted, want %d", sum.Prompts, want)
		}
	}
}
