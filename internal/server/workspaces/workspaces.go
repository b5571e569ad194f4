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
}

// API answers the requests that Serves accepts, none without a bearer.
type API struct {
	Options
	mux     *router.Mux
	limiter *limiter
	states  sync.Map // the latest *liveAnswer of each workspace, by id
}

// New returns the API's routes.
func New(o Options) *router.Mux {
	a := &API{Options: o, mux: &router.Mux{}, limiter: newLimiter(&o.Host.Settings)}
	a.route("GET /capabilities", reading, a.capabilities)
	// This one is polled and never waits, so it is spared a context that a revocation could end.
	a.guarded("GET /workspaces/{ws}/sessions/live-state", reading, func(c call) { a.answer(c, a.liveState) })
	a.registerSessions()
	a.registerCatalog()
	a.route("/", exempt, func(c call) (any, error) {
		return nil, session.Refuse(session.Missing, "", "there is no %s route at this path", c.Method)
	})
	return a.mux
}

// call is a request that has passed the guards.
type call struct {
	*http.Request
	w      http.ResponseWriter
	device auth.Device
	id     string               // the session's, where the path has one
	client string               // on a session's route, if the caller gave one
	ws     *workspace.Workspace // set by within
}

// handler returns the JSON body of a 200, or a withStatus, or nil if it has written the answer.
type handler func(call) (any, error)

// withStatus is an answer other than a 200.
type withStatus struct {
	code int
	body any
}

var noContent = withStatus{code: http.StatusNoContent}

// route registers a handler behind the guards. Its context ends if the device is revoked.
func (a *API) route(pattern string, t tier, handle handler) {
	a.guarded(pattern, t, func(c call) {
		ctx, release := c.device.WhileActive(c.Context())
		defer release()
		c.Request = c.WithContext(ctx)
		a.answer(c, handle)
	})
}

// guarded registers serve behind the bearer, the device's role and the rate tier.
func (a *API) guarded(pattern string, t tier, serve func(call)) {
	a.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		device, admitted := bearer.Check(a.Gate, unauthorized, w, r)
		if !admitted {
			return
		}
		c := call{Request: r, w: w, device: device, id: r.PathValue("id")}
		if err := a.limiter.admit(w.Header(), device, t); err != nil {
			c.writeError(err)
			return
		}
		serve(c)
	})
}

// answer calls handle, and writes what it returns.
func (a *API) answer(c call, handle handler) {
	body, err := handle(c)
	switch answer, hasStatus := body.(withStatus); {
	case err != nil:
		c.writeError(a.explain(c.id, err))
	case hasStatus && answer.body == nil:
		c.w.WriteHeader(answer.code)
	case hasStatus:
		wire.WriteJSON(c.w, answer.code, answer.body)
	case body != nil:
		wire.WriteJSON(c.w, http.StatusOK, body)
	}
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

func isOlderRoute(r *http.Request) bool { return !strings.HasPrefix(r.URL.Path, "/workspaces/") }

// selected returns the workspace that the path's {ws} names, trusted or not.
func (a *API) selected(r *http.Request) (*workspace.Workspace, error) {
	if isOlderRoute(r) {
		return a.requested(r.PathValue("ws"))
	}
	return a.Workspaces.Find(r.PathValue("ws"))
}

// requested returns the workspace that a body or an older route names, or the
// primary for "". Its refusal also names the primary.
func (a *API) requested(selector string) (*workspace.Workspace, error) {
	if selector == "" {
		primary := a.Workspaces.Primary()
		if primary == nil {
			return nil, session.Refuse(session.Invalid, "workspace_mismatch", "there is no primary workspace; name one, or start the daemon with --workspace").
				With("workspaceCount", len(a.Workspaces.All()))
		}
		return primary, nil
	}
	w, err := a.Workspaces.Find(selector)
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		err = a.mismatch(refusal, selector)
	}
	return w, err
}

// mismatch adds to a refusal the workspace that was asked for, and the primary.
func (a *API) mismatch(refusal *session.Refusal, requested string) error {
	if primary := a.Workspaces.Primary(); primary != nil {
		refusal = refusal.With("boundWorkspace", primary.Dir)
	}
	return refusal.With("requestedWorkspace", requested)
}
