package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// maxEndings bounds a digest.
const maxEndings = 300

type digestInput struct {
	Since string `query:"since" doc:"24 hours ago by default"`
	Until string `query:"until" doc:"Leaves out what came later, and those who began to wait later"`
}

func (a *API) getDigest(ctx context.Context, in *digestInput) (*wire.Digest, error) {
	if !a.Hub.Recording {
		return nil, errNoTimeline
	}
	now := session.Now()
	since, ok := parseSeconds(cmp.Or(in.Since, formatSeconds(now.Add(-24*time.Hour))))
	if !ok {
		return nil, errBadSince
	}
	until := session.Time(math.MaxInt64)
	if in.Until != "" {
		until, ok = parseSeconds(in.Until)
		if !ok || until < since {
			return nil, newError(http.StatusBadRequest, "invalid_until", "until must be a time in epoch seconds, and not before since")
		}
	}
	rows := slices.DeleteFunc(a.Hub.View().Rows, func(r *live.Row) bool { return r.Since > until })
	a.catchUp(ctx)
	stored, err := a.Store.Digest(ctx, since, until, maxEndings+1)
	if err != nil {
		return nil, err
	}
	out := wire.Digest{
		Since: since.Seconds(), Now: now.Seconds(), Finished: []wire.Ending{}, Failed: []wire.Ending{}, Vanished: []wire.Ending{},
		Cut: len(stored.Endings) > maxEndings,
	}
	for _, e := range withUnrecorded(stored.Endings[:min(len(stored.Endings), maxEndings)], rows, since) {
		ending := wire.Ending{
			ID: e.SessionID, Client: e.Client, Machine: e.Machine.Name, Title: e.Title, Directory: e.Directory,
			TS: e.At.Seconds(), Outcome: string(e.Outcome), LastWords: e.Detail,
			Unseen: slices.ContainsFunc(rows, func(r *live.Row) bool { return r.ID == e.SessionID && r.Status == session.Done }),
		}
		switch {
		case e.Outcome.MidTurn():
			ending.Outcome, ending.Unwatched = "", e.Outcome == session.FoundGone
			if ending.Unwatched && e.PrevMS != nil && (e.From == session.Working || e.From == session.Blocked) {
				ending.Was, ending.AtLeast = string(e.From), float64(*e.PrevMS)/1000
			}
			out.Vanished = append(out.Vanished, ending)
		case e.Outcome == session.Failed || e.Outcome == session.RateLimited:
			out.Failed = append(out.Failed, ending)
		default:
			out.Finished = append(out.Finished, ending)
		}
	}

	waiting := slices.DeleteFunc(rows, func(r *live.Row) bool { return r.Status != session.Blocked })
	for _, r := range waiting {
		stored.Waits++
		if began := cmp.Or(r.Since, r.WatchedSince); began == 0 {
			stored.Unknown++
		} else {
			stored.WaitedMS += int64(max(min(now, until)-max(began, since), 0))
			stored.AtLeast = stored.AtLeast || r.WatchedSince > since
		}
	}
	out.Waiting = a.liveRows(waiting)
	out.Waited = wire.Waited{Seconds: float64(stored.WaitedMS) / 1000, Waits: stored.Waits, Unknown: stored.Unknown, AtLeast: stored.AtLeast}
	wanted := locations{}
	for _, endings := range [][]wire.Ending{out.Finished, out.Failed, out.Vanished} {
		for i, e := range endings {
			wanted.want(e.ID, &endings[i].Location)
		}
	}
	return &out, a.locate(ctx, wanted)
}

// withUnrecorded replaces a session's entry with its unseen result. One that
// came while the daemon was down has none, and another may have been corrected since.
func withUnrecorded(endings []session.Transition, rows []*live.Row, since session.Time) []session.Transition {
	for _, r := range rows {
		at := cmp.Or(r.Since, r.WatchedSince)
		if r.Status != session.Done || at < since || at == 0 {
			continue
		}
		i := slices.IndexFunc(endings, func(e session.Transition) bool { return e.SessionID == r.ID })
		if i < 0 {
			i, endings = len(endings), append(endings, session.Transition{SessionID: r.ID})
		}
		e := &endings[i]
		if e.Outcome != r.Outcome {
			e.PrevMS = nil // it tells of another ending
		}
		e.At, e.Machine, e.Client, e.Title, e.Directory = at, r.Machine, r.Client, r.Title, r.Directory
		e.Outcome, e.Detail = r.Outcome, r.LastWords
	}
	slices.SortStableFunc(endings, func(a, b session.Transition) int { return cmp.Compare(b.At, a.At) })
	return endings
}
