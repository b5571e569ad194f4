package ingest

import (
	"context"
	"database/sql"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// look queues what has changed in d. With list set, it goes over every session.
func (t *tree) look(ctx context.Context, d *database, list bool) error {
	defer d.snapshots.close()
	var grown []string
	var listings []agent.Listing
	var mark int64
	err := d.snapshots.read(ctx, func(tx *sql.Tx) (err error) {
		ctx := context.WithoutCancel(ctx)
		grown, mark, err = d.Grown(ctx, tx, d.mark)
		if err == nil && list {
			listings, err = d.List(ctx, tx)
		}
		return err
	})
	if err != nil {
		return err
	}
	if list {
		t.compareListings(d, listings)
	}
	d.mark = mark
	for _, id := range grown {
		if f := d.sessions[id]; f != nil {
			f.modified = session.Now()
			t.queue.push(f, urgent)
		} else if id != "" {
			t.queueSession(t.addSession(d, id), session.Now(), urgent)
		}
	}
	for f := range d.active {
		if f.isRecent() {
			t.queue.push(f, urgent)
		} else {
			delete(d.active, f)
		}
	}
	return nil
}

func (t *tree) compareListings(d *database, listings []agent.Listing) {
	present := make(map[*file]bool, len(listings))
	for _, l := range listings {
		f := d.sessions[l.ID]
		if f == nil {
			if l.ID == "" {
				continue
			}
			f = t.addSession(d, l.ID)
		}
		present[f] = true
		f.stamp = sessionStamp(l.Version, false)
		switch {
		case f.stamp == f.stored:
		case d.mark < 0 || f.stored.Changed == l.Version || f.stored == (store.Stamp{}):
			t.queueSession(f, l.Updated, backlog)
		default:
			t.queueSession(f, l.Updated, urgent)
		}
	}
	t.queue.sort(backlog)
	for _, f := range d.sessions {
		if !present[f] {
			t.remove(f)
		}
	}
}

func (t *tree) queueSession(f *file, modified session.Time, to lane) {
	f.modified = max(f.modified, modified)
	t.setPending(f, f.pending || t.known != nil || f.stored == (store.Stamp{}))
	t.queue.push(f, to)
}
