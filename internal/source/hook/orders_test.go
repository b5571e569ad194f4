package hook_test

import (
	"bufio"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/opencode"
)

func TestOrdersGoOnlyToAPluginThatTakesThem(t *testing.T) {
	bubble(t, opencode.New, func(r *rig) {
		in, plugin := io.Pipe()
		orders, out := io.Pipe()
		go r.Serve(r.t.Context(), in, out)
		feed, lines := r.feed.WithOrders(), bufio.NewReader(orders)
		send := func(format string, args ...any) {
			_, err := fmt.Fprintf(plugin, format+"\n", args...)
			must(r.t, err)
			synctest.Wait()
		}
		expectOffered := func(want bool) {
			r.changes()
			r.equal(fmt.Sprint(r.last[0].TakesReplies, r.last[0].TakesStops), fmt.Sprint(want, want))
		}
		result := make(chan error)
		expectOrder := func(want string) (id string) {
			line, err := lines.ReadString('\n')
			must(r.t, err)
			r.equal(gjson.Get(line, "reply").Raw, want)
			return gjson.Get(line, "ask").Str
		}
		reply := func() { result <- feed.Reply(r.t.Context(), r.last[0], "Go on") }
		const replied = `{"do":"reply","session":"s","text":"Go on"}`

		send(`{"type":"loaded"}`) // all that an earlier plugin says
		send(`{"type":"session.status","properties":{"sessionID":"s","status":{"type":"busy"}}}`)
		expectOffered(false)
		send(`{"orders":true}`)
		expectOffered(true)

		go reply()
		send(`{"receipt":%q,"ok":true}`, expectOrder(replied))
		must(r.t, <-result)

		// A receipt that comes too late is not taken for the next order's.
		go reply()
		late := expectOrder(replied)
		r.equal(fmt.Sprint(<-result), "the agent's hook does not respond; the agent may be suspended")
		send(`{"receipt":%q,"ok":true}`, late)
		go func() { result <- feed.Stop(r.t.Context(), r.last[0]) }()
		refused := expectOrder(`{"do":"stop","session":"s"}`)
		time.Sleep(time.Second)
		send(`{"receipt":%q,"ok":false}`, refused)
		r.equal(fmt.Sprint(<-result), "the agent did not take it from our plugin")

		must(r.t, plugin.Close())
		synctest.Wait()
		expectOffered(false)
	})
}
