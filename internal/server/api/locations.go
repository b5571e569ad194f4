package api

import (
	"context"
	"maps"
	"slices"

	"whowaits/internal/server/wire"
)

// locations gathers the parts of an answer that are to say where a session works, by its id.
type locations map[string][]*wire.Location

func (l locations) want(id string, at *wire.Location) { l[id] = append(l[id], at) }

// locate fills them in, with one read.
func (a *API) locate(ctx context.Context, wanted locations) error {
	found, err := a.Store.Locations(ctx, slices.Collect(maps.Keys(wanted)))
	for id, location := range found {
		for _, at := range wanted[id] {
			*at = wire.Location(location)
		}
	}
	return err
}
