// Package server puts the wire dialects and the dashboard behind one set of guards.
package server

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"whowaits/internal/server/api"
	"whowaits/internal/server/bearer"
	"whowaits/internal/server/bridge"
	"whowaits/internal/server/metrics"
	"whowaits/internal/server/router"
	"whowaits/internal/server/wire"
	"whowaits/internal/server/workspaces"
)

// Options is what a server serves.
type Options struct {
	api.Options
	Web fs.FS
	// Hosts are the names, besides loopback's and PublicURL's, under which we may be reached.
	Hosts []string
	// Proxies are more such names, whose pages may also write, from any port.
	Proxies []string
}

// Handler is every route, guarded.
type Handler struct {
	http.Handler
	// Routes are the patterns of all the routers behind it, each as its router has it.
	Routes []string
}

// New returns the Handler.
func New(o Options) (*Handler, error) {
	mux, ours := &router.Mux{}, api.New(o.Options)
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		wire.WriteJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	requests := metrics.NewRequests()
	mux.HandleFunc("GET /metrics", bearer.Require(o.Gate, bearer.RefuseInText, metrics.Page{Hub: o.Hub, Store: o.Store, Requests: requests}.ServeHTTP))
	mux.HandleFunc("/api/", ours.ServeHTTP)
	bridge.Register(mux, o.Hub, o.Gate)
	if err := registerStatic(mux, o.Web); err != nil {
		return nil, err
	}
	sdk := workspaces.New(workspaces.Options{Gate: o.Gate, Workspaces: o.Workspaces, Host: o.Host, Control: o.Control, Catalog: o.Catalog, Hub: o.Hub})
	return &Handler{requests.Measure(guard(mux, sdk, newNames(o))), slices.Concat(mux.Routes(), ours.Routes(), sdk.Routes())}, nil
}

// Serve answers on listener until ctx ends, and then lets open requests finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute, // streams renew it with each write
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(serverLog{}, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return err
}

// serverLog takes net/http's complaints. All but a panic are about callers, who could fill the log with them.
type serverLog struct{}

func (serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); strings.HasPrefix(text, "http: panic") {
		slog.Error(text)
	} else {
		slog.Debug(text)
	}
	return len(line), nil
}
