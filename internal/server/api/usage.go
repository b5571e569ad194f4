package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type usageInput struct {
	Days
	By      string `query:"by" enum:"day,week,month,project,model,session" default:"day"`
	Client  string `query:"client"`
	Project string `query:"project" doc:"A project's path, or else any folder or the last parts of one, with those below it"`
	Model   string `query:"model" doc:"An exact name"`
	Machine string `query:"machine" doc:"A machine's name or id"`
	Limit   int    `query:"limit" minimum:"0" doc:"Only the latest periods, or the costliest of all else; by default every row"`
	Format  string `query:"format" enum:"json,csv" default:"json"`
}

func describeUsage(document *huma.OpenAPI) {
	document.Paths["/api/usage"].Get.Responses["200"] = &huma.Response{
		Description: "CSV has the rows alone.",
		Content: map[string]*huma.MediaType{
			"application/json": {Schema: document.Components.Schemas.Schema(reflect.TypeFor[wire.Usage](), true, "")},
			"text/csv":         {Schema: &huma.Schema{Type: huma.TypeString}},
		},
	}
}

func (a *API) getUsage(ctx context.Context, in *usageInput) (*huma.StreamResponse, error) {
	usage, err := a.usage(ctx, in)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		if in.Format == "csv" {
			c.SetHeader("Content-Type", "text/csv; charset=utf-8")
			writeUsageCSV(c.BodyWriter(), usage)
			return
		}
		c.SetHeader("Content-Type", "application/json")
		writeUsageJSON(c.BodyWriter(), usage)
	}}, nil
}

func (a *API) usage(ctx context.Context, in *usageInput) (*wire.Usage, error) {
	from, until, zone, err := in.span()
	if err != nil {
		return nil, err
	}
	if in.To != "" && in.From > in.To {
		return nil, newError(http.StatusBadRequest, "invalid_range", "from must not be after to")
	}
	f := store.UsageFilter{Prices: a.Prices, Client: in.Client, Project: a.folder(in.Project), Model: in.Model, Machine: in.Machine}
	if in.From != "" {
		f.From = session.TimeOf(from)
	}
	if in.To != "" {
		f.Until = max(session.TimeOf(until), 1)
	}
	a.catchUp(ctx)
	rows, err := a.usageRows(ctx, f, in.By, zone)
	if err != nil {
		return nil, err
	}

	// The rows that a limit keeps come first.
	byTime := periodLayouts[in.By] != ""
	slices.SortFunc(rows, func(a, b *store.UsageRow) int {
		switch {
		case byTime:
			return strings.Compare(b.Key, a.Key)
		case a.Cost.Dollars != b.Cost.Dollars:
			return cmp.Compare(b.Cost.Dollars, a.Cost.Dollars)
		default:
			return cmp.Or(cmp.Compare(b.Tokens.Sum(), a.Tokens.Sum()), strings.Compare(a.Key, b.Key))
		}
	})
	out := &wire.Usage{By: in.By, Total: usedOf(sumOf(rows))}
	if in.Limit > 0 && len(rows) > in.Limit {
		out.Rest = &wire.UsageRest{Rows: len(rows) - in.Limit, Used: usedOf(sumOf(rows[in.Limit:]))}
		rows = rows[:in.Limit]
	}
	if byTime {
		slices.Reverse(rows)
	}
	out.Rows = wire.List(rows, func(r *store.UsageRow) wire.UsageRow {
		return wire.UsageRow{Key: r.Key, Title: r.Title, Client: r.Client, Project: r.Project, Used: usedOf(r.Used)}
	})
	return out, nil
}

var periodLayouts = map[string]string{"day": time.DateOnly, "week": time.DateOnly, "month": "2006-01"}

func (a *API) usageRows(ctx context.Context, f store.UsageFilter, by string, zone *time.Location) ([]*store.UsageRow, error) {
	switch by {
	case "session":
		return a.Store.UsageBySession(ctx, f)
	case "project":
		return a.Store.UsageBy(ctx, f, func(u *store.Usage) string { return u.Project })
	case "model":
		return a.Store.UsageBy(ctx, f, func(u *store.Usage) string { return u.Model })
	}
	const daySeconds = 24 * 60 * 60
	periods := map[int64]string{} // by the zone's days since 1970
	return a.Store.UsageBy(ctx, f, func(u *store.Usage) string {
		at := time.UnixMilli(int64(u.At)).In(zone)
		_, offset := at.Zone()
		day := (at.Unix() + int64(offset) + daySeconds) / daySeconds
		if periods[day] == "" {
			date := time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
			if by == "week" {
				date = date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
			}
			periods[day] = date.Format(periodLayouts[by])
		}
		return periods[day]
	})
}

func sumOf(rows []*store.UsageRow) (sum store.Used) {
	for _, r := range rows {
		sum = sum.Plus(r.Used)
	}
	return sum
}

func usedOf(u store.Used) wire.Used {
	return wire.Used{Tokens: wire.Tokens(u.Tokens), Cost: costOf(u.Cost)}
}
