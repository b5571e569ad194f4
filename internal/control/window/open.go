package window

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

// openTime bounds tmux, which runs the user's settings if it starts a server.
const openTime = 30 * time.Second

// Open starts a program in a folder. It goes on if the caller leaves, and fails if the program exits at once.
// If there is a prompt that is not Piped, it calls typePrompt, which must not wait, as soon as the window has a row.
func (ws *Windows) Open(ctx context.Context, p Program, dir string, o agent.Opening, prompt string, typePrompt func(Window)) (Window, error) {
	typed, patience := prompt != "" && !p.Piped(prompt), ws.settleTime
	if typed && p.NewID == nil { // its id comes only after the typing
		patience *= 2
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), openTime+patience)
	defer cancel()
	if p.NewID != nil {
		o.ID = p.NewID()
	}
	w := &Window{
		Name: "whowaits-" + strings.ToLower(rand.Text()[:8]), Client: p.Name, Directory: dir, Opened: session.Now(),
		SessionID: o.ID, EndsUnrecorded: p.EndsUnrecorded,
	}
	c := command{Args: append([]string{p.Path}, p.Args(o)...), Dir: dir, Environ: ws.Environ}
	if !typed {
		c.Input = prompt
	}
	if err := ws.spawn(ctx, w, c); err != nil {
		return Window{}, session.Refuse(session.AgentFailed, "tmux_failed", "cannot open a tmux window: %v", err)
	}
	if typed {
		typePrompt(ws.settle(ctx, w, 0))
	}
	settled := ws.settle(ctx, w, patience)
	text, ended, err := tmux.Release(ctx, w.Terminal)
	if !ended && (err == nil || w.Process.Alive()) {
		return settled, nil
	}
	_ = os.Remove(ws.commandFile(w)) // if it got no further than that
	return Window{}, session.Refuse(session.AgentFailed, "agent_failed", "%s exited as it started:\n%s", p.Label, lastLines(text))
}

func (ws *Windows) commandFile(w *Window) string { return filepath.Join(ws.Dir, w.Name+".command") }

// spawn makes w's pane, and lists w.
func (ws *Windows) spawn(ctx context.Context, w *Window, c command) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	path, err := filepath.Abs(ws.commandFile(w))
	if err == nil {
		err = c.write(path)
	}
	var pid int
	if err == nil {
		w.Terminal, pid, err = tmux.Open(ctx, ws.Environ, w.Name, w.Directory, self, BecomeCommand, path)
	}
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	w.Process, _ = proc.Identify(pid) // settle finds it if it has exited
	ws.save(*w)
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = append(ws.all, w)
	return nil
}

// settle returns w as it is once another source tells of its session, its agent exits, or time is up.
func (ws *Windows) settle(ctx context.Context, w *Window, patience time.Duration) Window {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		ws.mu.Lock()
		ws.refreshLocked()
		now, open := *w, slices.Contains(ws.all, w)
		ws.mu.Unlock()
		if !open || now.heard != 0 || !sys.Sleep(ctx, lookEvery) {
			return now
		}
	}
}

// lastLines returns the end of what a pane shows, less its empty lines.
func lastLines(screen string) string {
	const most = 20
	var lines []string
	for line := range strings.Lines(session.Clean(screen)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, session.Cut(strings.TrimRight(line, " \n"), 500))
		}
	}
	return strings.Join(lines[max(len(lines)-most, 0):], "\n")
}
