package store

import (
	"sync"
	_ "unsafe" // for go:linkname

	"modernc.org/memory"
)

// SQLite's allocator keeps up to 4 MiB of freed memory for each size of block, and its
// C library exports no malloc_trim. A test holds that these are still its variables.

//go:linkname sqliteHeap modernc.org/libc.allocator
var sqliteHeap memory.Allocator

//go:linkname sqliteHeapMu modernc.org/libc.allocatorMu
var sqliteHeapMu sync.Mutex

// trimSQLite returns to the system what SQLite has freed.
func trimSQLite() {
	sqliteHeapMu.Lock()
	defer sqliteHeapMu.Unlock()
	_ = sqliteHeap.Trim() // what cannot be unmapped is only not returned
}
