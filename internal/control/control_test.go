package control

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

var (
	must  = agenttest.Must
	phone = auth.Device{ID: "d1", Name: "phone", Role: auth.Operator}
)

// rig is a Controller with a real hub and store, and is itself the source of the session "s".
type rig struct {
	*Controller
	t       *testing.T
	history *store.Store
	failure error

	mu        sync.Mutex
	delivered []string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	history, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"), session.Machine{ID: "m"})
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	r := &rig{t: t, history: history}
	r.Controller = New(Options{
		Hub: live.New(t.Context(), live.Options{Store: history}), Store: history, Prompts: history,
		Active: func(id string) bool { return id == phone.ID },
	})
	r.sources["rig"] = source{r}
	return r
}

func (r *rig) deliver(what string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.delivered = append(r.delivered, what)
	}
	return r.failure
}

type source struct{ *rig }

func (s source) Answer(_ context.Context, _ session.Observation, a session.Answer) error {
	return s.deliver(fmt.Sprintf("%s %t %s%v", a.Ask.ID, a.Allow, a.Choice.ID, a.Picks))
}

func (s source) Reply(_ context.Context, _ session.Observation, text string) error {
	return s.deliver(text)
}

func (r *rig) report(status session.Status, asks ...session.Ask) {
	r.Hub.Update("rig", []session.Observation{{
		SessionID: "s", Source: session.SourceAgent, Status: status, Reason: session.Permission, Asks: asks, Route: "rig", TakesReplies: true,
	}})
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

func (r *rig) try(request AnswerRequest) string {
	_, err := r.Answer(r.t.Context(), phone, "s", request)
	return codeOf(err)
}

func (r *rig) equal(got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatal(diff)
	}
}

const accepted = "<nil>"

func TestOfManyAnswersAtOnceOneApplies(t *testing.T) {
	r := newRig(t)
	for round := range 20 {
		id := fmt.Sprint("ask", round)
		r.report(session.Blocked, session.Ask{ID: id, Summary: "the same every time"})
		results := make([]string, 8)
		var taps sync.WaitGroup
		for i := range results {
			taps.Go(func() { results[i] = r.try(AnswerRequest{AskID: id, Allow: i%2 == 0}) })
		}
		taps.Wait()
		slices.Sort(results)
		r.equal(slices.Compact(results), []string{accepted, "stale_ask"})
		r.equal(len(r.delivered), round+1)
	}
	acts, err := r.history.Acts(t.Context(), "s", 0, 100)
	must(t, err)
	r.equal([]any{len(acts), acts[0].AskID, acts[0].DeviceName}, []any{20, "ask19", "phone"})
}

func TestAnAnswerNeverReachesAnotherAsk(t *testing.T) {
	r := newRig(t)
	r.report(session.Blocked, session.Ask{ID: "old"})
	r.report(session.Blocked, session.Ask{ID: "new"}, session.Ask{ID: "parallel"})
	r.equal(r.try(AnswerRequest{AskID: "old", Allow: true}), "stale_ask")
	r.equal(r.try(AnswerRequest{AskID: "parallel"}), accepted)
	r.equal(r.Hub.Row("s").Asks, []session.Ask{{ID: "new"}})
	r.report(session.Working, session.Ask{ID: "new"}) // answered in the terminal, unknown to its source
	r.equal(r.try(AnswerRequest{AskID: "new", Allow: true}), "stale_ask")
	r.equal(r.delivered, []string{"parallel false []"})
}

func TestAFailedDeliveryLeavesTheAskOpenAndNoRecord(t *testing.T) {
	r := newRig(t)
	r.report(session.Blocked, session.Ask{ID: "a"})
	r.failure = errors.New("broken pipe")
	r.equal(r.try(AnswerRequest{AskID: "a"}), "undelivered")
	r.failure = session.ErrStaleAsk
	r.equal(r.try(AnswerRequest{AskID: "a"}), "stale_ask")
	acts, _ := r.history.Acts(t.Context(), "s", 0, 1)
	r.equal([]int{len(acts), len(r.Hub.Row("s").Asks)}, []int{0, 0})
}

func TestWhatARequestMeans(t *testing.T) {
	choices := session.Ask{ID: "a", Choices: []session.Choice{{ID: "always", Allows: true, Lasting: true}, {ID: "once", Allows: true}, {ID: "no"}}}
	database := session.Query{Text: "Which?", Options: []session.QueryOption{{Label: "Postgres"}, {Label: "SQLite"}}}
	one, two := session.Ask{ID: "a", Questions: []session.Query{database}}, session.Ask{ID: "a", Questions: []session.Query{database, {Multiple: true}}}
	for i, c := range []struct {
		ask     session.Ask
		request AnswerRequest
		want    string
	}{
		{choices, AnswerRequest{Allow: true}, "a true once[]"},
		{choices, AnswerRequest{}, "a false no[]"},
		{choices, AnswerRequest{Allow: true, OptionID: "always"}, "a true always[]"},
		{choices, AnswerRequest{OptionID: "once"}, "invalid_answer"},
		{session.Ask{ID: "a"}, AnswerRequest{Allow: true, OptionID: "0"}, "invalid_answer"},
		{one, AnswerRequest{Allow: true, OptionID: "1"}, "a true [[SQLite]]"},
		{one, AnswerRequest{Allow: true, Answers: map[string][]string{"Which?": {" my own "}}}, "a true [[my own]]"},
		{one, AnswerRequest{Allow: true, Answers: map[string][]string{"0": {"Postgres", "SQLite"}}}, "invalid_answer"},
		{one, AnswerRequest{Allow: true}, "invalid_answer"},
		{one, AnswerRequest{}, "a false []"},
		{two, AnswerRequest{Allow: true, OptionID: "0"}, "invalid_answer"},
		{two, AnswerRequest{Allow: true, Answers: map[string][]string{"0": {"x"}, "1": {"y", "z"}}}, "a true [[x] [y z]]"},
	} {
		r := newRig(t)
		r.report(session.Blocked, c.ask)
		c.request.AskID = "a"
		got := r.try(c.request)
		if got == accepted {
			got = r.delivered[0]
		}
		if got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestAReplyIsRefusedWhileADialogIsOpen(t *testing.T) {
	r := newRig(t)
	reply := func(text string) string {
		_, err := r.Reply(t.Context(), phone, "s", ReplyRequest{Text: text})
		return codeOf(err)
	}
	r.equal(reply("hello"), "not_replyable")
	r.report(session.Blocked)
	r.equal(reply("hello"), "dialog_open")
	r.report(session.Working)
	r.equal([]string{reply(" \n"), reply("go on")}, []string{"empty_reply", accepted})
	r.equal(r.delivered, []string{"go on"})
}

func TestARepeatedReplyIsSentOnce(t *testing.T) {
	r := newRig(t)
	r.report(session.Idle)
	var taps sync.WaitGroup
	for _, id := range []string{"a", "a", "b", "a"} {
		taps.Go(func() {
			if act, err := r.Reply(t.Context(), phone, "s", ReplyRequest{Text: id, ID: id}); err != nil || act.Text != id {
				t.Errorf("got %v, %v", act, err)
			}
		})
	}
	taps.Wait()
	slices.Sort(r.delivered)
	r.equal(r.delivered, []string{"a", "b"})
}

func TestAReadOnlyDeviceDoesNothing(t *testing.T) {
	r, reader := newRig(t), auth.Device{Role: auth.ReadOnly}
	r.report(session.Blocked, session.Ask{ID: "a"})
	_, err := r.Answer(t.Context(), reader, "s", AnswerRequest{AskID: "a"})
	r.equal([]any{codeOf(err), codeOf(r.Close(t.Context(), reader, "s", "")), len(r.delivered)}, []any{"read_only", "read_only", 0})
}

func TestWhatARevokedDeviceQueuedIsHeld(t *testing.T) {
	r := newRig(t)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	r.Hub.Rebuild("rig", nil)
	running.Go(func() { r.Run(ctx) })
	r.report(session.Working)
	_, err := r.Reply(ctx, auth.Device{ID: "stolen", Role: auth.Operator}, "s", ReplyRequest{Text: "delete it all", Queue: true})
	must(t, err)
	_, changes := r.Hub.Subscribe()
	defer r.Hub.Unsubscribe(changes)
	r.report(session.Idle)
	for r.Hub.Row("s").Held == 0 {
		select {
		case <-changes.Changes:
		case <-time.After(time.Minute):
			t.Fatal("the prompt is not held")
		}
	}
	held, err := r.Queue(ctx, "s")
	must(t, err)
	r.equal([]any{held[0].Problem, len(r.delivered)}, []any{"It could not be sent: the device that queued it has been revoked.", 0})
}
