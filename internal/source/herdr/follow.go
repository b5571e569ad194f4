package herdr

import (
	"context"
	"reflect"
	"time"

	"whowaits/internal/session"
)

// follow records status events as they come, and reads after other events and
// on a timer. Dialogs raise no event, so they have a timer of their own.
func (w *watcher) follow(ctx context.Context, s *streams) error {
	// The first read is soon, for what changed before the status stream opened.
	lastRead, timer := time.Now(), time.NewTimer(w.pace.gap)
	defer timer.Stop()
	look := time.NewTicker(w.pace.look)
	defer look.Stop()
	for {
		var held []change
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-s.failed:
			w.record(s.drain()...)
			return err
		case <-s.wake:
			timer.Reset(w.pace.gap - time.Since(lastRead))
			continue
		case c := <-s.changes:
			// No event tells of /clear or a resume, so a new turn may be another
			// session's. A read shows whose it is.
			if p := w.paneSet.subject(c); p == nil || !p.opensTurn(statusOf(c.Status)) {
				w.record(c)
				continue
			}
			held = append(held, c)
		case <-look.C:
			w.look(ctx)
			w.update()
			continue
		case <-timer.C:
		}
		next, err := w.read(ctx, s, held)
		if err != nil {
			return err
		}
		lastRead = time.Now()
		timer.Reset(next)
	}
}

// read refreshes the panes, and then records the events that were held or have
// come meanwhile, also if it fails. It returns how long the next read may wait.
func (w *watcher) read(ctx context.Context, s *streams, held []change) (next time.Duration, err error) {
	began := session.Now()
	records, err := w.client.Agents(ctx)
	held = append(held, s.drain()...)
	defer w.record(held...)
	if err != nil {
		return 0, err
	}
	w.paneSet.read(records, session.Now())
	if len(held) == 0 && w.paneSet.overrule(began.Add(-w.pace.settle)) {
		if err := s.renew(ctx); err != nil { // a stream can stay open and say nothing
			return 0, err
		}
	}
	opened, err := s.cover(ctx, records)
	switch {
	case opened:
		return w.pace.gap, nil
	case w.paneSet.inDoubt():
		return w.pace.settle, err
	}
	return w.pace.poll, err
}

// record reports the panes, and then again after each event, so that a status
// is seen however short it was.
func (w *watcher) record(changes ...change) {
	w.update()
	for _, c := range changes {
		w.paneSet.hear(c)
		w.update()
	}
}

func (w *watcher) update() {
	if all := w.paneSet.observations(); !reflect.DeepEqual(all, w.reported) {
		w.report(w.sink.Update, all)
	}
}
