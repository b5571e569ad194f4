package agent

import (
	"slices"

	"whowaits/internal/session"
)

// recentLimit is far more than the responses or calls that are ever in flight.
const recentLimit = 128

// Recent remembers a value for the latest ids, in a size that a Parser can store.
type Recent[V any] []recentEntry[V]

type recentEntry[V any] struct {
	_     struct{} `cbor:",toarray"`
	Key   uint64
	Value V
}

// Find returns the value for id, or nil. The pointer is good until the next call of At.
func (r *Recent[V]) Find(id string) *V {
	key := session.KeyOf(id)
	for i, entry := range slices.Backward(*r) {
		if entry.Key == key && key != 0 {
			return &(*r)[i].Value
		}
	}
	return nil
}

// At returns the value for id, adding a zero one if there was none. The pointer
// is good until the next call.
func (r *Recent[V]) At(id string) (value *V, added bool) {
	if value := r.Find(id); value != nil {
		return value, false
	}
	*r = append((*r)[max(len(*r)-recentLimit+1, 0):], recentEntry[V]{Key: session.KeyOf(id)})
	return &(*r)[len(*r)-1].Value, true
}
