package ingest

import (
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// host stores a turn as the host does, in two parts, dated about now by a clock that it moves on.
func (r *rig) host(id, prompt string, clock *agenttest.Clock) {
	r.T.Helper()
	at := session.TimeOf(clock.At)
	clock.At = clock.At.Add(10 * time.Second)
	for _, part := range [][]session.Message{
		{{Kind: session.TurnStart, At: at}, {Kind: session.Prompt, At: at, Text: prompt}},
		{{Kind: session.Reply, At: at + 4000, Text: "Done: " + prompt}, {Kind: session.Usage, At: at + 4000, Tokens: new(requests(1))}, {Kind: session.TurnEnd, At: at + 5000}},
	} {
		b := session.Batch{Details: session.Details{Client: "claude", Directory: "/src/shop"}}
		for _, m := range part {
			b.Add(m)
		}
		must(r.T, r.store.Transcribe(r.T.Context(), id, b))
		r.drain()
	}
}

func TestAHostedConversationHasAnOriginalOfOurOwn(t *testing.T) {
	r, clock := newRig(t), agenttest.LongAgo()
	r.sync()
	r.host("s", "again", &clock)
	r.host("s", "again", &clock)
	r.has("s", "again", "again")
	fresh := r.rebuilt()
	equal(t, "with its ids", fresh.messages("s"), r.messages("s"))
	fresh.host("s", "more", &clock)
	fresh.has("s", "again", "again", "more")

	must(t, r.store.NoteHosting(t.Context(), session.Hosting{SessionID: "branch", Agent: "claude", ForkedFrom: "s"}))
	r.drain()
	r.host("branch", "its own", &clock)
	r.has("branch", "its own")
}

func TestATranscriptTakesThePlaceOfTheHostedTurnsThatItHas(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.sync()
	both := func(prompt string) {
		hosted := c.Clock
		r.host("s", prompt+", as hosted", &hosted)
		r.Append(c.File(), c.Turn(prompt))
		r.sync()
		c.Clock = hosted
	}
	r.host("s", "before it wrote any", &c.Clock)
	both("one")
	both("two")
	r.has("s", "before it wrote any", "one", "two")

	must(t, os.Remove(r.Path(c.File())))
	r.sync()
	r.host("s", "one", &c.Clock) // it writes on to the deleted file
	both("three")
	r.has("s", "before it wrote any", "one", "two", "one", "three")
}

func TestAHostedTurnIsNotDoubledByATranscriptThatComesALineAtATime(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	r.sync()
	b, at := session.Batch{}, session.TimeOf(c.At)
	b.Add(session.Message{Kind: session.TurnStart, At: at})
	b.Add(session.Message{Kind: session.Prompt, At: at, Text: "one"})
	must(t, r.store.Transcribe(t.Context(), "s", b))
	for line := range strings.Lines(c.Meta(nil) + c.Turn("one")) {
		r.Append(c.File(), line)
		r.sync()
	}
	r.has("s", "one")
}
