package store

import (
	"reflect"
	"testing"
	"time"

	"modernc.org/libc"
	"modernc.org/memory"
)

func TestTrimmingReachesSQLitesOwnHeapAndLock(t *testing.T) {
	tls := libc.NewTLS()
	defer tls.Close()
	allocated := make(chan uintptr)
	sqliteHeapMu.Lock()
	go func() { allocated <- libc.Xmalloc(tls, 1<<20) }()
	select {
	case <-allocated:
		t.Fatal("the C library allocates without our lock")
	case <-time.After(50 * time.Millisecond):
	}
	sqliteHeapMu.Unlock()
	libc.Xfree(tls, <-allocated)

	trimSQLite()
	sqliteHeapMu.Lock()
	defer sqliteHeapMu.Unlock()
	equal(t, "the heap has been used", reflect.DeepEqual(&sqliteHeap, &memory.Allocator{}), false)
}
