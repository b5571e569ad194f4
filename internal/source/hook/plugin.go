package hook

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// pluginLink is the exchange with a plugin. For each answer it writes a line
// {"ask", "reply"}, and the plugin says how that went in a line {"receipt": ASK, "ok"}.
// A plugin that has sent {"orders": true} is also given orders, in the place of a reply.
type pluginLink struct {
	mu       sync.Mutex
	out      *json.Encoder
	receipts sync.Map // chan bool, by ask id
}

// servePlugin records each line of in, and waits on its asks until in ends.
func (r *Recorder) servePlugin(ctx context.Context, in io.Reader, out io.Writer) error {
	var waiters sync.WaitGroup
	defer waiters.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	link := &pluginLink{out: json.NewEncoder(out)}
	takeOrders := sync.OnceFunc(func() {
		waiters.Go(func() { r.takeOrders(ctx, func(o order) bool { return link.give(ctx, rand.Text(), o) }) })
	})
	steerable := r.Agent.Hooks.Steerable == nil || r.Agent.Hooks.Steerable(&r.Caller)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxPayload)
	for lines.Scan() {
		line := lines.Text()
		if receipt, ok := link.receipts.LoadAndDelete(gjson.Get(line, "receipt").Str); ok {
			receipt.(chan bool) <- gjson.Get(line, "ok").Bool()
			continue
		}
		if gjson.Get(line, "orders").Bool() && steerable {
			takeOrders()
		}
		got := r.record(ctx, line, session.Now())
		r.report(ctx, got)
		if w := got.waiter; w != nil {
			waiters.Go(func() { w.wait(ctx, func(reply any) bool { return link.give(ctx, w.id, reply) }) })
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errBadEvent
	}
	return nil
}

func (p *pluginLink) give(ctx context.Context, askID string, reply any) bool {
	receipt := make(chan bool, 1)
	p.receipts.Store(askID, receipt)
	p.mu.Lock()
	err := p.out.Encode(map[string]any{"ask": askID, "reply": reply})
	p.mu.Unlock()
	if err != nil {
		return false
	}
	select {
	case ok := <-receipt:
		return ok
	case <-ctx.Done():
		return false
	}
}
