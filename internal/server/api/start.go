package api

import (
	"context"
	"os"
	"slices"

	"whowaits/internal/auth"
	"whowaits/internal/control"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type newSessionInput struct {
	Unhurried
	Body wire.NewSessionRequest
}

func (a *API) newSession(ctx context.Context, in *newSessionInput) (*wire.NewSession, error) {
	r := in.Body
	s, err := a.Control.StartOn(ctx, deviceOf(ctx), r.Machine, control.StartRequest{
		Directory: r.Directory, Client: r.Client, Prompt: r.Prompt, Model: r.Model, Mode: r.Mode, Worktree: r.Worktree, InTmux: r.Place == session.Tmux,
	})
	return &wire.NewSession{ID: s.ID, Placeholder: s.Placeholder, Directory: s.Directory, Attach: s.Attach}, err
}

// OnMachine is part of an input.
type OnMachine struct {
	Machine string `query:"machine" maxLength:"200" doc:"The name or id of a machine that shares the database; by default this one"`
}

func (a *API) getStartChoices(ctx context.Context, in *OnMachine) (*session.StartChoices, error) {
	choices, err := a.Control.StartChoicesOn(ctx, deviceOf(ctx), in.Machine)
	local := slices.Contains([]string{"", a.Hub.Machine.ID, a.Hub.Machine.Name}, in.Machine)
	if err == nil && local && deviceOf(ctx).Role.Allows(auth.Admin) {
		choices.Recent = a.recentFolders(ctx)
	}
	return &choices, err
}

// recentFolders returns the folders of this machine's latest sessions that could be trusted.
func (a *API) recentFolders(ctx context.Context) (folders []string) {
	const sessions = 100
	var used []string
	for _, row := range a.Hub.View().Rows {
		if !row.Remote {
			used = append(used, row.Directory)
		}
	}
	if page, err := a.Store.List(ctx, store.ListFilter{Limit: sessions, Machine: a.Hub.Machine.ID}); err == nil { // they are not worth failing for
		for _, s := range slices.Concat(page.Pinned, page.Sessions) {
			used = append(used, s.Directory)
		}
	}
	for i, dir := range used {
		if slices.Index(used, dir) < i {
			continue
		}
		_, unlisted := a.Workspaces.Find(dir)
		if info, err := os.Stat(dir); err == nil && info.IsDir() && unlisted != nil {
			folders = append(folders, dir)
		}
	}
	return folders
}

type worktreeInput struct {
	Unhurried
	IDPath
	OnMachine
}

func (a *API) removeWorktree(ctx context.Context, in *worktreeInput) error {
	return a.Control.RemoveWorktree(ctx, deviceOf(ctx), in.Machine, in.ID)
}
