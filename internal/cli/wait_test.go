package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func TestWhenAWaitIsOver(t *testing.T) {
	const now = 1000
	view := func(rows ...wire.Live) wire.LiveView {
		for i := range rows {
			rows[i].Connected = true
		}
		return wire.LiveView{Now: now, Index: wire.Progress{Complete: true}, Sessions: rows}
	}
	socket := t.TempDir()
	pane := func(target string) *wire.Terminal {
		return &wire.Terminal{Kind: "tmux", Target: target, Socket: socket}
	}
	var (
		working = view(wire.Live{ID: "s", Status: "working"})
		before  = view(wire.Live{ID: "s", Status: "idle", Outcome: "completed", Since: now, UpdatedAt: now - 2})
		after   = view(wire.Live{ID: "s", Status: "done", Since: now, UpdatedAt: now})
		queued  = view(wire.Live{ID: "s", Status: "done", Since: now, Queue: []string{"q"}})
		reply   = wire.Act{TS: now - 1, Decision: "reply", Text: "go on"}
	)
	asks := func(id string, answerable bool) wire.LiveView {
		return view(wire.Live{ID: "s", Status: "blocked", Since: now - 5, Ask: &wire.Ask{ID: id, Answerable: answerable}})
	}
	elsewhere := func(status string, reachable bool) wire.LiveView {
		v := view(wire.Live{ID: "s", Status: status, MachineID: "m"})
		v.Fleet = &wire.Fleet{Machines: []wire.Machine{{ID: "m", Reachable: reachable}}}
		return v
	}
	for name, c := range map[string]struct {
		views []wire.LiveView // one for each connection, which then ends; the wait must last until the last
		act   wire.Act
		item  wire.QueueItem
		want  string
	}{
		"a reply that does not show yet": {views: []wire.LiveView{before, before, working, after}, act: reply, want: "done"},
		"a reply that led to nothing":    {views: []wire.LiveView{before}, act: wire.Act{TS: now - 60, Decision: "reply", Text: "x"}, want: "idle"},
		"a reply that led to an ask":     {views: []wire.LiveView{asks("a", true)}, act: reply, want: "blocked"},
		"an answer, and then a new ask":  {views: []wire.LiveView{asks("a", true), asks("call", false), asks("b", true)}, act: wire.Act{TS: now - 1, Decision: "allow", AskID: "a"}, want: "blocked"},
		"a record that comes late":       {views: []wire.LiveView{view(wire.Live{ID: "s", Status: "idle", UpdatedAt: now}), after}, want: "done"},
		"a queued prompt":                {views: []wire.LiveView{queued, working, after}, want: "done"},
		"a prompt for much later":        {views: []wire.LiveView{queued}, item: wire.QueueItem{NotBefore: now + 3600}, want: "done"},
		"a session that ends":            {views: []wire.LiveView{working, view()}, want: "gone"},
		"a daemon that starts again":     {views: []wire.LiveView{working, {Now: now}, working, after}, want: "done"},
		"a machine out of reach":         {views: []wire.LiveView{elsewhere("unknown", false), elsewhere("done", true)}, want: "done"},
		"a placeholder": {want: "done", views: []wire.LiveView{
			view(wire.Live{ID: "s", Status: "working", Terminal: pane("w:@1.%1")}), view(wire.Live{ID: "real", Status: "done", Terminal: pane("%1")}),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var served atomic.Int32
			daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/api/events":
					_, _ = fmt.Fprintf(w, "event: snapshot\ndata: %s\n", agenttest.Line(c.views[min(int(served.Add(1)), len(c.views))-1]))
				case strings.HasSuffix(r.URL.Path, "/queue"):
					_, _ = fmt.Fprint(w, agenttest.Line(wire.Queue{Items: []wire.QueueItem{c.item}}))
				default:
					_, _ = fmt.Fprint(w, agenttest.Line(wire.ActPage{Answers: []wire.Act{c.act}}))
				}
			}))
			defer daemon.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			w := &waiter{row: wire.Live{ID: "s"}, connect: func() (*client.Client, error) { return client.New(daemon.URL, ""), nil }}
			agenttest.Must(t, w.wait(ctx))
			agenttest.Equal(t, "the status, and the views read", []any{w.row.Status, int(served.Load())}, []any{c.want, len(c.views)})
		})
	}
}
