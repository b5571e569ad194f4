package workspaces

import (
	"net/http"

	"whowaits/internal/server/wire"
)

func (a *API) sessionInfo(w http.ResponseWriter, r *http.Request) error {
	ws, err := a.readable(r)
	if err != nil {
		return err
	}
	live, err := a.flushedLive(r.Context(), ws)
	if err != nil {
		return err
	}
	active, archived, err := a.Catalog.Store.CountInFolder(r.Context(), ws.Dir)
	if err != nil {
		return err
	}
	// The SDK's types allow no other values of expensive and cost.
	body := map[string]any{"active": active, "archived": archived, "total": active + archived, "expensive": true, "cost": "disk_scan"}
	if ws.Trusted {
		body["live"] = len(live)
	}
	wire.WriteJSON(w, http.StatusOK, body)
	return nil
}
