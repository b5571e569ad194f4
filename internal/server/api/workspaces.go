package api

import (
	"context"

	"whowaits/internal/control/host"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

func workspaceOf(w *workspace.Workspace) wire.Workspace {
	return wire.Workspace{ID: w.ID, Path: w.Dir, Primary: w.Primary, Trusted: w.Trusted, Removable: w.Removable}
}

func (a *API) listWorkspaces(context.Context, *struct{}) (*wire.Hosting, error) {
	agents := wire.List(a.Host.Choices(), func(c host.Agent) wire.HostedAgent {
		return wire.HostedAgent{Name: c.Name, Label: c.Label, Installed: c.Installed, Install: c.Install, Default: c.Default}
	})
	return &wire.Hosting{Workspaces: wire.List(a.Workspaces.All(), workspaceOf), Agents: agents}, nil
}

func (a *API) setWorkspace(ctx context.Context, in *struct{ Body wire.WorkspaceRequest }) (*wire.Workspace, error) {
	w, err := a.Workspaces.Set(ctx, session.Folder{Dir: a.folder(in.Body.Path), Trusted: in.Body.Trusted})
	if err != nil {
		return nil, err
	}
	return new(workspaceOf(w)), nil
}

func (a *API) removeWorkspace(ctx context.Context, in *IDPath) error {
	return a.Workspaces.Remove(ctx, in.ID)
}
