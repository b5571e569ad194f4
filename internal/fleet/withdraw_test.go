//go:build unix

package fleet

import (
	"context"
	"sync"
	"testing"

	"whowaits/internal/control"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

func TestAReaderThatLeavesStopsTheWorkOnTheOtherMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	r := &relayRig{T: t, owner: live.Member{Machine: session.Machine{ID: "s", Name: "server"}, Reachable: true}}
	db, err := store.Open(t.Context(), url, r.owner.Machine)
	r.must(err)
	r.must(db.Close())
	config, err := store.PostgresConfig(url)
	r.must(err)
	link, err := NewLink(t.Context(), config, r.owner.Machine)
	r.must(err)
	defer link.Pool.Close()

	caller, leave := context.WithCancel(t.Context())
	defer leave()
	stopped, listening := make(chan struct{}), sys.NewSignal()
	r.relay = NewRelay(link, func() *live.Fleet { return &live.Fleet{Machines: []live.Member{r.owner}} })
	r.requests = NewReceiver(link, func(ctx context.Context, _ control.Request) (control.Result, error) {
		leave()
		<-ctx.Done()
		close(stopped)
		return control.Result{}, ctx.Err()
	})
	link.Watch(func(down error) {
		if down == nil {
			listening.Raise()
		}
	})
	var running sync.WaitGroup
	defer running.Wait()
	ctx, end := context.WithCancel(t.Context())
	defer end()
	running.Go(func() { link.Run(ctx) })
	running.Go(func() { r.requests.Run(ctx) })
	<-listening
	for caller.Err() == nil { // on a slow machine, one may expire untaken
		_, _ = r.relay.Send(caller, r.owner.Machine, control.Request{Verb: "git_changes"})
	}
	<-stopped
}
