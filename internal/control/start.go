package control

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/control/window"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/workspace"
)

// The verbs of this file and of startchoices.go.
const (
	starting         = "start"
	listingChoices   = "start choices"
	removingWorktree = "remove worktree"
)

// StartRequest says what session to start. All but Directory may be empty.
type StartRequest struct {
	Directory string `json:"directory"`
	Client    string `json:"client"`
	Prompt    string `json:"prompt"`
	Model     string `json:"model"`
	Mode      string `json:"mode"`
	Worktree  string `json:"worktree"` // a branch
	InTmux    bool   `json:"in_tmux"`
}

// Started is a session that has begun.
type Started struct {
	ID string `json:"id"`
	// Placeholder says that the agent has not told its own id yet.
	Placeholder bool   `json:"placeholder"`
	Directory   string `json:"directory"`
	Attach      string `json:"attach"` // the shell command, for one in tmux
}

// StartOn starts a session on the machine with this name or id, or for "" on this one.
func (c *Controller) StartOn(ctx context.Context, by auth.Device, machine string, r StartRequest) (Started, error) {
	return callOn[Started](ctx, c, by, machine, starting, r)
}

// RemoveWorktree deletes a worktree that we made on a machine, given its workspace's id.
func (c *Controller) RemoveWorktree(ctx context.Context, by auth.Device, machine, id string) error {
	_, err := callOn[struct{}](ctx, c, by, machine, removingWorktree, id)
	return err
}

// callOn is call for a verb that concerns a machine, and no session.
func callOn[Out any](ctx context.Context, c *Controller, by auth.Device, machine, verb string, in any) (out Out, err error) {
	var named []session.Machine
	if fleet := c.Hub.Fleet(); fleet != nil {
		for _, member := range fleet.Machines {
			if member.ID == machine || member.Name == machine {
				named = append(named, member.Machine)
			}
		}
	}
	switch own := c.Hub.Machine; {
	case len(named) > 1:
		return out, session.Refuse(session.Invalid, "unknown_machine", "%d machines are named %s; give the id of one", len(named), machine)
	case machine == "" || machine == own.ID || machine == own.Name:
		return call[Out](ctx, c, by, nil, verb, "", in)
	case len(named) == 0:
		return out, session.Refuse(session.Invalid, "unknown_machine", "no machine named %q shares this history", machine)
	default:
		return call[Out](ctx, c, by, &named[0], verb, "", in)
	}
}

// start checks trust last, so that nobody is asked for it in vain.
func (c *Controller) start(ctx context.Context, by auth.Device, _ string, r StartRequest) (Started, error) {
	s := c.Starter
	r.Prompt, r.Model = session.Clean(r.Prompt), strings.TrimSpace(r.Model)
	if strings.TrimSpace(r.Prompt) == "" {
		r.Prompt = ""
	}
	dir, err := s.folder(r.Directory)
	if err == nil && r.Worktree != "" {
		err = s.Git.CheckWorktree(ctx, dir, r.Worktree)
	}
	if err != nil {
		return Started{}, err
	}
	prepare := c.prepareHosted
	if r.InTmux {
		prepare = c.prepareWindow
	}
	begin, err := prepare(ctx, by, r)
	if err != nil {
		return Started{}, err
	}
	s.starts.RLock()
	defer s.starts.RUnlock()
	ws, err := s.Workspaces.Find(dir)
	if err == nil {
		err = ws.Usable()
	}
	if err != nil {
		return Started{}, err
	}
	if r.Worktree == "" {
		return begin(ws)
	}
	tree, err := s.Workspaces.AddWorktree(ctx, s.Git, ws, r.Worktree)
	if err != nil {
		return Started{}, err
	}
	started, err := begin(tree)
	if err != nil {
		if kept := s.Workspaces.UndoWorktree(ctx, s.Git, tree); kept != nil {
			slog.Warn("the worktree of a start that failed stays", "folder", tree.Dir, "reason", kept)
		}
	}
	return started, err
}

// beginning starts a session whose request has been checked. If it fails, no session is left.
type beginning func(in *workspace.Workspace) (Started, error)

func (c *Controller) prepareHosted(ctx context.Context, by auth.Device, r StartRequest) (beginning, error) {
	return func(in *workspace.Workspace) (Started, error) {
		joined, err := c.Start(ctx, by, host.Creation{Request: host.Request{Workspace: in, Agent: r.Client, Model: r.Model, Mode: r.Mode}, Thread: true})
		if err != nil || r.Prompt == "" {
			return Started{ID: joined.ID, Directory: in.Dir}, err
		}
		if _, err := c.Prompt(ctx, by, joined.ID, "", host.TextPrompt(r.Prompt), 0); err != nil {
			return Started{}, errors.Join(err, c.Close(ctx, by, joined.ID, ""))
		}
		return Started{ID: joined.ID, Directory: in.Dir}, nil
	}, c.Host.CanStart(r.Client)
}

func (c *Controller) prepareWindow(ctx context.Context, by auth.Device, r StartRequest) (beginning, error) {
	if err := window.Unavailable(); err != nil {
		return nil, err
	}
	programs := c.programs(ctx, r.Client)
	if len(programs) == 0 {
		return nil, session.Refuse(session.Invalid, "unknown_agent", "no agent named %q can run in tmux; choose one of %s",
			r.Client, strings.Join(c.launchable().Names(), ", "))
	}
	program, opening := programs[c.defaultProgram(programs)], agent.Opening{Model: r.Model, Mode: r.Mode}
	return func(in *workspace.Workspace) (started Started, err error) {
		_, err = c.apply(ctx, by, func() (session.Act, error) {
			if err := in.Usable(); err != nil {
				return session.Act{}, err
			}
			w, err := c.openWindow(ctx, by, program, in.Dir, opening, r.Prompt)
			started.ID, started.Placeholder = w.ID()
			started.Directory, started.Attach = in.Dir, w.Attach()
			return session.Act{SessionID: started.ID, Decision: session.Started, Text: r.Prompt}, err
		})
		return started, err
	}, program.Check(opening, r.Prompt)
}

// openWindow leaves to the queue a prompt that is to be typed.
func (c *Controller) openWindow(ctx context.Context, by auth.Device, p window.Program, dir string, o agent.Opening, prompt string) (window.Window, error) {
	first := stamped(session.QueuedPrompt{Text: prompt}, by)
	w, err := c.Starter.Windows.Open(ctx, p, dir, o, prompt, func(w window.Window) {
		id, placeholder := w.ID()
		first.SessionID = id
		c.queue.Begin(first, w.Terminal, placeholder)
	})
	if err != nil && first.SessionID != "" {
		_, _ = c.queue.Remove(ctx, first.SessionID, first.ID) // or else it stays held, and is never sent
	}
	return w, err
}

func (c *Controller) launchable() agent.Set {
	return c.Agents.Where(func(a agent.Agent) bool { return a.Launch.Args != nil && a.Folder == "" })
}

// programs returns the agent of this name, or for "" all, that can run in a terminal.
func (c *Controller) programs(ctx context.Context, name string) (all []window.Program) {
	for _, a := range c.launchable() {
		if name == "" || name == a.Name {
			all = append(all, c.Starter.Windows.Find(ctx, a))
		}
	}
	return all
}

// defaultProgram returns the index of the one that the settings name, or else of the first that is installed.
func (c *Controller) defaultProgram(all []window.Program) int {
	if i := slices.IndexFunc(all, func(p window.Program) bool { return p.Name == c.Host.Settings.Agent }); i >= 0 {
		return i
	}
	return max(slices.IndexFunc(all, func(p window.Program) bool { return p.Path != "" }), 0)
}

func (c *Controller) removeWorktree(ctx context.Context, by auth.Device, _, id string) (none struct{}, err error) {
	s := c.Starter
	if !s.starts.TryLock() {
		return none, session.Refuse(session.Conflict, "worktree_in_use", "a session is starting, or a worktree is being removed; try again in a moment")
	}
	defer s.starts.Unlock()
	var folder string
	err = s.Workspaces.RemoveWorktree(ctx, s.Git, id, func(root string) error {
		folder = root
		rows, _ := c.Hub.Own().Rows()
		for _, row := range rows {
			if row.Connected && sys.Within(workspace.Canonical(row.Directory), root) {
				return session.Refuse(session.Conflict, "worktree_in_use", "the session %s runs in %s; close it first", row.ID, root)
			}
		}
		return nil
	})
	if err == nil {
		slog.Info("removed a worktree", "workspace", id, "folder", folder, "device", by.Name)
	}
	return none, err
}
