package notify

import (
	"slices"
	"testing"
	"time"

	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

var errBusy = &channel.Error{Reason: "busy", Retry: true}

func TestRetryAfterHoldsBackEveryRequest(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(&channel.Error{Reason: "busy", Retry: true, After: 10 * time.Minute})
		r.show(asking("a", "first"))
		r.expect(grace)
		r.show(asking("b", "second"))
		r.expect(9 * time.Minute)
		r.equal([]any{r.Test(r.Context())[0].Err.Error(), r.phone.tries()}, []any{"the service asked for a pause, of which 1m0s is left", 1})
		r.expect(time.Minute, "ask: second")
		r.expect(time.Second, "ask: first") // a retry gives way, and keeps to the service's pace
	})
}

func TestRetriesEnd(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(append(slices.Repeat([]error{errBusy}, len(backoff)+1), &channel.Error{Reason: "forbidden"})...)
		r.show(asking("a", "ls"))
		r.expect(time.Hour)
		r.show(asking("b", "ls"))
		r.expect(time.Hour)
		r.equal(r.phone.tries(), len(backoff)+2)
		r.logged("a failed busy; it will be tried again", "a failed busy", "b failed forbidden")
	})
}

func TestAnAnswerWithdrawsWhatHasNotArrived(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy)
		r.show(asking("s", "ls"))
		r.expect(grace)
		r.show(in("s", session.Working))
		r.expect(time.Hour)
		r.logged("s failed busy; it will be tried again", "s skipped "+errSettled.Error())
	})
}

func TestAHangingTargetDelaysNoOther(t *testing.T) {
	slow, chat := &target{name: "push", hangs: true}, &target{name: "webhook"}
	inFakeTime(t, func(r *rig) {
		for range 3 {
			r.show(asking("s", "ls"))
			r.expect(grace, "ask: ls")
			r.show(in("s", session.Working))
			r.expect(time.Second, answered)
		}
		r.equal([]int{slow.tries(), len(chat.take())}, []int{1, 3}) // and a webhook cannot clear
	}, func(o *Options) { o.Senders = append([]channel.Sender{slow, chat}, o.Senders...) })
}

func TestWithNoChannelTheLogSaysSo(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.show(asking("s", "ls"))
		r.expect(time.Hour)
		r.logged("s skipped no channel is set up")
	}, func(o *Options) { o.Senders = nil })
}

func TestARetryDelaysNoNewAsk(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy, errBusy, errBusy)
		r.show(asking("a", "first"))
		r.expect(30 * time.Second) // its fourth attempt is due at 82 s
		r.show(asking("b", "second"))
		r.expect(grace, "ask: second")
		r.expect(time.Minute, "ask: first")
	})
}

func TestARetryThatHangsDelaysNoNewAsk(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy)
		r.show(asking("a", "first"))
		r.expect(grace)
		r.phone.hang(true)
		r.expect(grace)
		r.phone.hang(false)
		r.show(asking("b", "second"))
		r.expect(grace, "ask: second")
		r.show(in("a", session.Working))
		r.expect(time.Second, answered) // the attempt that was abandoned may have arrived
		r.show(asking("a", "third"))
		r.expect(grace, "ask: third")
	})
}

func TestOnlyARepeatHasAnEarlierMessagesID(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy)
		r.show(asking("s", "ls"))
		r.expect(time.Hour, "ask: ls", "reminder: ls")
		r.Test(r.Context())
		ids := r.phone.triedIDs()
		r.equal([]any{len(ids), ids[0] == ids[1], len(slices.Compact(ids))}, []any{4, true, 3})
	}, func(o *Options) { o.Reminder = time.Minute })
}
