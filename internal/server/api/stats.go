package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const (
	defaultStatsDays = 30
	maxStatsDays     = 3660
	maxRanked        = 100
)

var errBadRange = newError(http.StatusBadRequest, "invalid_range",
	fmt.Sprintf("from must not be after to, which is today by default, and they may span at most %d days", maxStatsDays))

type statsInput struct {
	Days
	Client  string `query:"client"`
	Project string `query:"project" doc:"A project, or the folder that a session began in, in full"`
	Machine string `query:"machine" doc:"A machine's name or id"`
}

// calendar returns the days that were asked for, and their borders.
func (in *statsInput) calendar(now time.Time) (days []string, borders []session.Time, err error) {
	_, _, zone, err := in.span()
	if err != nil {
		return nil, nil, err
	}
	// Dates are counted in UTC, where every day is as long as the next. span has checked them.
	last, _ := time.Parse(time.DateOnly, cmp.Or(in.To, now.In(zone).Format(time.DateOnly)))
	first := last.AddDate(0, 0, 1-defaultStatsDays)
	if in.From != "" {
		first, _ = time.Parse(time.DateOnly, in.From)
	}
	if first.After(last) || first.AddDate(0, 0, maxStatsDays-1).Before(last) {
		return nil, nil, errBadRange
	}
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		days = append(days, day.Format(time.DateOnly))
	}
	for after := range len(days) + 1 {
		border, err := dayStart("from", days[0], after, zone)
		if err != nil {
			return nil, nil, err
		}
		borders = append(borders, session.TimeOf(border))
	}
	return days, borders, nil
}

func (a *API) getStats(ctx context.Context, in *statsInput) (*wire.Stats, error) {
	days, borders, err := in.calendar(time.Now())
	if err != nil {
		return nil, err
	}
	a.catchUp(ctx)
	s, err := a.Store.Stats(ctx, store.StatsFilter{
		Borders: borders, Prices: a.Prices, Client: in.Client, Directory: a.folder(in.Project), Machine: in.Machine, Open: a.openWaits(),
	})
	if err != nil {
		return nil, err
	}
	out := wire.Stats{
		From: days[0], To: days[len(days)-1], Recording: a.Hub.Recording, Total: spentOf(s.Total),
		AllClients: withoutBlank(s.AllClients), AllProjects: withoutBlank(s.AllProjects),
	}
	for i, day := range days {
		out.Days = append(out.Days, wire.DayStats{Day: day, Spent: spentOf(s.Days[i])})
	}
	out.Projects = ranked(s.Projects, func(directory string, v store.Spent) (wire.ProjectStats, rank) {
		return wire.ProjectStats{Directory: directory, Spent: spentOf(v)}, rank{v.WaitingMS, v.Tokens.Sum(), directory}
	})
	out.Clients = ranked(s.Clients, func(client string, v store.Spent) (wire.ClientStats, rank) {
		return wire.ClientStats{Client: client, Spent: spentOf(v)}, rank{v.Tokens.Sum(), v.WorkingMS, client}
	})
	out.Models = ranked(s.Models, func(model string, v store.Used) (wire.ModelStats, rank) {
		return wire.ModelStats{Model: model, Tokens: wire.Tokens(v.Tokens), Cost: costOf(v.Cost)}, rank{v.Tokens.Sum(), 0, model}
	})
	out.Commands = ranked(s.Commands, func(c store.Command, v store.Waited) (wire.CommandStats, rank) {
		tool, prefix, _ := strings.Cut(c.Name, ": ")
		return wire.CommandStats{Client: c.Client, Tool: tool, Prefix: prefix, WaitingMS: v.MS, Waits: v.Waits},
			rank{v.MS, v.Waits, c.Name + "\x00" + c.Client}
	})
	out.Tools = ranked(s.Tools, func(t store.Tool, v store.Called) (wire.ToolStats, rank) {
		rate := float64(v.Failures) / float64(max(v.Calls, v.Failures, 1))
		return wire.ToolStats{Client: t.Client, Tool: t.Name, Calls: v.Calls, Failures: v.Failures, Rate: rate},
			rank{v.Failures, v.Calls, t.Name + "\x00" + t.Client}
	})
	out.Commands, out.Tools = out.Commands[:min(len(out.Commands), maxRanked)], out.Tools[:min(len(out.Tools), maxRanked)]
	return &out, nil
}

// openWaits returns those that will be counted when they end.
func (a *API) openWaits() (open []store.OpenWait) {
	if !a.Hub.Recording {
		return nil
	}
	now := session.Now()
	for _, r := range a.Hub.View().Rows {
		if r.Status == session.Blocked && r.Since != 0 && !a.Store.Excludes(r.Directory) && !a.Store.WasDeleted(r.ID) {
			open = append(open, store.OpenWait{
				MachineID: r.Machine.ID, Client: r.Client, Directory: r.Directory, Project: r.Project, Since: r.Since, Now: now, About: r.Subject(),
			})
		}
	}
	return open
}

func spentOf(s store.Spent) wire.Spent {
	return wire.Spent{
		WorkingMS: s.WorkingMS, WaitingMS: s.WaitingMS, Waits: s.Waits, UnknownSpans: s.Unknown, Tokens: wire.Tokens(s.Tokens), Cost: costOf(s.Cost),
	}
}

func withoutBlank(names []string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return name == "" })
}

// rank orders a list: by the larger figures, and then by name.
type rank struct {
	first, second int64
	name          string
}

// ranked turns a map into a list, which is never nil.
func ranked[K comparable, V, Row any](all map[K]V, convert func(K, V) (Row, rank)) []Row {
	rows := make(map[rank]Row, len(all))
	for key, value := range all {
		row, r := convert(key, value)
		rows[r] = row
	}
	ranks := slices.SortedFunc(maps.Keys(rows), func(a, b rank) int {
		return cmp.Or(cmp.Compare(b.first, a.first), cmp.Compare(b.second, a.second), strings.Compare(a.name, b.name))
	})
	return wire.List(ranks, func(r rank) Row { return rows[r] })
}
