//go:build unix

package spool

import (
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/history/store"
)

func TestRescueKeepsTheWritesThatWait(t *testing.T) {
	ctx, folder := t.Context(), t.TempDir()
	damaged, rescued := filepath.Join(folder, "spool.db"), filepath.Join(folder, "new.db")
	history := &store.Store{} // nothing is sent to it
	s, err := Open(ctx, damaged, history)
	must(t, err)
	for range 3 {
		_, err := s.add(ctx, &item{Conversation: &conversation{SessionID: "hosted"}})
		must(t, err)
	}
	must(t, s.Close())
	data, err := os.ReadFile(damaged)
	must(t, err)
	clear(data[:4096])
	must(t, os.WriteFile(damaged, data, 0o600))

	if _, err := Open(ctx, damaged, history); !store.IsDamage(err) {
		t.Fatalf("opening it gave %v", err)
	}
	if writes, _, err := Rescue(ctx, damaged, rescued, history); writes != 3 || err != nil {
		t.Errorf("got %d writes, %v; want 3", writes, err)
	}
}
