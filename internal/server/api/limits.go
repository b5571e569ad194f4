package api

import (
	"context"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type limitsInput struct {
	Zone string `query:"tz" doc:"The time zone of today, such as Europe/Berlin; by default the daemon's"`
}

func (a *API) getLimits(ctx context.Context, in *limitsInput) (*wire.Limits, error) {
	now, today := session.Now(), Days{Zone: in.Zone}
	_, _, zone, err := today.span()
	if err != nil {
		return nil, err
	}
	today.From = time.UnixMilli(int64(now)).In(zone).Format(time.DateOnly)
	today.To = today.From
	from, until, _, err := today.span()
	if err != nil {
		return nil, err
	}
	a.catchUp(ctx)
	used, err := a.Store.Used(ctx, store.UsageFilter{Prices: a.Prices, From: session.TimeOf(from), Until: session.TimeOf(until)})
	if err != nil {
		return nil, err
	}
	limits, err := a.Store.Limits(ctx)
	return &wire.Limits{
		Today: wire.Today{Day: today.From, Cost: costOf(used.Cost)}, Now: now.Seconds(),
		Limits: wire.List(limits, func(l session.Limit) wire.Limit { return limitOf(&l, now) }),
	}, err
}

func limitOf(l *session.Limit, now session.Time) wire.Limit {
	return wire.Limit{
		Client: l.Client, Folder: l.Folder, Pool: l.Pool, Machine: l.Machine.Name, MachineID: l.Machine.ID, ReadAt: l.At.Seconds(),
		Windows: wire.List(l.Windows, func(w session.Window) wire.Window {
			out := wire.Window{Label: w.Label(), Minutes: w.Minutes, ResetsAt: w.ResetAt.Seconds()}
			if now < l.End(w) {
				out.UsedPercent = &w.Percent
			}
			return out
		}),
	}
}
