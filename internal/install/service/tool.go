package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// tool is the path of a manager's command.
type tool string

// patience is how long a manager may take, which includes stopping a daemon.
const patience = 2 * time.Minute

func (t tool) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, err := exec.CommandContext(ctx, string(t), args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", filepath.Base(string(t)), strings.Join(args, " "), err)
	}
	return string(out), nil
}

// runAll stops at the first command that fails.
func (t tool) runAll(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if _, err := t.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// field returns the value in the first line of the form "name = value", or "".
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
