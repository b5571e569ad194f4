package fleet

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	// followRest keeps another machine's long index from having us read all the time.
	followRest = 100 * time.Millisecond
	// revisitBatch is how many sessions are read in one turn to write.
	revisitBatch = 512
)

// follow brings the versions, our rows and the timeline in memory up to what the others
// have committed. It reads the store, and so runs apart from the reading of statuses.
func (s *Sync) follow(ctx context.Context) {
	var taken int64 // the timeline is in memory up to this id
	var owed store.News
	for ; s.toFollow.Await(ctx, nil); sys.Sleep(ctx, followRest) {
		news := s.inbound.take()
		s.learn(news)
		owed.Add(news)
		upTo := s.lastEntry.Load()
		err := s.takeEntries(ctx, taken, upTo, owed.Removed)
		if err == nil {
			taken = upTo
			err = s.revisit(ctx, &owed)
		}
		if err == nil {
			owed = store.News{}
		} else {
			slog.Debug("cannot follow the other machines; will try again", "error", err)
		}
	}
}

func (s *Sync) takeEntries(ctx context.Context, after, upTo int64, afresh bool) error {
	if !s.hub.Recording || upTo == after && !afresh {
		return nil
	}
	afresh = afresh || upTo < after
	if afresh {
		after = 0
	}
	entries, err := s.store.OthersTimeline(ctx, live.RingFilter(), after, upTo)
	if err == nil {
		s.hub.Recorded(entries, afresh)
	}
	return err
}

// revisit gives the hub what the others have changed of its own sessions, such as a name.
func (s *Sync) revisit(ctx context.Context, news *store.News) error {
	if news.Empty() {
		return nil
	}
	known := s.hub.Known()
	maps.DeleteFunc(known, func(id string, _ bool) bool { return !news.Many && !news.Sessions[id] })
	for ids := range slices.Chunk(slices.Collect(maps.Keys(known)), revisitBatch) {
		if err := s.store.Revisit(ctx, ids, func(records []session.Record, deleted []string) {
			s.hub.Stored(records, false)
			for _, id := range deleted {
				s.hub.Forget(id)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
