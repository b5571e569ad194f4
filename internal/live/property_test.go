package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"whowaits/internal/session"
)

// delivery is something that a source said at one time, and that arrives at another.
type delivery struct {
	due     time.Duration
	feed    string // empty for the transcript
	says    session.Observation
	message session.Message
}

type script struct {
	deliveries []delivery
	turns      int
	outcome    session.Outcome
}

// epoch is where fake time starts.
var epoch = session.TimeOf(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))

// scripts draws some turns, and what each source says of them: late, twice or out of order.
var scripts = rapid.Custom(func(t *rapid.T) (s script) {
	sources := rapid.SampledFrom([][]session.Source{
		{session.SourceAgent}, {session.SourceHook}, {session.SourceAgent, session.SourceHook},
		{session.SourceHerdr, session.SourceHook}, {session.SourceAgent, session.SourceHerdr, session.SourceHook},
	}).Draw(t, "sources")
	var clock, written time.Duration
	draw := func(label string, choices ...time.Duration) time.Duration {
		return rapid.SampledFrom(choices).Draw(t, label)
	}
	lag := func() time.Duration {
		return draw("lag", 0, 0, 20*time.Millisecond, 700*time.Millisecond, 3*time.Second, 20*time.Second)
	}
	tick := func() session.Time {
		clock += draw("pause", 5*time.Millisecond, 300*time.Millisecond, 2*time.Second, 10*time.Second)
		return epoch.Add(clock)
	}
	tell := func(truth session.Observation) {
		for _, source := range sources {
			o := truth
			o.SessionID, o.Holder, o.Source = "s", "1", source
			if source != session.SourceHook {
				o.Heard, o.Started, o.Ended, o.Outcome = 0, 0, 0, ""
			}
			for range rapid.IntRange(1, 3).Draw(t, "copies") {
				s.deliveries = append(s.deliveries, delivery{due: clock + lag(), feed: string(source), says: o})
			}
		}
	}
	write := func(m session.Message) {
		m.At, written = epoch.Add(clock), max(written, clock+lag()) // a file is read in order
		s.deliveries = append(s.deliveries, delivery{due: written, message: m})
	}

	tell(session.Observation{Status: session.Idle, At: tick()})
	s.turns = rapid.IntRange(1, 4).Draw(t, "turns")
	for range s.turns {
		began := tick()
		write(prompt)
		tell(session.Observation{Status: session.Working, At: began, Started: began, Heard: began})
		for range rapid.IntRange(0, 2).Draw(t, "asks") {
			asked := tick()
			tell(session.Observation{Status: session.Blocked, Reason: session.Permission, At: asked, Started: began, Heard: asked})
			tell(session.Observation{Status: session.Working, At: tick(), Started: began, Heard: asked})
		}
		ended := tick()
		s.outcome = rapid.SampledFrom([]session.Outcome{session.Completed, session.Cancelled, session.Failed}).Draw(t, "outcome")
		write(answer)
		write(ends(s.outcome))
		tell(session.Observation{Status: session.Idle, At: ended, Started: began, Ended: ended, Outcome: s.outcome})
	}
	slices.SortStableFunc(s.deliveries, func(a, b delivery) int { return cmp.Compare(a.due, b.due) })
	return s
})

func TestDisorderlySourcesLeaveAnOrderlyTimeline(t *testing.T) {
	for seed := range 100 {
		s := scripts.Example(seed)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inRig(t, func(r *rig) { s.check(r) })
		})
	}
}

func (s *script) check(r *rig) {
	r.hub.Update("lock", []session.Observation{{SessionID: "s", Holder: "1", Source: session.SourceProcess, Status: session.Unknown}})
	var watermark, over session.Time // over is the latest end that has been shown
	turnsEnded := 0
	look := func() {
		row := r.row()
		if row.Watermark != watermark {
			watermark, turnsEnded = row.Watermark, turnsEnded+1
		}
		if row.Status == session.Done {
			over = max(over, row.Since)
		}
		r.hub.mu.Lock()
		dated := r.hub.entries["s"].dated
		r.hub.mu.Unlock()
		if (row.Status == session.Working || row.Status == session.Blocked) && dated < over {
			r.t.Fatalf("%s as of %d revives a turn that was over at %d: %s", row.Status, dated-epoch, over-epoch, r.timeline())
		}
	}
	for _, d := range s.deliveries {
		r.pass(epoch.Add(d.due).Sub(session.Now()))
		look()
		if d.feed == "" {
			r.transcript(d.message)
		} else {
			r.hub.Update(d.feed, []session.Observation{d.says})
		}
		look()
	}
	r.pass(time.Minute)
	look()
	if turnsEnded > s.turns {
		r.t.Errorf("%d turns ended, of %d: %s", turnsEnded, s.turns, r.timeline())
	}
	if row := r.row(); (row.Status == session.Idle) != (s.outcome == session.Cancelled) || row.Outcome != s.outcome {
		r.t.Errorf("ends %s (%s) after a turn that was %s: %s", row.Status, row.Outcome, s.outcome, r.timeline())
	}

	r.must(r.hub.Flush(context.Background()))
	entries, err := r.store.Timeline(context.Background(), session.TimelineFilter{Limit: 1000})
	r.must(err)
	var last session.Transition
	for _, e := range slices.Backward(entries) {
		// A new ask restarts a wait, so a duration may be shorter than the gap.
		if e.To == last.To || e.From != last.To || e.PrevMS != nil && (*e.PrevMS < 0 || *e.PrevMS > int64(e.At-last.At)) {
			r.t.Fatalf("%+v does not follow %+v", e, last)
		}
		last = e
	}
}
