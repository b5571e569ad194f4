package ingest

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkDatabase measures watching a database of 10,000 sessions.
func BenchmarkDatabase(b *testing.B) {
	r := newRig(b)
	o := r.OpenCode()
	o.Exec(`BEGIN`)
	for i := range 10_000 {
		id := fmt.Sprint("ses_", i)
		o.Session(id)
		for range 3 {
			o.Turn(id, "go")
		}
	}
	o.Exec(`COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`)
	began := time.Now()
	r.sync()
	first, d := time.Since(began), r.index.tree.databases[0]
	r.meter()

	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			r.glance()
		}
		b.ReportMetric(first.Seconds(), "s/first-index")
	})
	b.Run("turn", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			o.Turn(fmt.Sprint("ses_", i%10_000), "more")
			b.StartTimer()
			r.glance()
		}
	})
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			must(b, r.index.tree.look(b.Context(), d, true))
		}
	})
}
