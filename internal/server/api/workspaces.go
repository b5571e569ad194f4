package api

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

func (a *API) registerWorkspaces() {
	route(a, http.MethodGet, "/api/workspaces", "listWorkspaces", "List the folders and agents that a session can be started with", a.listWorkspaces)
	route(a, http.MethodPost, "/api/workspaces", "setWorkspace",
		"Add a workspace or change its trust, which ends its hosted sessions (admin only)", a.setWorkspace)
	route(a, http.MethodDelete, "/api/workspaces/{id}", "removeWorkspace", "Forget a workspace that was added (admin only)", a.removeWorkspace)
}

func workspaceOf(w *workspace.Workspace) wire.Workspace {
	return wire.Workspace{ID: w.ID, Path: w.Dir, Primary: w.Primary, Trusted: w.Trusted, Removable: w.Removable}
}

func (a *API) listWorkspaces(context.Context, *struct{}) (*reply[wire.Hosting], error) {
	out := wire.Hosting{Workspaces: []wire.Workspace{}, Agents: []wire.HostedAgent{}}
	for _, w := range a.Workspaces.All() {
		out.Workspaces = append(out.Workspaces, workspaceOf(w))
	}
	for _, choice := range a.Host.Choices() {
		out.Agents = append(out.Agents, wire.HostedAgent{Name: choice.Name, Label: choice.Label, Installed: choice.Installed, Install: choice.Install, Default: choice.Default})
	}
	return &reply[wire.Hosting]{out}, nil
}

func (a *API) setWorkspace(ctx context.Context, in *struct{ Body wire.WorkspaceRequest }) (*reply[wire.Workspace], error) {
	if err := needAdmin(ctx, "trust a folder"); err != nil {
		return nil, err
	}
	path := in.Body.Path
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(a.Doctor.Env.Home, rest)
	}
	w, err := a.Workspaces.Set(ctx, session.Folder{Dir: path, Trusted: in.Body.Trusted})
	if err != nil {
		return nil, err
	}
	return &reply[wire.Workspace]{workspaceOf(w)}, nil
}

func (a *API) removeWorkspace(ctx context.Context, in *struct {
	ID string `path:"id"`
},
) (*struct{}, error) {
	if err := needAdmin(ctx, "remove a workspace"); err != nil {
		return nil, err
	}
	return &struct{}{}, a.Workspaces.Remove(ctx, in.ID)
}
