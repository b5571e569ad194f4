package api

import (
	"context"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const maxGaps = 1000

type gapsInput struct {
	SessionID string `query:"session_id"`
	Machine   string `query:"machine" doc:"A machine's name or id"`
	Since     string `query:"since" doc:"Only what reaches this time or later"`
}

func (a *API) listGaps(ctx context.Context, in *gapsInput) (*wire.Gaps, error) {
	if !a.Hub.Recording {
		return nil, errNoTimeline
	}
	since, ok := parseSeconds(in.Since)
	if !ok && in.Since != "" {
		return nil, errBadSince
	}
	a.catchUp(ctx)
	stored, err := a.Store.Unwatched(ctx, session.TimelineFilter{
		SessionID: session.Clean(in.SessionID), Machine: session.Clean(in.Machine), Since: since, Limit: maxGaps,
	})
	if err != nil {
		return nil, err
	}
	out, wanted := wire.Gaps{Gaps: wire.List(stored.Gaps, gapOf), Spans: wire.List(stored.Spans, partialSpanOf)}, locations{}
	for i, s := range out.Spans {
		wanted.want(s.SessionID, &out.Spans[i].Location)
	}
	return &out, a.locate(ctx, wanted)
}

func gapOf(g session.Gap) wire.Gap {
	return wire.Gap{Machine: g.Machine.Name, Began: g.Began.Seconds(), Ended: g.Ended.Seconds(), Cause: string(g.Cause)}
}

func partialSpanOf(p store.PartialSpan) wire.PartialSpan {
	out := wire.PartialSpan{
		SessionID: p.SessionID, Machine: p.Machine.Name, Client: p.Client, Title: p.Title, Directory: p.Directory,
		Status: string(p.Status), Began: p.Began.Seconds(), Ended: p.Ended.Seconds(), Cut: p.Cut,
	}
	if p.Outcome == session.FoundGone {
		out.GoneAt = p.ResultAt.Seconds()
	}
	return out
}
