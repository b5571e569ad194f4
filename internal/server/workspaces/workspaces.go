// Package workspaces is the dialect of the workspace API, which the published
// @qwen-code/sdk speaks: camelCase, ISO times, and errors as {"error", "code"}.
package workspaces

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"whowaits/internal/auth"
	"whowaits/internal/control"
	"whowaits/internal/control/catalog"
	"whowaits/internal/control/host"
	"whowaits/internal/live"
	"whowaits/internal/server/bearer"
	"whowaits/internal/server/router"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// MaxBody is the largest request. A prompt may carry images.
const MaxBody = 10 << 20

// roots are the first segments of this dialect's paths.
var roots = []string{"workspaces", "workspace", "session", "sessions", "permission", "capabilities"}

// Serves reports whether a request is in this dialect.
func Serves(r *http.Request) bool {
	root, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	// The dashboard has its pages at GET /sessions/ID.
	return slices.Contains(roots, root) && (root != "sessions" || r.Method != http.MethodGet && r.Method != http.MethodHead)
}

// Options is what the API serves.
type Options struct {
	Gate       *auth.Gate
	Workspaces *workspace.Registry
	Host       *host.Host // to read; Control acts
	Control    *control.Controller
	Catalog    *catalog.Catalog
	Hub        *live.Hub
	Rates      Rates
}

// API answers the requests that Serves accepts, none without a bearer.
type API struct {
	Options
	mux     *router.Mux
	limiter *limiter
	states  sync.Map // the latest *liveAnswer of each workspace, by id
}

// New returns the API.
func New(o Options) *API {
	a := &API{Options: o, mux: &router.Mux{}, limiter: newLimiter(o.Rates)}
	a.route("GET /capabilities", reading, a.capabilities)
	a.route("GET /workspaces/{ws}/sessions/live-state", reading, a.liveState)
	a.registerSessions()
	a.registerCatalog()
	a.route("/", exempt, func(_ http.ResponseWriter, r *http.Request) error {
		return session.Refuse(session.Missing, "", "there is no %s route at this path", r.Method)
	})
	return a
}

// ServeHTTP implements http.Handler.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

// Routes returns the pattern of every route.
func (a *API) Routes() []string { return a.mux.Routes() }

// route registers a handler behind the bearer, the device's role and the rate tier.
// An error that it returns before writing is the answer. Its context ends if the device is revoked.
func (a *API) route(pattern string, t tier, handle func(http.ResponseWriter, *http.Request) error) {
	a.mux.Handle(pattern, bearer.Require(a.Gate, unauthorized, func(w http.ResponseWriter, r *http.Request) {
		err := a.limiter.admit(w.Header(), bearer.Device(r.Context()), t)
		if err == nil {
			err = a.explain(r.PathValue("id"), handle(w, r))
		}
		if err != nil {
			WriteError(w, r, err)
		}
	}))
}

func unauthorized(w http.ResponseWriter, _ *http.Request) {
	wire.WriteJSON(w, http.StatusUnauthorized, map[string]string{"error": "Unauthorized"})
}

// explain says where a session is, if it was not found because it runs on another machine.
func (a *API) explain(id string, err error) error {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok && refusal.Kind == session.Missing || errors.Is(err, session.ErrNotFound) {
		if row := a.Hub.Row(id); row != nil && row.Remote {
			return session.OnOtherMachine(id, row.Machine)
		}
	}
	return err
}

// selected returns the workspace that the path's {ws} names, trusted or not.
func (a *API) selected(r *http.Request) (*workspace.Workspace, error) {
	if strings.HasPrefix(r.URL.Path, "/workspace/") {
		return a.requested(r.PathValue("ws"))
	}
	return a.Workspaces.Find(r.PathValue("ws"))
}

// requested returns the workspace that a body or an older route names, or the
// primary for "". Its refusal also names the primary.
func (a *API) requested(selector string) (*workspace.Workspace, error) {
	primary := a.Workspaces.Primary()
	if selector == "" {
		if primary == nil {
			return nil, session.Refuse(session.Invalid, "workspace_mismatch", "there is no primary workspace; name one, or start the daemon with --workspace").
				With("workspaceCount", len(a.Workspaces.All()))
		}
		return primary, nil
	}
	w, err := a.Workspaces.Find(selector)
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		if err = refusal.With("requestedWorkspace", selector); primary != nil {
			err = refusal.With("boundWorkspace", primary.Dir)
		}
	}
	return w, err
}
