package spool

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// Whatever a damaged item holds, it must not hold up the writes behind it.
func FuzzItem(f *testing.F) {
	f.Add([]byte(`{"Entries":[{"At":5,"SessionID":"s","From":"blocked","To":"working","PrevMS":3}]}`))
	f.Add([]byte(`{"Presence":[{"SessionID":"s","PID":1}]}`))
	f.Add([]byte(`{"Conversation":{"SessionID":"s","Batch":{"Messages":[{"Kind":"prompt","Text":"a"}]}}}`))
	f.Add([]byte(`{"Folding":{}}`))
	f.Add([]byte(`{"Act":{"SessionID":"s"}}`))
	history, err := store.Open(f.Context(), filepath.Join(f.TempDir(), "db"), session.Machine{ID: "m"})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = history.Close() })
	f.Fuzz(func(t *testing.T, data []byte) {
		var it item
		if json.Unmarshal(data, &it) != nil {
			return
		}
		if err := it.apply(t.Context(), history); err != nil && !store.Unfit(err) {
			t.Errorf("it would be tried for ever: %v", err)
		}
	})
}
