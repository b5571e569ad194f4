package catalog

import (
	"errors"
	"testing"

	"whowaits/internal/session"
)

func TestACursorIntoOurCopyEndsWithIt(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.host("s", 1000)
	for range 2 {
		must(t, r.Store.Transcribe(ctx, "s", r.say("ours", 2000)))
	}
	page, err := r.Transcript(ctx, TranscriptQuery{SessionID: "s", Limit: 1})
	must(t, err)
	for range 3 {
		r.index("s", r.say("theirs", 2000))
	}
	_, err = r.Transcript(ctx, TranscriptQuery{SessionID: "s", Limit: 1, Cursor: page.Next})
	if refusal, ok := errors.AsType[*session.Refusal](err); !ok || refusal.Code != "invalid_transcript_cursor" {
		t.Errorf("got %v", err)
	}
}
