package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

var (
	errBadSince   = newError(http.StatusBadRequest, "invalid_since", "since must be a time in epoch seconds")
	errNoTimeline = newError(http.StatusServiceUnavailable, "timeline_disabled", "the timeline setting is off, so nothing is recorded")
)

type timelineInput struct {
	Paging
	SessionID string `query:"session_id"`
	Machine   string `query:"machine" doc:"A machine's name or id"`
	Since     string `query:"since" doc:"Only entries from this time on"`
}

func (in *timelineInput) filter() (f session.TimelineFilter, err error) {
	f.SessionID, f.Machine = session.Clean(in.SessionID), session.Clean(in.Machine)
	f.Limit, err = in.limit(100, 500)
	if err != nil {
		return f, err
	}
	var ok bool
	f.Since, ok = parseSeconds(in.Since)
	if !ok && in.Since != "" {
		return f, errBadSince
	}
	if in.Before != "" {
		at, id, _ := strings.Cut(in.Before, "|")
		f.BeforeAt, ok = parseSeconds(at)
		f.BeforeID, err = strconv.ParseInt(id, 10, 64)
		if !ok || err != nil || f.BeforeID < 1 {
			return f, errBadCursor
		}
	}
	return f, nil
}

func (a *API) listTimeline(ctx context.Context, in *timelineInput) (*wire.TimelinePage, error) {
	if !a.Hub.Recording {
		return nil, errNoTimeline
	}
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	limit := filter.Limit
	filter.Limit++
	a.catchUp(ctx)
	entries, err := a.Store.Timeline(ctx, filter)
	if err != nil {
		return nil, err
	}
	entries, next := cutPage(entries, limit, func(last session.Transition) string {
		return formatSeconds(last.At) + "|" + strconv.FormatInt(last.ID, 10)
	})
	out, wanted := wire.TimelinePage{Entries: wire.List(entries, a.entryOf), Next: next}, locations{}
	for i, e := range out.Entries {
		wanted.want(e.SessionID, &out.Entries[i].Location)
	}
	return &out, a.locate(ctx, wanted)
}

func (a *API) entryOf(e session.Transition) wire.Entry {
	if e.Machine.ID != a.Hub.Machine.ID {
		e.Pane = e.Machine.Mark(e.Pane)
	}
	return wire.Entry{
		ID: e.ID, TS: e.At.Seconds(), SessionID: e.SessionID, Machine: e.Machine.Name, Client: e.Client, Title: e.Title,
		Directory: e.Directory, Pane: e.Pane, From: string(e.From), To: string(e.To), PrevMS: e.PrevMS,
		Reason: string(e.Reason), Outcome: string(e.Outcome), Detail: e.Detail,
	}
}
