package host

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
	"whowaits/internal/session"
)

func TestWatermarkRisesWhateverTheClockDoes(t *testing.T) {
	t.Parallel()
	b := newBench(t, &ledger{})
	for _, step := range []struct {
		what        string
		clock, want int64
	}{
		{"before the session was created", -5000, 1}, {"standing still", -5000, 2}, {"going on", 100, 100}, {"standing still", 100, 101},
		{"jumping ahead", 9000, 9000}, {"corrected", 200, 9001}, {"caught up", 9500, 9500},
	} {
		b.clock.Store(benchStart + step.clock)
		stamp := b.Stamp()
		b.terminal(b.say("hello", 0))
		if got := int64(b.watermark()) - benchStart; got != step.want || b.Stamp() == stamp {
			t.Errorf("with a clock %s, got %d, want %d; the stamp went from %d to %d", step.what, got, step.want, stamp, b.Stamp())
		}
	}
}

func TestWatermarkRisesWhenNothingCanBeStored(t *testing.T) {
	t.Parallel()
	b := newBench(t, &ledger{failing: true})
	b.terminal(b.say("hello", 0))
	must(t, b.Flush(t.Context()))
	sub, err := b.Subscribe(b.id, Watch{Snapshot: true})
	must(t, err)
	events, err := sub.Next(t.Context(), time.Minute)
	must(t, err)
	got := gjson.GetBytes(events[0].Data, "[recordingDegraded,currentModelId,currentApprovalMode]").Raw
	if b.watermark() != benchStart+1 || got != `[true,"script","default"]` {
		t.Errorf("watermark %d, snapshot %s", b.watermark(), got)
	}
}

func TestAnAgentThatIgnoresACancelIsGivenUpOn(t *testing.T) {
	t.Parallel()
	b := newBench(t, &ledger{})
	stuck, expiring, next := b.say("[stuck]", 0), b.say("[stuck]", 200*time.Millisecond), b.say("hello", 0)
	_, err := b.Cancel(b.id, "")
	must(t, err)
	for id, want := range map[string]string{stuck: `["cancelled"]`, expiring: `["prompt_deadline_exceeded"]`, next: `["end_turn"]`} {
		if got := gjson.GetBytes(b.terminal(id).Data, "[stopReason,code]").Raw; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARevokedDevicesPromptsAreHeld(t *testing.T) {
	t.Parallel()
	b := newBench(t, &ledger{})
	var revoked atomic.Bool
	held := map[string]string{}
	b.OnQueue(func(id string) bool { return id != "phone" || !revoked.Load() }, func(p session.QueuedPrompt, gone bool) {
		if p.Problem != "" && !gone {
			held[p.Text] = p.Problem
		}
	})
	send := func(device, text string) string {
		receipt, err := b.PromptFrom(auth.Device{ID: device}, b.id, "", TextPrompt(text), 0)
		must(t, err)
		return receipt.PromptID
	}
	prompts := []string{send("phone", "[hang]"), send("phone", "push"), send("laptop", "hello"), send("phone", "deploy")}
	revoked.Store(true)
	_, err := b.Cancel(b.id, "")
	must(t, err)
	var ends []string
	for _, id := range prompts {
		ends = append(ends, gjson.GetBytes(b.terminal(id).Data, "[stopReason,code].0").Str)
	}
	agenttest.Equal(t, "ends", ends, []string{"cancelled", "device_revoked", "end_turn", "device_revoked"})
	const problem = "The device that queued it has been revoked."
	agenttest.Equal(t, "held", held, map[string]string{"push": problem, "deploy": problem})
}

func TestTheLastTurnStepsOnceAndIsStoredBeforeItsSessionGoes(t *testing.T) {
	t.Parallel()
	closeIt := func(b *bench) { must(b.t, b.Close(b.t.Context(), b.id, "")) }
	for name, end := range map[string]func(*bench){
		"closed":               func(b *bench) { b.say("[hang]", 0); b.say("queued", 0); closeIt(b) },
		"expired, then closed": func(b *bench) { b.terminal(b.say("[stuck]", time.Millisecond)); closeIt(b) },
		"crashed":              func(b *bench) { b.terminal(b.say("[crash]", 0)); _ = b.Close(b.t.Context(), b.id, "") },
	} {
		l := &ledger{}
		b := newBench(t, l)
		end(b)
		must(t, b.Flush(t.Context()))
		last := l.reports[len(l.reports)-2][0]
		if last.Watermark != benchStart+1 || last.Status != session.Idle || len(l.reports[len(l.reports)-1]) != 0 || l.flushed != len(l.reports)-1 {
			t.Errorf("%s: flushed after %d of %+v", name, l.flushed, l.reports)
		}
	}
}

func TestEveryPromptGetsOneTerminalWhateverRaces(t *testing.T) {
	t.Parallel()
	b := newBench(t, &ledger{})
	terminals := map[string]int{}
	for round := range 40 {
		var ids []string
		for i, text := range []string{"hello", "[late]", "[permission]", "[error]"} {
			ids = append(ids, b.say(text, time.Duration(1+(round*7+i*13)%20)*100*time.Microsecond))
		}
		_, err := b.RemovePrompt(b.id, ids[round%4], "")
		must(t, err)
		_, err = b.Cancel(b.id, "")
		must(t, err)
		for _, id := range ids {
			b.terminal(id)
		}
	}
	b.terminal(b.say("the last", 0))
	for _, e := range b.seen {
		if strings.HasPrefix(e.Type, "turn_") {
			terminals[e.PromptID]++
			if terminals[e.PromptID] > 1 {
				t.Errorf("a second terminal: %s", e.Data)
			}
		}
	}
}
