package store

import "slices"

// keySet is any number of session keys, in a form that a query can test cheaply. A database would index a long
// list anew for each query, so many keys go as a string of bytes, with a 1 at the place of each.
type keySet struct {
	before, after string // the condition, around a column
	args          []any
}

func (t *tx) keySetOf(keys []int64) keySet {
	const few = 128
	if len(keys) <= few {
		list, args := listOf(append(slices.Clip(keys), 0)) // a list cannot be empty, and no key is 0
		return keySet{after: ` IN ` + list, args: args}
	}
	var last int64
	t.scan(`SELECT COALESCE(MAX(key), 0) FROM sessions`, nil, &last)
	marks := make([]byte, last)
	for _, key := range keys {
		if 0 < key && key <= last {
			marks[key-1] = 1
		}
	}
	bytes := `BLOB`
	if t.remote {
		bytes = `BYTEA`
	}
	return keySet{`substr(CAST(? AS ` + bytes + `), CAST(`, ` AS INTEGER), 1) = ?`, []any{marks, []byte{1}}}
}

// narrow adds to c that a column has one of the keys.
func (s keySet) narrow(c conditions, column string) conditions {
	return c.and(s.before+column+s.after, s.args...)
}
