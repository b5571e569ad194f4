package api

import (
	"context"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type itemInput struct {
	IDPath
	Item string `path:"item"`
}

func (a *API) listQueue(_ context.Context, in *IDPath) (*wire.Queue, error) {
	out := wire.Queue{Items: []wire.QueueItem{}}
	state, _ := a.Host.Status(in.ID)
	for _, p := range state.Prompts {
		if !p.Running {
			out.Items = append(out.Items, wire.QueueItem{ID: p.ID, Text: p.Text, QueuedAt: p.QueuedAt.Seconds()})
		}
	}
	return &out, nil
}

func (a *API) sendItem(context.Context, *itemInput) (*wire.Act, error) {
	return nil, session.Refuse(session.Missing, "no_such_item", "that prompt is no longer in the queue")
}

func (a *API) removeItem(ctx context.Context, in *itemInput) error {
	_, err := a.Control.Withdraw(ctx, deviceOf(ctx), in.ID, in.Item, "")
	return err
}
