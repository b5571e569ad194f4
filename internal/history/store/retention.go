package store

import (
	"context"
	"slices"
	"time"

	"whowaits/internal/session"
)

// removalBatch is how many sessions one transaction removes, which keeps it short.
const removalBatch = 16

// Retention says which of this machine's sessions the store keeps. The zero value keeps all, forever.
type Retention struct {
	// Period is how long a session is kept after its last activity. Zero is forever.
	Period time.Duration
	// Excluded are the folders whose sessions are never stored. Covering, which
	// they need, returns the one that holds a directory, or "".
	Excluded []string
	Covering func(directory string) string
	// Origin is the file in which the user can change all this.
	Origin string

	// Until doubtUntil, the clock is not believed past believed.
	believed   session.Time
	doubtUntil time.Time
	// since is when this machine was first given the Period, and changed says that that was at this start.
	since   session.Time
	changed bool
}

// Cutoff returns the moment before which a session has expired, or zero.
func (k *Retention) Cutoff() session.Time {
	if k.Period == 0 {
		return 0
	}
	return max(session.Surely().Add(-k.Period), 1)
}

// surely returns a moment that has come, for deciding on what may be the only copy.
func (k *Retention) surely() session.Time {
	if time.Now().Before(k.doubtUntil) {
		return min(session.Surely(), k.believed)
	}
	return session.Surely()
}

// removalCutoff is Cutoff for what is stored already. A changed Period only hides, and must
// show what it covers while the user is looking, so it does not wait for the clock to be believed.
func (k *Retention) removalCutoff() session.Time {
	if k.Period == 0 || k.changed {
		return k.Cutoff()
	}
	return max(k.surely().Add(-k.Period), 1)
}

// settled reports whether a session that expires need not be hidden first: the Period has stood
// for so long that it is no mistake, and did not cover the session when it was set. A daemon
// that was stopped at once may never have got to hiding those. One that is long overdue may
// only seem so, by a clock that is ahead.
func (k *Retention) settled(lastSeen session.Time) bool {
	now, end := k.surely(), lastSeen.Add(k.Period)
	return k.since != 0 && now >= k.since.Add(Grace) && end >= k.since && now < end.Add(Grace)
}

// datePeriod finds out since when the Period has been the same.
func (k *Retention) datePeriod(t *tx) {
	now := session.Now()
	t.exec(`
		INSERT INTO retention AS r (machine, period, since) VALUES (?, ?, ?)
		ON CONFLICT (machine) DO UPDATE SET period = excluded.period, since = excluded.since WHERE r.period <> excluded.period`,
		t.machine.ID, k.Period.Milliseconds(), now)
	t.scan(`SELECT since FROM retention WHERE machine = ?`, []any{t.machine.ID}, &k.since)
	k.changed = k.since == now
}

// doubtClock guards against a clock that is wrong at the start: for a while, at most a
// day counts as having passed since this machine's newest timeline entry.
func (k *Retention) doubtClock(t *tx) {
	var newest int64
	found := t.scan(`SELECT CAST(ts AS BIGINT) FROM timeline WHERE machine = ? ORDER BY timeline.ts DESC LIMIT 1`, []any{t.machine.ID}, &newest)
	if found {
		k.believed, k.doubtUntil = session.Time(newest).Add(24*time.Hour), time.Now().Add(session.ClockDoubt)
	}
}

// excludes returns the excluded folder that holds directory, or "".
func (k *Retention) excludes(directory string) string {
	if directory == "" || len(k.Excluded) == 0 {
		return ""
	}
	return k.Covering(directory)
}

// Removal is a session that the Retention took out of the history.
type Removal struct {
	ID string
	// OnlyCopy says that no transcript is left to bring it back from.
	OnlyCopy bool
	// Hidden says that it is not destroyed yet.
	Hidden bool
}

// Retention returns what Intend or Keep was given.
func (s *Store) Retention() Retention {
	s.intending.Lock()
	defer s.intending.Unlock()
	return s.retention
}

// Excludes reports whether the sessions of a folder must be kept out of the database.
func (s *Store) Excludes(directory string) bool {
	k := s.Retention()
	return k.excludes(directory) != ""
}

// Intend sets the Retention of a store that may be shared before it has connected. The
// first Connect must still call Keep.
func (s *Store) Intend(k Retention) {
	s.intending.Lock()
	defer s.intending.Unlock()
	s.retention = k
}

// Keep has the store keep only what k allows. It hides the sessions of excluded
// folders, and lets those back in that an earlier Retention left out and k does not.
// What has expired is left to Expire. Call Keep before the store is shared, or
// within its first Connect.
func (s *Store) Keep(ctx context.Context, k Retention) (removed []Removal, err error) {
	err = s.write(ctx, func(t *tx) error {
		t.lift(`cause = 'expired' AND last_seen >= ?`, k.Cutoff())
		allowed := append(anys(k.Excluded), "")
		t.lift(`cause = 'excluded' AND folder NOT IN (`+marks(len(allowed))+`)`, allowed...)
		t.keepPartsOut()
		s.readmitted = t.commit.Readmitted
		k.doubtClock(t)
		k.datePeriod(t)
		return nil
	})
	s.Intend(k)
	if err == nil && len(k.Excluded) > 0 {
		removed, err = s.removeExcluded(ctx)
	}
	return removed, failedTo("apply the retention period and the excluded folders", err)
}

// keepPartsOut sends back those that t has let in, if they are part of a session that stays out.
func (t *tx) keepPartsOut() {
	for r := range t.stored(slices.Clone(t.commit.Readmitted)...) {
		owner := ownerOf(r, &r.Details)
		if ts := t.tombstone(owner); ts.cause != "" {
			t.bury(r, ts.ofPart(owner))
		}
	}
}

// Readmitted returns the ids of the sessions that Keep let back in.
func (s *Store) Readmitted() []string { return s.readmitted }

func (s *Store) removeExcluded(ctx context.Context) (removed []Removal, err error) {
	var ids []string
	folders := map[string]string{} // by directory
	err = s.read(ctx, func(t *tx) error {
		var id, directory string
		return t.each(`SELECT id, directory FROM sessions WHERE machine = ?`, []any{t.machine.ID}, []any{&id, &directory}, func() error {
			if _, known := folders[directory]; !known {
				folders[directory] = s.retention.excludes(directory)
			}
			if folders[directory] != "" {
				ids = append(ids, id)
			}
			return nil
		})
	})
	for err == nil && len(ids) > 0 {
		var some []Removal
		ids, some, err = s.removeSome(ctx, ids, func(_ *tx, r *row) (tombstone, error) {
			return tombstone{cause: causeExcluded, owner: ownerOf(r, &r.Details), folder: folders[r.Directory], sighted: r.Messages == 0}, nil
		})
		removed = append(removed, some...)
	}
	return removed, err
}

// removeSome buries, in one transaction, those of the first few ids that judge gives
// a tombstone. It returns the ids that it did not get to.
func (s *Store) removeSome(ctx context.Context, ids []string, judge func(*tx, *row) (tombstone, error)) (rest []string, removed []Removal, err error) {
	var n int
	err = s.write(ctx, func(t *tx) error {
		for n = 0; n < min(len(ids), removalBatch) && !t.turnIsOver(); n++ {
			for r := range t.stored(ids[n]) { // or else it went with its owner
				ts, err := judge(t, r)
				if err != nil {
					return err
				}
				if ts.cause != "" {
					t.bury(r, ts)
				}
			}
		}
		removed = t.commit.Removed
		return nil
	})
	if err != nil {
		return ids, nil, err
	}
	return ids[n:], removed, nil
}

// Old returns the ids of this machine's sessions that may have expired, oldest
// first. Subagents and MCP processes go with the session that they are part of.
func (s *Store) Old(ctx context.Context) ([]string, error) {
	cutoff := s.retention.removalCutoff()
	if cutoff == 0 {
		return nil, nil
	}
	return get(ctx, s, "find old sessions", func(t *tx) ([]string, error) {
		return selectAll[string](t, `
			SELECT s.id FROM sessions s
			WHERE s.machine = ? AND s.pinned = 0 AND s.last_seen < ? AND (s.last_seen > 0 OR s.first_seen < ?)
				AND NOT EXISTS (SELECT 1 FROM sessions o WHERE o.id IN (s.parent_id, s.joined_to))
			ORDER BY s.last_seen, s.id`, t.machine.ID, cutoff, cutoff)
	})
}

// Expire removes those of the first few ids that have expired, and returns the ids
// that it did not get to. A session stays while it, any part of it, or a fork that needs it,
// is connected, pinned or recent. connected is called with the store locked, and must not use it.
func (s *Store) Expire(ctx context.Context, ids []string, connected func() map[string]bool) (rest []string, removed []Removal, err error) {
	cutoff := s.retention.removalCutoff()
	rest, removed, err = s.removeSome(ctx, ids, func(t *tx, r *row) (tombstone, error) {
		ts, held := tombstone{cause: causeExpired}, connected()
		met := map[string]bool{} // transcripts may name each other as parent
		for family := []*row{r}; len(family) > 0; family = family[1:] {
			member := family[0]
			met[member.ID] = true
			ts.lastSeen = max(ts.lastSeen, member.ShownLastSeen())
			if ts.lastSeen >= cutoff || member.PinnedAt != 0 || held[member.ID] {
				return tombstone{}, nil
			}
			parts, err := t.parts(member.ID)
			if err != nil {
				return ts, err
			}
			// A fork that copied nothing has its earlier turns only here.
			forks, err := t.rows(`WHERE forked_from <> '' AND forked_from = ? AND inherited = 0`, member.ID)
			if err != nil {
				return ts, err
			}
			family = append(family, slices.DeleteFunc(append(parts, forks...), func(other *row) bool { return met[other.ID] })...)
		}
		ts.final = s.retention.settled(ts.lastSeen)
		return ts, nil
	})
	return rest, removed, failedTo("remove old sessions", err)
}

// parts returns a session's subagents, and the MCP processes that served it.
func (t *tx) parts(id string) ([]*row, error) {
	subagents, err := t.rows(`WHERE `+subagentOf, id)
	if err != nil {
		return nil, err
	}
	processes, err := t.rows(`WHERE joined_to = ? AND joined_to <> ''`, id)
	return append(subagents, processes...), err
}
