// Package metrics answers Prometheus, from memory. Every label takes its values
// from a fixed set, so no request and no session can add to what is kept or shown.
package metrics

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"

	vm "github.com/VictoriaMetrics/metrics"
	"github.com/shirou/gopsutil/v4/process"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys/version"
)

// Page is the handler of /metrics. Any device may read it.
type Page struct {
	Hub      *live.Hub
	Store    *store.Store
	Requests *Requests
}

// ServeHTTP implements http.Handler.
func (p Page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var out bytes.Buffer
	describe(&out, "whowaits_build_info", "gauge", "Always 1; the labels say which build runs.")
	vm.WriteGaugeUint64(&out, fmt.Sprintf("whowaits_build_info{version=%q,goversion=%q}", version.String(), runtime.Version()), 1)
	gauge(&out, "whowaits_database_up", "0 while a shared database cannot be used.", truth(p.Store.Down() == nil))
	writeView(&out, p.Hub.View())
	p.Requests.write(&out)
	writeProcess(&out)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = out.WriteTo(w) // it fails only if the client has left
}

// writeView leaves out the sessions of other machines, so that a sum over daemons counts each once.
func writeView(w io.Writer, view live.View) {
	count, longest, now := map[session.Status]uint64{}, 0.0, session.Now()
	for _, row := range view.Rows {
		if row.Remote {
			continue
		}
		count[row.Status]++
		if row.Status == session.Blocked && row.Since != 0 {
			longest = max(longest, now.Sub(row.Since).Seconds())
		}
	}
	describe(w, "whowaits_sessions", "gauge", "This machine's sessions in the live view.")
	for _, status := range []session.Status{session.Blocked, session.Done, session.Working, session.Idle, session.Unknown} {
		vm.WriteGaugeUint64(w, fmt.Sprintf("whowaits_sessions{status=%q}", status), count[status])
	}
	gauge(w, "whowaits_longest_wait_seconds", "The longest wait of a blocked session whose start is known, or 0.", longest)
	gauge(w, "whowaits_index_transcripts_found", "Transcripts found.", float64(view.Progress.Total))
	gauge(w, "whowaits_index_transcripts_read", "Transcripts read.", float64(view.Progress.Done))
	gauge(w, "whowaits_reindex_sessions_queued", "Sessions to be read again from their originals, or 0 once all are.", float64(view.Progress.ReindexTotal))
	gauge(w, "whowaits_reindex_sessions_read", "Those of them that have been.", float64(view.Progress.ReindexDone))
	gauge(w, "whowaits_index_complete", "1 once all that was found is stored and searchable.", truth(view.Progress.Complete))
}

// writeProcess leaves out what the system does not tell.
func writeProcess(w io.Writer) {
	gauge(w, "go_goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()))
	self := &process.Process{Pid: int32(os.Getpid())}
	if times, err := self.Times(); err == nil {
		describe(w, "process_cpu_seconds_total", "counter", "User and system CPU time.")
		vm.WriteCounterFloat64(w, "process_cpu_seconds_total", times.User+times.System)
	}
	if memory, err := self.MemoryInfo(); err == nil {
		gauge(w, "process_resident_memory_bytes", "Resident memory.", float64(memory.RSS))
	}
	if open, err := self.NumFDs(); err == nil {
		gauge(w, "process_open_fds", "Open file descriptors.", float64(open))
	}
	gauge(w, "process_start_time_seconds", "When the process started, since the epoch.", startedAt.Seconds())
}

var startedAt = session.Now()

// describe writes a family's header, for which the library takes no text.
func describe(w io.Writer, name, kind, help string) {
	_, _ = fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func gauge(w io.Writer, name, help string, value float64) {
	describe(w, name, "gauge", help)
	vm.WriteGaugeFloat64(w, name, value)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
