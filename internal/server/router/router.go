// Package router is a request multiplexer that can list its routes, so that a
// test can show every one of them to be guarded.
package router

import (
	"net/http"
	"slices"
)

// Mux is an http.ServeMux that remembers its patterns. The zero value is ready,
// and all routes must be added before it serves.
type Mux struct {
	mux      http.ServeMux
	patterns []string
}

// Observer is a ResponseWriter that is told the pattern of each route that its request
// takes. The request itself cannot say, since handlers on the way pass on copies.
type Observer interface {
	Routed(pattern string)
}

// HandleFunc adds a route.
func (m *Mux) HandleFunc(pattern string, handle func(http.ResponseWriter, *http.Request)) {
	m.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if observer, ok := w.(Observer); ok {
			observer.Routed(pattern)
		}
		handle(w, r)
	})
	m.patterns = append(m.patterns, pattern)
}

// Routes returns the pattern of every route, in the order of adding.
func (m *Mux) Routes() []string { return slices.Clone(m.patterns) }

// ServeHTTP implements http.Handler.
func (m *Mux) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.mux.ServeHTTP(w, r) }
