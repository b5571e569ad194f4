// Package api is our own dialect, /api/*. Its shapes are in package wire.
package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"whowaits/internal/auth"
	"whowaits/internal/control"
	"whowaits/internal/control/catalog"
	"whowaits/internal/control/host"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/store"
	"whowaits/internal/history/takeout"
	"whowaits/internal/install/doctor"
	"whowaits/internal/live"
	"whowaits/internal/notify"
	"whowaits/internal/server/bearer"
	"whowaits/internal/server/router"
	"whowaits/internal/server/wire"
	"whowaits/internal/workspace"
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
	a.registerClients()
	a.registerWorkspaces()
	a.registerAsks()
	a.registerHosted()
	a.registerDigest()
	a.registerNotifications()
	a.registerDevices()
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		wire.WriteError(w, http.StatusNotFound, "no_route", "there is no "+r.Method+" route at this path")
	})
	return a
}

// Routes returns the pattern of every route.
func (a *API) Routes() []string { return a.mux.Routes() }

// ServeHTTP implements http.Handler.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	bearer.Require(a.Gate, unauthorized, a.mux.ServeHTTP)(w, r)
}

func unauthorized(w http.ResponseWriter, _ *http.Request) {
	wire.WriteError(w, http.StatusUnauthorized, "unauthorized", "this route needs a valid Authorization: Bearer header")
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

func deviceOf(ctx context.Context) auth.Device { return bearer.Device(ctx) }

func needAdmin(ctx context.Context, to string) error {
	if !deviceOf(ctx).Role.Allows(auth.Admin) {
		return newError(http.StatusForbidden, "admin_only", "only an admin may "+to)
	}
	return nil
}
