package store

import (
	"whowaits/internal/history/search"
)

// addPostings adds a row to each bucket that has some.
func (t *tx) addPostings(byBucket []search.Postings) {
	var values []any
	for bucket, postings := range byBucket {
		if len(postings) > 0 {
			values = append(values, bucket, []byte(postings))
		}
	}
	t.insertValues(`postings`, `bucket, data`, values)
}

// compact merges the rows of the n buckets that have waited longest for it, less
// what they say of dropped texts. In time every bucket has its turn.
func (t *tx) compact(n int64) {
	dropped := t.idSet(`SELECT id FROM dropped_texts`)
	var keep func(document int64) bool
	if len(dropped) > 0 {
		keep = func(document int64) bool { return !dropped[document/documentsPerText] }
	}
	buckets, err := selectAll[int](t, `SELECT DISTINCT bucket FROM (SELECT bucket FROM postings ORDER BY id LIMIT ?) oldest`, n)
	t.fail(err)
	if len(buckets) == 0 {
		return
	}
	list, args := listOf(buckets)
	parts := map[int][]search.Postings{}
	var bucket int
	var data []byte
	t.fail(t.each(`SELECT bucket, data FROM postings WHERE bucket IN `+list+` ORDER BY bucket, id`, args, []any{&bucket, &data}, func() error {
		parts[bucket] = append(parts[bucket], data)
		return nil
	}))
	t.exec(`DELETE FROM postings WHERE bucket IN `+list, args...)
	merged := make([]search.Postings, search.Buckets)
	var merger search.Merger
	for bucket := range parts {
		merged[bucket], err = merger.Merge(parts[bucket], keep)
		t.fail(err)
	}
	t.addPostings(merged)
	t.exec(`DELETE FROM dropped_texts WHERE last_posting < (SELECT MIN(id) FROM postings)`)
}
