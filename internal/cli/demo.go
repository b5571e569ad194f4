package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/agent/claude"
	"whowaits/internal/daemon"
	"whowaits/internal/demo"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

func (a *app) serveDemo(ctx context.Context) error {
	home, err := os.MkdirTemp("", "whowaits-demo-")
	if err != nil {
		return fmt.Errorf("make a folder for the demo: %w", err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	actors, err := demo.Start(home, func(ctx context.Context, name string, payload []byte) []byte {
		var out bytes.Buffer
		demoRecorder(home, name).Serve(ctx, bytes.NewReader(payload), &out)
		return out.Bytes()
	}, func() bool { return hook.AwayMode{Data: demoData(home)}.Get().Until != 0 })
	if err != nil {
		return fmt.Errorf("start the demo: %w", err)
	}
	defer func() { _ = actors.Close() }()
	demoRecorder(home, claude.Name).RecordLine(ctx, bytes.NewReader(actors.StatusLine))
	a.settings.Data, a.settings.DB, a.settings.Machine = demoData(home), "", "demo"
	// The user's folders and channels are no part of it.
	a.settings.Hosting.Workspaces, a.settings.Notify.NtfyURL, a.settings.Notify.WebhookURL = nil, "", ""
	return a.serve(ctx, daemon.Options{Settings: a.settings, Env: demoEnv(home), Demo: true})
}

func demoData(home string) string { return filepath.Join(home, "data") }

func demoEnv(home string) agent.Env {
	return agent.Env{Home: home, Getenv: func(string) string { return "" }}
}

// demoRecorder lets the simulated agents be answered as real ones are.
func demoRecorder(home, name string) *hook.Recorder {
	self, _ := proc.Identify(os.Getpid())
	inTerminal := map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli"}
	simulated := all.Agents(demoEnv(home)).Find(func(a agent.Agent) bool { return a.Name == name })
	hooks := *simulated.Hooks
	simulated.Hooks = new(hooks)
	simulated.Hooks.Translate = func(payload gjson.Result, caller *agent.Caller) agent.Event {
		e := hooks.Translate(payload, caller)
		e.Sole = false // all the sessions share this process
		return e
	}
	return &hook.Recorder{
		Agent: simulated, Data: demoData(home), Process: self,
		Caller:        agent.Caller{Getenv: func(name string) string { return inTerminal[name] }},
		MayAwaitReply: true, Watched: func() bool { return true }, // the daemon is this process
	}
}
