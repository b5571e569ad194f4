// Package api is our own dialect, /api/*. Its shapes are in package wire.
package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"whowaits/internal/auth"
	"whowaits/internal/control"
	"whowaits/internal/control/host"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/store"
	"whowaits/internal/history/takeout"
	"whowaits/internal/install/doctor"
	"whowaits/internal/live"
	"whowaits/internal/notify"
	"whowaits/internal/server/router"
	"whowaits/internal/workspace"
	"whowaits/internal/workspace/catalog"
)

// Options is what the API serves.
type Options struct {
	Hub        *live.Hub
	Store      *store.Store
	Catalog    *catalog.Catalog
	Index      *ingest.Index
	Gate       *auth.Gate
	Doctor     doctor.Doctor
	Workspaces *workspace.Registry
	Host       *host.Host
	Control    *control.Controller
	Notifier   *notify.Notifier
	Takeout    *takeout.Takeout
	Local      Local
	Demo       bool
	// PublicURL is where other devices reach us. It may be empty.
	PublicURL string
}

// API answers every request under /api/, none without a bearer.
type API struct {
	Options
	mux  *router.Mux
	huma huma.API
}

// New returns the API.
func New(o Options) *API {
	config := huma.DefaultConfig("whowaits", "1")
	config.Info.Description = "Times are fractional epoch seconds. Every route needs a bearer."
	config.OpenAPIPath = "/api/openapi"
	config.DocsPath = "" // that page loads from a CDN
	config.SchemasPath, config.CreateHooks = "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"bearer": {}}}

	a := &API{Options: o, mux: &router.Mux{}}
	a.huma = humago.New(a.mux, config)
	a.registerLive()
	a.registerSessions()
	a.registerConversation()
	a.registerSearch()
	a.registerExport()
	a.registerResume()
	a.registerTranscript()
	a.registerLabels()
	a.registerKeeping()
	a.registerReindex()
	a.registerStats()
	a.registerTimeline()
	a.registerSources()
	a.registerWorkspaces()
	a.registerAsks()
	a.registerHosted()
	a.registerDigest()
	a.registerNotifications()
	a.registerDevices()
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, http.StatusNotFound, "no_route", "there is no "+r.Method+" route at this path")
	})
	return a
}

// Routes returns the pattern of every route.
func (a *API) Routes() []string { return a.mux.Routes() }

type deviceKey struct{}

// ServeHTTP implements http.Handler. A request's context ends if its device is revoked.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	device, ok := a.Gate.Identify(r.Header.Get("Authorization"))
	switch {
	case !ok:
		w.Header().Set("WWW-Authenticate", "Bearer")
		WriteError(w, http.StatusUnauthorized, "unauthorized", "this route needs a valid Authorization: Bearer header")
	case r.Method != http.MethodGet && r.Method != http.MethodHead && !device.Role.Allows(auth.Operator):
		WriteError(w, http.StatusForbidden, "read_only", "this device may only read")
	default:
		ctx, release := device.WhileActive(r.Context())
		defer release()
		a.mux.ServeHTTP(w, r.WithContext(context.WithValue(ctx, deviceKey{}, device)))
	}
}

// reply is a handler's JSON answer.
type reply[T any] struct {
	Body T
}

// route registers a handler whose errors go through statusOf.
func route[In, Out any](a *API, method, path, id, summary string, handle func(context.Context, *In) (*Out, error)) {
	huma.Register(a.huma, huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary},
		func(ctx context.Context, in *In) (*Out, error) {
			out, err := handle(ctx, in)
			return out, statusOf(ctx, err)
		})
}

func deviceOf(ctx context.Context) auth.Device {
	device, _ := ctx.Value(deviceKey{}).(auth.Device)
	return device
}

func needAdmin(ctx context.Context, to string) error {
	if !deviceOf(ctx).Role.Allows(auth.Admin) {
		return newError(http.StatusForbidden, "admin_only", "only an admin may "+to)
	}
	return nil
}
