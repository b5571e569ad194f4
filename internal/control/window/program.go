package window

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/session"
)

// MaxPrompt is the most bytes that a first prompt may have.
const MaxPrompt = 120_000

// Program is an agent as it is installed for a terminal.
type Program struct {
	agent.Launch
	Name, Label string
	Path        string // empty if it is not installed
	keyboard    *agent.Keyboard
}

// Piped reports whether Open gives p this first prompt. Any other must be typed: other users can read an argument.
func (p Program) Piped(prompt string) bool { return p.Pipes != nil && p.Pipes(prompt) }

// Unavailable returns why no window can be opened at all, or nil.
func Unavailable() error {
	switch {
	case runtime.GOOS == "windows":
		return session.Refuse(session.Invalid, "tmux_not_installed", "there is no tmux on Windows; start a hosted session")
	case !tmux.Installed():
		return session.Refuse(session.Invalid, "tmux_not_installed", "tmux is not on the daemon's PATH; install it, or start a hosted session")
	default:
		return nil
	}
}

// Find looks for an agent's program on the PATH that it would get.
func (ws *Windows) Find(ctx context.Context, a agent.Agent) Program {
	p := Program{Launch: a.Launch, Name: a.Name, Label: a.Label, Path: agent.LookPath(ws.Environ, a.Name), keyboard: a.Keyboard}
	if p.Path != "" && p.OfVersion != nil {
		p.Launch = p.OfVersion(ws.version(ctx, p.Path))
	}
	return p
}

// version returns what a program prints for --version, or "". Each build of it is asked until it has answered.
func (ws *Windows) version(ctx context.Context, path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	build := fmt.Sprint(path, info.Size(), info.ModTime())
	if known, ok := ws.versions.Load(build); ok {
		return known.(string)
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.Dir, cmd.WaitDelay = ws.Environ, filepath.Dir(path), time.Second
	out, err := cmd.Output()
	if err == nil {
		ws.versions.Store(build, string(out))
	}
	return string(out)
}

// Check returns why p cannot begin with o and a prompt, or nil.
func (p Program) Check(o agent.Opening, prompt string) error {
	var modes []string
	for _, mode := range p.Modes {
		modes = append(modes, mode.ID)
	}
	switch {
	case p.Path == "":
		return session.Refuse(session.Invalid, "agent_not_installed", "%s needs %s, which is not on the daemon's PATH; install it with: %s", p.Label, p.Name, p.Install).
			With("install", p.Install)
	case o.Model != "" && p.FixedModel:
		return session.Refuse(session.Invalid, "unknown_model", "this version of %s cannot be given a model in a terminal; choose it there, or start a hosted session", p.Label)
	case strings.HasPrefix(o.Model, "-") || o.Model != session.Excerpt(o.Model, len(o.Model)):
		return session.Refuse(session.Invalid, "unknown_model", "%q cannot name a model", o.Model)
	case o.Mode != "" && len(modes) == 0:
		return session.Refuse(session.Invalid, "unknown_mode", "this version of %s cannot be given a mode in a terminal; choose it there, or start a hosted session", p.Label)
	case o.Mode != "" && !slices.Contains(modes, o.Mode):
		return session.Refuse(session.Invalid, "unknown_mode", "%s has no mode %q; choose one of %s", p.Label, o.Mode, strings.Join(modes, ", "))
	case len(prompt) > MaxPrompt:
		return session.Refuse(session.TooLarge, "prompt_too_long", "a first prompt in tmux may have %d bytes; start without it, and send it as a reply", MaxPrompt)
	case prompt == "" || p.Piped(prompt) || p.keyboard == nil || p.keyboard.Literal == nil:
		return nil
	default:
		_, err := p.keyboard.Literal(strings.TrimSpace(prompt))
		return err
	}
}
