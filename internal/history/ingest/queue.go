package ingest

import (
	"cmp"
	"slices"
)

type lane uint8

const (
	notQueued lane = iota
	backlog        // found at the start; read newest first
	urgent         // changed since, or of a connected session; read in turn
)

// queue orders the files that have something unread. A file's lane field is the
// truth; entries that it has since left are skipped.
type queue struct {
	urgent  []*file
	backlog []*file // the next is last
	waiting int
	// shelved says that the backlog is not read, nor counted as waiting. Set it before any push.
	shelved bool
}

func (q *queue) len() int { return q.waiting }

// counts reports whether the files of a lane are waiting.
func (q *queue) counts(l lane) bool { return l == urgent || l == backlog && !q.shelved }

func (q *queue) push(f *file, to lane) {
	if f.lane >= to {
		return
	}
	if !q.counts(f.lane) && q.counts(to) {
		q.waiting++
	}
	if f.lane = to; to == urgent {
		q.urgent = append(q.urgent, f)
	} else {
		q.backlog = append(q.backlog, f)
	}
}

func (q *queue) sortBacklog() {
	slices.SortFunc(q.backlog, func(a, b *file) int { return cmp.Compare(a.modified, b.modified) })
}

func (q *queue) pop() *file {
	for q.waiting > 0 {
		var f *file
		from := urgent
		if len(q.urgent) > 0 {
			f, q.urgent = q.urgent[0], q.urgent[1:]
		} else {
			last := len(q.backlog) - 1
			f, q.backlog, from = q.backlog[last], q.backlog[:last], backlog
		}
		if f.lane == from {
			q.drop(f)
			f.lastLane = from
			return f
		}
	}
	if q.urgent = nil; !q.shelved {
		q.backlog = nil
	}
	return nil
}

// putBack returns a file that pop gave out to the lane that it came from.
func (q *queue) putBack(f *file) { q.push(f, f.lastLane) }

func (q *queue) drop(f *file) {
	if q.counts(f.lane) {
		q.waiting--
	}
	f.lane = notQueued
}
