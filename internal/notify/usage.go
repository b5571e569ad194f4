package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/history/store"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// usageEvery is how often the usage windows and the day's cost are looked at. Other machines move them too.
const usageEvery = 5 * time.Second

// period is a usage window or a day. Its subject names no machine, since several may use one account.
type period struct {
	subject string
	end     session.Time
}

// alert is a period that has reached what the rules name.
type alert struct {
	period
	note
}

// watchUsage sends each alert, unless any machine has, until ctx ends.
func (n *Notifier) watchUsage(ctx context.Context) {
	settled := map[period]bool{}
	for awake := true; awake; awake = sys.Sleep(ctx, usageEvery) {
		windows, err := n.windowAlerts(ctx)
		day, dayErr := n.costAlerts(ctx)
		if err := errors.Join(err, dayErr); err != nil {
			slog.Debug("cannot look at the usage", "error", err)
			continue
		}
		now := map[period]bool{}
		for _, a := range append(windows, day...) {
			now[a.period] = settled[a.period] || n.sendAlert(ctx, a)
		}
		settled = now
	}
}

// sendAlert reports whether a is dealt with. With no target here, it is left to a machine that has one.
func (n *Notifier) sendAlert(ctx context.Context, a alert) bool {
	outboxes := n.outboxes(ctx)
	if len(outboxes) == 0 {
		return false
	}
	first, err := n.Store.ClaimAlert(ctx, a.subject, a.end)
	if first {
		p := &outgoing{Message: compose([]note{a.note}, n.PublicURL, 0), notes: []note{a.note}}
		p.ID, p.Tag = uuid.NewString(), digest(a.subject)
		for _, o := range outboxes {
			o.put(ctx, p)
		}
	}
	return err == nil
}

func (n *Notifier) windowAlerts(ctx context.Context) (alerts []alert, err error) {
	if n.LimitPercent == 0 {
		return nil, nil
	}
	limits, err := n.Store.Limits(ctx)
	now := session.Now()
	for _, l := range limits {
		for _, w := range l.Windows {
			// With no reset, one window cannot be told from the next.
			if w.Percent >= float64(n.LimitPercent) && w.ResetAt > now {
				subject := fmt.Sprintf("window %q %q %q %q", l.Client, l.Folder, l.Pool, w.Label())
				alerts = append(alerts, alert{period{subject, w.ResetAt}, n.windowNote(&l, w, now)})
			}
		}
	}
	return alerts, err
}

func (n *Notifier) windowNote(l *session.Limit, w session.Window, now session.Time) note {
	name := safe(l.Client+" "+l.Pool, 48)
	if l.Folder != "" {
		name += " in " + safe(filepath.Base(l.Folder), 28)
	}
	if n.Several != nil && n.Several() {
		name += " on " + safe(l.Machine.Name, 24)
	}
	layout := "15:04 MST"
	if w.ResetAt.Sub(now) > 20*time.Hour {
		layout = "Mon 2 Jan, " + layout
	}
	return note{
		kind:  channel.Limit,
		title: fmt.Sprintf("%.0f%% of the %s limit: %s", math.Floor(w.Percent), cmp.Or(w.Label(), "usage"), strings.TrimSpace(name)),
		body:  "It resets at " + time.UnixMilli(int64(w.ResetAt)).Format(layout),
	}
}

// costAlerts looks at the day of this machine's time zone.
func (n *Notifier) costAlerts(ctx context.Context) ([]alert, error) {
	if n.DailyCost == 0 {
		return nil, nil
	}
	year, month, day := time.UnixMilli(int64(session.Now())).Date()
	midnight := func(day int, zone *time.Location) session.Time {
		return session.TimeOf(time.Date(year, month, day, 0, 0, 0, 0, zone))
	}
	used, err := n.Store.Used(ctx, store.UsageFilter{Prices: n.Prices, From: midnight(day, time.Local), Until: midnight(day+1, time.Local)})
	usd := used.Cost.USD()
	if err != nil || usd == nil || *usd < n.DailyCost {
		return nil, err
	}
	return []alert{{
		period{"day", midnight(day+1, time.UTC)}, // a date is one period, in whichever zone a machine is
		note{
			kind: channel.Cost, title: fmt.Sprintf("Today has cost $%.2f", *usd),
			body: fmt.Sprintf("You asked to be told at $%.2f. It is an estimate at API prices", n.DailyCost),
		},
	}}, nil
}
