//go:build unix

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/control/host"
)

func TestAnAdapterIsCheckedWithoutBeingStarted(t *testing.T) {
	script := func(text string, mode os.FileMode) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), mode) }
	}
	for _, tc := range []struct {
		put   func(path string) error
		state State
		words string
	}{
		{func(string) error { return nil }, Absent, "install it: get adapter"},
		{func(path string) error { return os.Symlink("nowhere", path) }, Broken, "install it again: get adapter"},
		{script("#!/bin/sh\n", 0o600), Broken, "cannot be run"},
		{script("#!/usr/bin/env node\n", 0o700), Broken, "needs node"},
		{script("#!/bin/sh\n", 0o700), Unchecked, "its first session will show"},
	} {
		bin := t.TempDir()
		agenttest.Must(t, tc.put(filepath.Join(bin, "adapter")))
		options := host.Options{
			Presets: agent.Set{{Name: "mine", ACP: agent.ACP{Command: []string{"adapter"}, Install: "get adapter"}}}, Environ: []string{"PATH=" + bin},
		}
		if check := checkHosting(options.Agents()[0]); check.State != tc.state || !strings.Contains(check.Detail+check.Fix, tc.words) {
			t.Errorf("want %s with %q, got %+v", tc.state, tc.words, check)
		}
	}
}
