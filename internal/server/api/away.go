package api

import (
	"context"
	"time"

	"whowaits/internal/control"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) getAway(context.Context, *struct{}) (*wire.Away, error) {
	return awayOf(a.Control.AwayMode.Get()), nil
}

type awayInput struct {
	Body wire.AwayRequest
}

func (a *API) setAway(ctx context.Context, in *awayInput) (*wire.Away, error) {
	here, others, err := a.Control.SetAway(ctx, deviceOf(ctx), control.AwayRequest(in.Body))
	out := awayOf(here)
	for _, other := range others {
		result := wire.MachineAway{Machine: other.Machine.Name}
		if other.Err != nil {
			result.Error = other.Err.Error()
		} else {
			result.State = &awayOf(other.Away).AwayState
		}
		out.Others = append(out.Others, result)
	}
	return out, err
}

func awayOf(away session.Away) *wire.Away {
	return &wire.Away{
		AwayState:      wire.AwayState{On: away.Until != 0, Until: away.Until.Seconds(), Device: away.Device, Problem: away.Problem},
		DefaultMinutes: int(session.DefaultAway / time.Minute), MaxMinutes: int(session.MaxAway / time.Minute),
	}
}
