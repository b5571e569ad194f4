package api

import (
	"context"
	"fmt"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) getLive(context.Context, *struct{}) (*wire.LiveView, error) {
	return new(a.liveView(a.Hub.View())), nil
}

func (a *API) dismiss(ctx context.Context, in *IDPath) error { return a.Control.Dismiss(ctx, in.ID) }

type snoozeInput struct {
	IDPath
	Body wire.SnoozeRequest
}

func (a *API) snooze(ctx context.Context, in *snoozeInput) error {
	return a.Control.Snooze(ctx, deviceOf(ctx), in.ID, session.Time(1000*in.Body.Until))
}

func (a *API) liveView(view live.View) wire.LiveView {
	return wire.LiveView{
		V: 1, CatalogVersion: wire.Version(view.Version), Index: wire.Progress(view.Progress), Sessions: a.liveRows(view.Rows),
		Now: session.Now().Seconds(), Demo: a.Demo, Fleet: fleetOf(view.Fleet),
	}
}

const skewToMention = 10 * time.Second

func fleetOf(f *live.Fleet) *wire.Fleet {
	if f == nil {
		return nil
	}
	out := &wire.Fleet{Outage: f.Outage}
	for _, m := range f.Machines {
		machine := wire.Machine{ID: m.ID, Name: m.Name, Local: m.Local, Reachable: m.Reachable, LastSeen: m.LastSeen.Seconds()}
		if m.Twin {
			machine.Problem = live.TwinAdvice
		} else if m.Skew.Abs() >= skewToMention {
			machine.Problem = fmt.Sprintf("Its clock is %v off the database's. Waiting times allow for that, but its history is dated by it; set it right.",
				m.Skew.Abs().Round(time.Second))
		}
		out.Machines = append(out.Machines, machine)
	}
	return out
}

func (a *API) liveRows(rows []*live.Row) []wire.Live {
	out := make([]wire.Live, len(rows))
	for i, r := range rows {
		out[i] = wire.Live{
			ID: r.ID, Client: r.Client, Machine: r.Machine.Name, MachineID: r.Machine.ID, Title: r.Title, Directory: r.Directory, Branch: r.Branch,
			Project: r.ProjectOr(r.Directory), Worktree: r.Worktree, ContextPercent: r.Context,
			Status: string(r.Status), Source: string(r.Source), Connected: r.Connected, Reason: string(r.Reason),
			Since: r.Since.Seconds(), Outcome: outcomeOf(r.Outcome), LastWords: r.LastWords, LastTurn: r.LastTurn, UpdatedAt: r.Watermark.Seconds(),
			ResetAt: r.ResetAt.Seconds(), LastTool: r.LastTool, Doing: r.Doing, Stored: r.Stored, Terminal: wire.OrNull(wire.Terminal{Kind: r.Terminal.Kind, Target: r.Terminal.Target, Socket: r.Terminal.Socket}),
			CanReply:     r.Able(session.CanReply),
			WatchedSince: r.WatchedSince.Seconds(), SnoozedUntil: r.SnoozedUntil.Seconds(), CanDismiss: r.CanDismiss(), Cost: costOf(store.CostOf(a.Prices, r.Spending)),
			Can: append([]session.Ability{}, r.Can...), Queue: r.Queue, QueueHeld: r.Held, Hint: r.Hint, WhyNot: r.WhyNot, SharedFiles: r.SharedFiles,
		}
		if asks := asksOf(r, liveDetail); len(asks) > 0 {
			out[i].Ask, out[i].MoreAsks = &asks[0], asks[1:]
		}
		if r.Stored > 0 {
			out[i].Calls, out[i].Errors = &r.Calls, &r.Errors
		}
	}
	return out
}

// outcomeOf has one word for a loss in mid-turn, whether or not it was watched.
func outcomeOf(o session.Outcome) string {
	if o.MidTurn() {
		o = session.Vanished
	}
	return string(o)
}

// asksOf returns a row's open asks, with at most detail characters of each one's detail.
func asksOf(r *live.Row, detail int) (asks []wire.Ask) {
	for i := range r.Asks {
		asks = append(asks, askOf(&r.Asks[i], true, detail))
	}
	if asks == nil && r.Ask != nil {
		asks = append(asks, askOf(r.Ask, false, detail))
	}
	return asks
}
