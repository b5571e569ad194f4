package ingest

import (
	"cmp"
	"slices"
)

type lane uint8

const (
	notQueued lane = iota
	later          // sessions to read from their originals; newest first
	backlog        // found at the start; read newest first
	urgent         // changed since, or of a connected session; read in turn
	lanes
)

// queue orders the files that have something unread. A file's lane field is the
// truth; entries that it has since left are skipped.
type queue struct {
	// In the urgent lane the next is first, and in the others last.
	files   [lanes][]*file
	waiting [lanes]int
	// The lanes below lowest are not read, nor counted as waiting.
	lowest lane
}

func (q *queue) len() (n int) {
	for _, waiting := range q.waiting[max(q.lowest, later):] {
		n += waiting
	}
	return n
}

func (q *queue) push(f *file, to lane) {
	if f.lane >= to {
		return
	}
	q.drop(f)
	f.lane, q.files[to] = to, append(q.files[to], f)
	q.waiting[to]++
}

func (q *queue) sort(l lane) {
	slices.SortFunc(q.files[l], func(a, b *file) int { return cmp.Compare(a.modified, b.modified) })
}

func (q *queue) pop() *file {
	for from := urgent; from >= max(q.lowest, later); from-- {
		for q.waiting[from] > 0 {
			var f *file
			if all := q.files[from]; from == urgent {
				f, q.files[from] = all[0], all[1:]
			} else {
				f, q.files[from] = all[len(all)-1], all[:len(all)-1]
			}
			if f.lane == from {
				q.drop(f)
				f.lastLane = from
				return f
			}
		}
		q.files[from] = nil
	}
	return nil
}

// putBack returns a file that pop gave out to the lane that it came from.
func (q *queue) putBack(f *file) { q.push(f, f.lastLane) }

func (q *queue) drop(f *file) {
	if f.lane != notQueued {
		q.waiting[f.lane]--
	}
	f.lane = notQueued
}
