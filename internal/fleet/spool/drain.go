package spool

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	retryEvery = 250 * time.Millisecond
	sweepEvery = time.Minute
)

// Start has the spool drain until Close. Call it before the first write.
func (s *Spool) Start(ctx context.Context, view LiveView) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	s.view, s.stop = view, func() { cancel(); running.Wait() }
	running.Go(func() { s.drain(ctx) })
}

func (s *Spool) drain(ctx context.Context) {
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	defer s.sweep(context.WithoutCancel(ctx))
	for {
		wake, retry := s.wake, (<-chan time.Time)(nil)
		if err := s.Send(ctx); err != nil && ctx.Err() == nil {
			if s.Status().Failure == nil && !errors.Is(err, session.ErrNoDatabase) {
				slog.Error("cannot store live changes; they wait in the spool", "error", err)
			}
			s.update(func() { s.late, s.status.Failure = true, err })
			wake, retry = nil, time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-retry:
		case <-sweep.C:
			s.sweep(ctx)
		}
	}
}

// Send gives the database all that waits.
func (s *Spool) Send(ctx context.Context) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	for {
		var ticket store.Ticket
		var data []byte
		err := s.file.QueryRowContext(ctx, `SELECT run, seq, item FROM queue ORDER BY seq LIMIT 1`).Scan(&ticket.Run, &ticket.Seq, &data)
		if errors.Is(err, sql.ErrNoRows) {
			break
		} else if err != nil {
			return err
		}
		var it item
		if err := json.Unmarshal(data, &it); err != nil {
			slog.Error("dropping a damaged write from the spool", "error", err)
		} else if err := it.apply(store.Once(ctx, ticket), s.history); store.Unfit(err) {
			slog.Error("dropping a write that the database refuses", "error", err)
		} else if err != nil {
			return err
		}
		if _, err := s.file.ExecContext(context.WithoutCancel(ctx), `DELETE FROM queue WHERE seq = ?`, ticket.Seq); err != nil {
			return err
		}
		s.update(func() {
			s.done, s.status = ticket.Seq, Status{Writes: s.status.Writes - 1, Bytes: s.status.Bytes - int64(len(data))}
		})
	}
	var late bool
	s.update(func() { late, s.late = s.late, false })
	if late {
		s.view.Stored(nil, true) // lists that were read meanwhile lack something
	}
	return nil
}

func (it *item) apply(ctx context.Context, history *store.Store) error {
	switch {
	case it.Merge != nil:
		return history.MergePlaceholder(ctx, *it.Merge)
	case it.Act != nil:
		return history.AddAct(ctx, *it.Act)
	case it.Receipt != nil:
		return history.SaveReceipt(ctx, *it.Receipt)
	case it.Conversation != nil:
		return history.Transcribe(ctx, it.Conversation.SessionID, it.Conversation.Batch)
	case it.Unwatched != nil:
		return history.AddUnwatched(ctx, *it.Unwatched)
	case it.Presence != nil:
		return history.SavePresence(ctx, it.Presence)
	default:
		return history.AppendTimeline(ctx, it.Entries)
	}
}
