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

// known returns session.ErrNotFound for a session that is neither live nor stored.
func (a *API) known(ctx context.Context, id string) error {
	if a.Hub.Row(id) != nil || a.Host.Hosts(id) {
		return nil
	}
	_, err := a.Store.Record(ctx, session.Clean(id))
	return err
}

func (a *API) listQueue(ctx context.Context, in *IDPath) (*wire.Queue, error) {
	prompts, err := a.Control.Queue(ctx, in.ID)
	if err == nil && len(prompts) == 0 {
		err = a.known(ctx, in.ID)
	}
	return &wire.Queue{Items: wire.List(prompts, func(p session.QueuedPrompt) wire.QueueItem {
		return wire.QueueItem{
			ID: p.ID, Text: p.Text, QueuedAt: p.QueuedAt.Seconds(), NotBefore: p.NotBefore.Seconds(),
			Device: p.DeviceName, Held: p.Problem != "", Problem: p.Problem,
		}
	})}, err
}

func (a *API) sendItem(ctx context.Context, in *itemInput) (*wire.Act, error) {
	act, err := a.Control.SendHeld(ctx, deviceOf(ctx), in.ID, in.Item)
	return new(actOf(act)), err
}

func (a *API) removeItem(ctx context.Context, in *itemInput) error {
	removed, err := a.Control.RemoveQueued(ctx, deviceOf(ctx), in.ID, in.Item)
	if removed || err != nil {
		return err
	}
	return a.known(ctx, in.ID)
}
