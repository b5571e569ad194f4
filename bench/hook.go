//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

const (
	hookEvent = "PostToolUse" // the commonest
	hookRuns  = 300
)

// hook times the command that setup gives Claude Code, run as Claude Code runs it,
// in turn with a command that does nothing and with the first release's hook.
func (b *bench) hook(ctx context.Context, d *harness.Daemon) error {
	release := *b
	release.home, release.data = b.home+"-hooked", b.data+"-hooked"
	var err error
	if release.bin, err = harness.BuildRelease(ctx, b.root, filepath.Dir(b.data)); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(release.home, ".claude"), 0o700), os.MkdirAll(release.data, 0o700)); err != nil {
		return err
	}
	ours, err := b.installHook(ctx)
	if err != nil {
		return err
	}
	theirs, err := release.installHook(ctx)
	if err != nil {
		return fmt.Errorf("the release: %w", err)
	}
	payload, err := b.capturedPayload()
	if err != nil {
		return err
	}
	var took [3]samples
	for round := range warmUps + hookRuns {
		for i, command := range []string{"true", ours, theirs} {
			one, err := b.runHook(ctx, command, payload.Raw)
			if err != nil {
				return err
			}
			if round >= warmUps {
				took[i] = append(took[i], one)
			}
		}
	}
	// A hook keeps its failures to itself, and one that failed would be quick.
	if err := awaitHookedSession(ctx, d, payload.Get("session_id").Str); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(release.data, "hooks", "claude", fmt.Sprint(os.Getpid(), ".json"))); err != nil {
		return fmt.Errorf("the release's hook recorded nothing: %w", err)
	}

	baseline := took[0].percentile(50)
	for i := range hookRuns {
		took[1][i] -= baseline
		took[2][i] -= baseline
	}
	b.report.add("`sh -c true`", millis(baseline.Seconds()))
	b.report.spread("Time that a hook adds to that", took[1], 8*time.Millisecond)
	b.report.add("Time that the first release's hook adds", took[2].upTo(95))
	return nil
}

// installHook sets Claude Code up in the daemon's home, and returns its hook's command.
func (b *bench) installHook(ctx context.Context) (string, error) {
	setup := exec.CommandContext(ctx, b.bin, "setup", "claude", "--yes", "--data", b.data)
	setup.Env = harness.Env(b.home)
	if out, err := setup.CombinedOutput(); err != nil {
		return "", fmt.Errorf("run setup: %w\n%s", err, out)
	}
	settings, err := os.ReadFile(filepath.Join(b.home, ".claude", "settings.json"))
	return gjson.GetBytes(settings, "hooks."+hookEvent+".0.hooks.0.command").Str, err
}

func (b *bench) capturedPayload() (gjson.Result, error) {
	path := filepath.Join(b.root, "testdata", "captures", "claude", "hooks", "tool-approved.jsonl")
	capture, err := os.ReadFile(path)
	if err != nil {
		return gjson.Result{}, err
	}
	for line := range bytes.Lines(capture) {
		if payload := gjson.GetBytes(line, "payload"); payload.Get("hook_event_name").Str == hookEvent {
			return payload, nil
		}
	}
	return gjson.Result{}, fmt.Errorf("%s has no %s", path, hookEvent)
}

func (b *bench) runHook(ctx context.Context, command, payload string) (time.Duration, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env = append(harness.Env(b.home), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	cmd.Stdin = strings.NewReader(payload)
	began := time.Now()
	// An agent waits for the pipes to close, and not only for the exit.
	out, err := cmd.CombinedOutput()
	took := time.Since(began)
	if err != nil {
		return 0, fmt.Errorf("run %q: %w", command, err)
	}
	if len(out) > 0 {
		return 0, fmt.Errorf("%q printed %q", command, out)
	}
	return took, nil
}

func awaitHookedSession(ctx context.Context, d *harness.Daemon, id string) error {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		view, err := d.Live(ctx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(view.Sessions, func(l wire.Live) bool { return l.ID == id && l.Source == "hook" }) {
			return nil
		}
	}
	return errors.New("the daemon did not hear the hooks")
}
