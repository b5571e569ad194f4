package api

import (
	"context"
	"net/http"

	"whowaits/internal/install/doctor"
)

func (a *API) registerSources() {
	route(a, http.MethodGet, "/api/sources", "getSources", "Check each agent's sources",
		func(ctx context.Context, _ *struct{}) (*reply[doctor.Report], error) {
			report, err := a.Doctor.Examine(ctx)
			return &reply[doctor.Report]{report}, err
		})
}
