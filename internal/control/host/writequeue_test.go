package host

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"whowaits/internal/session"
)

func TestAQueueThatCannotWriteStaysBounded(t *testing.T) {
	l := &ledger{}
	q := newWriteQueue(l)
	say := func(id, text string) {
		q.transcribe(id, session.Details{}, []session.Message{{Kind: session.Reply, Text: text}})
	}
	for i := range maxWrites {
		say(fmt.Sprint(i), fmt.Sprint(i))
	}
	say("one too many", "lost")
	q.add(func(context.Context) { t.Error("a write beyond the bound was done") })
	say("0", strings.Repeat("x", maxTextBytes)) // it joins a write that waits
	say("1", "lost")
	if !q.degraded("one too many") || q.degraded("0") || !q.degraded("1") {
		t.Errorf("the sessions with a gap are %v", q.lossy)
	}

	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() { q.run(ctx) })
	must(t, q.flush(ctx))
	stop()
	writer.Wait()
	if len(l.messages) != maxWrites+1 || l.messages[8].Text != "7" || q.textBytes != 0 {
		t.Errorf("%d messages were stored, and %d bytes still count", len(l.messages), q.textBytes)
	}
}
