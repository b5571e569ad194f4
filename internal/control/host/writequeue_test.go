package host

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"whowaits/internal/session"
)

func TestAJournalThatCannotWriteStaysBoundedAndKeepsTheLastStatus(t *testing.T) {
	j, l := newWriteQueue(), &ledger{}
	for i := range maxChores {
		j.transcribe("s", session.Details{}, []session.Message{{Kind: session.Reply, Text: fmt.Sprint(i)}})
		j.report(session.Observation{SessionID: "s", Watermark: session.Time(i + 1)})
	}
	j.omit("s")
	if len(j.chores) != maxChores+1 || !j.degraded("s") {
		t.Errorf("%d writes wait; degraded: %v", len(j.chores), j.degraded("s"))
	}

	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() { j.run(ctx, l, l) })
	must(t, j.flush(ctx))
	stop()
	writer.Wait()
	if last := l.reports[len(l.reports)-2:]; last[0][0].Watermark != maxChores || len(last[1]) != 0 {
		t.Errorf("the Board was last told %+v", last)
	}
	if len(l.messages) != maxChores/2 || l.messages[7].Text != "7" || j.textBytes != 0 {
		t.Errorf("%d messages were stored, and %d bytes still count", len(l.messages), j.textBytes)
	}
}
