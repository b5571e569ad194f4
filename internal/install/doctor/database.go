package doctor

import (
	"fmt"

	"whowaits/internal/fleet/spool"
)

// Database reports on a shared database. down is why it cannot be used, or nil.
// waiting is nil if there is no daemon to ask.
func Database(name string, down error, waiting *spool.Status) Source {
	line := Check{Name: "Connection", State: OK, Detail: "connected"}
	if down != nil {
		line.State, line.Detail = Broken, down.Error()
		line.Fix = "check the server, the network and the URL in WHOWAITS_DB or --db"
	}
	queue := Check{Name: "Spool", State: OK, Detail: "nothing is held up"}
	if waiting == nil {
		queue.State, queue.Detail = Unchecked, `needs "whowaits serve"`
	} else if waiting.Failure != nil {
		queue.State = Attention
		queue.Detail = fmt.Sprintf("writes that wait on this machine: %d, in %.1f of %d MiB", waiting.Writes, float64(waiting.Bytes)/(1<<20), spool.MaxBytes>>20)
		if down == nil {
			queue.State, queue.Detail = Broken, queue.Detail+"; "+waiting.Failure.Error()
		}
	}
	return Source{Name: "database", Label: "PostgreSQL", Found: true, Home: name, Checks: []Check{line, queue}, Skipped: []Skip{}}
}
