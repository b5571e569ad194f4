package store

import (
	"testing"

	"whowaits/internal/session"
)

func TestARestedPoolHoldsNoBuffersAndGoesOnWorking(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "s", Batch: turn("one", session.Now())})
	before := r.texts("s")
	for _, p := range []*pool{r.writer, r.reader} {
		p.rest()
		for range cap(p.idle) {
			rested := <-p.idle
			held := rested.codec.encoder != nil || rested.codec.decoder != nil
			p.idle <- rested
			equal(t, "holds a codec", held, false)
		}
	}
	r.ingest(Update{SessionID: "s", Batch: turn("one", session.Now())})
	equal(t, "the conversation", r.texts("s"), append(before, before...))
}
