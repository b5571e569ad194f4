//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"whowaits/internal/sys/proc"
	"whowaits/internal/workspace"
)

// A fakeAgent is a process that does nothing, with the status file of a Claude Code that works.
type fakeAgent struct {
	session, home string
	cmd           *exec.Cmd
	identity      proc.Identity
}

type fakeAgents []*fakeAgent

// resume starts a stand-in for each session. Their working folder is home.
func resume(ctx context.Context, home string, sessions []string) (all fakeAgents, err error) {
	defer func() {
		if err != nil {
			all.end()
		}
	}()
	if err := os.MkdirAll(filepath.Join(home, ".claude", "sessions"), 0o700); err != nil {
		return nil, err
	}
	for _, id := range sessions {
		a := &fakeAgent{session: id, home: workspace.Canonical(home), cmd: exec.CommandContext(ctx, "sleep", "3600")}
		a.cmd.Env = []string{} // the daemon reads it, to find the terminal
		if err := a.cmd.Start(); err != nil {
			return all, err
		}
		a.identity, _ = proc.Identify(a.cmd.Process.Pid)
		all = append(all, a)
		if err := a.say("working"); err != nil {
			return all, err
		}
	}
	return all, nil
}

// say rewrites the status file, to show as working or as blocked.
func (a *fakeAgent) say(status string) error {
	fields := `"status":"busy"`
	if status == "blocked" {
		fields = `"status":"waiting","waitingFor":"permission prompt"`
	}
	return os.WriteFile(a.file(), fmt.Appendf(nil,
		`{"pid":%d,"procStart":%q,"sessionId":%q,"cwd":%q,"kind":"interactive","startedAt":%d,"statusUpdatedAt":%d,%s}`,
		a.identity.PID, a.identity.Start, a.session, a.home, a.identity.AliveAt.UnixMilli(), time.Now().UnixMilli(), fields), 0o600)
}

func (a *fakeAgent) file() string {
	return filepath.Join(a.home, ".claude", "sessions", fmt.Sprint(a.identity.PID, ".json"))
}

// end has them all exit. Nothing depends on how that goes.
func (all fakeAgents) end() {
	for _, a := range all {
		_ = os.Remove(a.file())
		_ = a.cmd.Process.Kill()
		_ = a.cmd.Wait()
	}
}
