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
	"whowaits/internal/history/cost"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/project"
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
	Projects   *project.Finder
	Prices     *cost.Table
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
	a.registerRoutes()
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

// IDPath names the session, group, device or workspace that a route is about.
type IDPath struct {
	ID string `path:"id"`
}

func deviceOf(ctx context.Context) auth.Device { return bearer.Device(ctx) }
