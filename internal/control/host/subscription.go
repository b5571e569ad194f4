package host

import (
	"cmp"
	"context"
	"io"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	maxSubscribers = 64
	defaultBacklog = 256
	// An agent can write faster than any reader is scheduled, so a backlog counts
	// only once it has waited for patience, or has reached maxBurst.
	patience = time.Second
	maxBurst = 16_384
)

// Watch says where a subscription starts.
type Watch struct {
	// Resume asks for the events after After, which was an id in Epoch if that is set.
	Resume   bool
	After    int64
	Epoch    string
	Backlog  int  // how many events may wait; zero means 256
	Snapshot bool // begin the live events with a session_snapshot
}

// Subscription is one reader of a session's events. It keeps the session open.
type Subscription struct {
	Epoch string

	session *hosted
	backlog int
	wake    sys.Signal

	// The Host's lock guards these.
	replay, queue []*Event
	waitingSince  time.Time // of the first in queue
	warned, ended bool
	follower      *Follower // nil unless it is one's
}

// Subscribe follows a session's events. The caller must call Close.
func (h *Host) Subscribe(id string, w Watch) (sub *Subscription, err error) {
	err = h.with(id, func(s *hosted) error {
		if len(s.subscribers) >= maxSubscribers {
			return session.Refuse(session.Unavailable, "subscriber_limit_exceeded", "the session has %d event streams open already", maxSubscribers).
				With("sessionId", id).With("limit", maxSubscribers).Retry(retryLater)
		}
		sub = &Subscription{Epoch: s.epoch, session: s, backlog: cmp.Or(w.Backlog, defaultBacklog), wake: sys.NewSignal()}
		if w.Resume {
			sub.replayLocked(w)
		}
		if w.Snapshot {
			sub.replay = append(sub.replay, sub.notice("session_snapshot", fields{
				"sessionId": id, "currentModelId": orNull(s.settings.model.Current), "currentApprovalMode": orNull(s.settings.mode.Current),
				"recordingDegraded": h.writes.degraded(id),
			}))
		}
		s.subscribers[sub] = true
		return nil
	})
	return sub, err
}

func (sub *Subscription) replayLocked(w Watch) {
	ring := &sub.session.ring
	from, resync := ring.firstID(), fields{"lastDeliveredId": w.After, "earliestAvailableId": ring.firstID()}
	switch {
	case w.Epoch != "" && w.Epoch != sub.Epoch:
		resync["reason"], resync["detail"] = "epoch_reset", "epoch_mismatch"
	case w.After > ring.lastID:
		resync["reason"] = "epoch_reset"
	case w.After+1 < from:
		resync["reason"] = "ring_evicted"
	default:
		from, resync = w.After+1, nil
	}
	if resync != nil {
		sub.replay = append(sub.replay, sub.notice("state_resync_required", resync))
	}
	events := ring.events[from-ring.firstID():]
	complete := fields{"replayedCount": len(events)}
	if len(events) > 0 {
		complete["lastReplayedEventId"], complete["lastEventId"] = ring.lastID, ring.lastID
	}
	sub.replay = append(append(sub.replay, events...), sub.notice("replay_complete", complete))
}

func (sub *Subscription) notice(kind string, data fields) *Event {
	return &Event{Type: kind, At: sub.session.host.Now(), Data: encode(data)}
}

func (sub *Subscription) offerLocked(e *Event) {
	if sub.ended {
		return
	}
	waiting := len(sub.queue)
	if waiting == 0 {
		sub.waitingSince = time.Now()
	}
	behind := waiting >= sub.backlog*3/4 && (waiting >= maxBurst || time.Since(sub.waitingSince) > patience)
	if behind && !sub.warned {
		sub.warned = true
		sub.queue = append(sub.queue, sub.notice("slow_client_warning", fields{"queueSize": waiting, "maxQueued": sub.backlog, "lastEventId": e.ID - 1}))
	}
	if behind && waiting >= sub.backlog {
		e, sub.ended = sub.notice("client_evicted", fields{"reason": "queue_overflow", "droppedAfter": e.ID - 1}), true
	}
	sub.queue = append(sub.queue, e)
	sub.wake.Raise()
}

// Next returns the events that are waiting, or none if none came within the given
// time. After the last it returns io.EOF.
func (sub *Subscription) Next(ctx context.Context, within time.Duration) ([]*Event, error) {
	h, timer := sub.session.host, time.NewTimer(within)
	defer timer.Stop()
	for {
		h.mu.Lock()
		events, ended := append(sub.replay, sub.queue...), sub.ended //nolint:gocritic // both are given away
		sub.replay, sub.queue, sub.warned = nil, nil, false
		h.mu.Unlock()
		if len(events) > 0 {
			return events, nil
		} else if ended {
			return nil, io.EOF
		}
		select {
		case <-sub.wake:
		case <-timer.C:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close ends the subscription, and with it a session that nobody else uses.
func (sub *Subscription) Close() {
	s := sub.session
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	delete(s.subscribers, sub)
	s.lastUsed = time.Now()
	s.closeIfLeftLocked()
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
