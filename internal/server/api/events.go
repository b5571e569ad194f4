package api

import (
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/server/stream"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const (
	// stallLimit is how long one write may take before the reader counts as gone.
	stallLimit = 10 * time.Second
	// liveHeartbeat lets a reader miss two, and still tell within 10 s that we have fallen silent.
	liveHeartbeat = 6 * session.Tick
)

func (a *API) registerEvents() {
	document := a.huma.OpenAPI()
	schema := func(t reflect.Type) *huma.Schema { return document.Components.Schemas.Schema(t, true, "") }
	document.AddOperation(&huma.Operation{
		Method: http.MethodGet, Path: "/api/events", OperationID: "streamEvents", Summary: "Follow the live view",
		Responses: map[string]*huma.Response{"200": {
			Description: "Server-sent events: one snapshot (LiveView), then change events (LiveChange), and a comment " +
				"whenever 3 s would pass in silence. A reader that falls behind is dropped, and gets a new snapshot when it reconnects.",
			Content: map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{
				OneOf: []*huma.Schema{schema(reflect.TypeFor[wire.LiveView]()), schema(reflect.TypeFor[wire.LiveChange]())},
			}}},
		}},
	})
	a.mux.HandleFunc("GET /api/events", a.streamEvents)
}

func (a *API) streamEvents(w http.ResponseWriter, r *http.Request) {
	view, subscription := a.Hub.Subscribe()
	defer a.Hub.Unsubscribe(subscription)
	out := stream.NewEvents(w, stallLimit)

	for err := out.Add(0, "snapshot", a.liveView(view)); err == nil && out.Flush() == nil; {
		select {
		case <-r.Context().Done():
			return
		case <-session.NextTick(liveHeartbeat):
			out.Heartbeat()
		case change, open := <-subscription.Changes:
			if !open {
				return
			}
			err = out.Add(0, "change", wire.LiveChange{
				CatalogVersion: wire.Version(change.Version), Index: wire.Progress(change.Progress),
				Sessions: a.liveRows(change.Rows), Removed: append([]string{}, change.Removed...), Fleet: fleetOf(change.Fleet),
			})
		}
	}
}
