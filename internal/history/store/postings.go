package store

import (
	"database/sql"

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

// leads holds, by text, the documents in which a query may match. For a title any will do.
type leads map[int64]search.Kinds

// leads returns the indexed texts that have all the keys, and those that are not indexed.
func (t *tx) leads(keys []search.Key) (found leads, err error) {
	for i, key := range keys {
		narrowed := leads{}
		var data sql.RawBytes
		if err := t.each(`SELECT data FROM postings WHERE bucket = ?`, []any{key.Bucket()}, []any{&data}, func() error {
			return search.Postings(data).Documents(key, func(document int64) {
				if text, kind := document/documentsPerText, search.Kind(document%documentsPerText); i == 0 || found[text].Has(kind) {
					narrowed[text] |= kind.Set()
				}
			})
		}); err != nil {
			return nil, err
		}
		found = narrowed
		if len(found) <= 1 {
			break
		}
	}
	var text int64
	return found, t.each(`SELECT id FROM texts WHERE backlog > 0`, nil, []any{&text}, func() error {
		found[text] = search.AnyKind
		return nil
	})
}
