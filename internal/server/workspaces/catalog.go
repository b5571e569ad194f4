package workspaces

import (
	"context"
	"errors"
	"net/http"

	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// catalogFeatures are the capability tags of the routes that read and edit what is stored.
var catalogFeatures = []string{
	"session_list", "session_info", "session_archive", "session_metadata", "session_organization",
	"session_transcript", "session_transcript_pagination",
	"workspace_qualified_rest_core", "workspace_persisted_transcript", "workspace_session_metadata",
}

func (a *API) registerCatalog() {
	read := func(pattern string, handle handler) { a.route(pattern, reading, within(a.readable, handle)) }
	write := func(pattern string, handle handler) { a.route(pattern, writing, within(a.writable, handle)) }
	for _, ws := range []string{"/workspaces/{ws}", "/workspace/{ws}"} {
		read("GET "+ws+"/sessions", a.listSessions)
		read("GET "+ws+"/sessions/search", a.searchSessions)
		read("GET "+ws+"/session-info", a.sessionInfo)
		read("GET "+ws+"/session-groups", a.listGroups)
		write("POST "+ws+"/session-groups", a.createGroup)
		write("PATCH "+ws+"/session-groups/{group}", a.editGroup)
		write("DELETE "+ws+"/session-groups/{group}", a.deleteGroup)
	}
	setArchived := func(archived bool) change {
		return func(ctx context.Context, id string) (bool, error) { return a.Catalog.SetArchived(ctx, id, archived) }
	}
	for _, ws := range []string{"/workspaces/{ws}", ""} {
		a.route("PATCH "+ws+"/session/{id}/metadata", writing, a.renameSession)
		a.route("PATCH "+ws+"/session/{id}/organization", writing, a.organizeSession)
		a.route("GET "+ws+"/session/{id}/transcript", reading, a.transcript)
		write("POST "+ws+"/sessions/archive", a.batch("archived", "alreadyArchived", setArchived(true)))
		write("POST "+ws+"/sessions/unarchive", a.batch("unarchived", "alreadyActive", setArchived(false)))
		write("POST "+ws+"/sessions/delete", a.batch("removed", "", func(ctx context.Context, id string) (bool, error) {
			return true, a.Catalog.Delete(ctx, id)
		}))
	}
}

// within gives handle the workspace that find returns.
func within(find func(*http.Request) (*workspace.Workspace, error), handle handler) handler {
	return func(c call) (any, error) {
		ws, err := find(c.Request)
		if err != nil {
			return nil, err
		}
		c.ws = ws
		return handle(c)
	}
}

// canRead returns why ws's stored data may not be read, or nil. Trust is not needed.
func canRead(ws *workspace.Workspace) error {
	if !ws.Trusted {
		return nil
	}
	return ws.Usable()
}

// readable returns the workspace that a read names. Only if that is trusted may the
// reader go on to its live state.
func (a *API) readable(r *http.Request) (*workspace.Workspace, error) {
	ws, err := a.selected(r)
	if err != nil {
		return nil, err
	}
	return ws, canRead(ws)
}

// writable returns the workspace that a write names. The older routes reach only the primary.
func (a *API) writable(r *http.Request) (*workspace.Workspace, error) {
	ws, err := a.selected(r)
	if err == nil {
		err = ws.Usable()
	}
	if err == nil && !ws.Primary && isOlderRoute(r) {
		err = a.mismatch(session.Refuse(session.Invalid, "workspace_mismatch", "this route writes only to the primary workspace; use /workspaces/%s", ws.ID), ws.Dir)
	}
	return ws, err
}

// storedSession returns the session that the path's {id} names, with its workspace:
// the path's, or else the one in whose folder it is. allowed judges that workspace.
func (a *API) storedSession(r *http.Request, allowed func(*workspace.Workspace) error) (*session.Session, *workspace.Workspace, error) {
	ctx, id := r.Context(), r.PathValue("id")
	if r.PathValue("ws") != "" {
		ws, err := a.selected(r)
		if err == nil {
			err = allowed(ws)
		}
		if err != nil {
			return nil, nil, err
		}
		s, err := a.member(ctx, ws, id)
		return s, ws, err
	}
	record, err := a.Catalog.Find(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	ws, err := a.Workspaces.Find(record.Directory)
	if err != nil || ws.Dir != record.Directory {
		return nil, nil, session.ErrNotFound
	}
	return &record.Session, ws, allowed(ws)
}

// member returns a session of ws, or session.ErrNotFound.
func (a *API) member(ctx context.Context, ws *workspace.Workspace, id string) (*session.Session, error) {
	find := a.Catalog.Store.Record
	if ws.Trusted {
		find = a.Catalog.Find
	}
	record, err := find(ctx, id)
	if errors.Is(err, session.ErrNotFound) || err == nil && record.Directory != ws.Dir {
		return nil, session.ErrNotFound
	}
	return &record.Session, err
}
