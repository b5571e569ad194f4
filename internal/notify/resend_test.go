package notify

import (
	"testing"
	"time"

	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

func TestARetryOutlastsARestart(t *testing.T) {
	chat := &target{name: "webhook"}
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy, errBusy)
		row := asking("s", "ls")
		r.show(row)
		r.expect(grace)
		r.restart(row) // and it fails again
		r.restart()
		r.expect(time.Second)
		r.show(row)
		got := r.expect(time.Hour, "ask: ls")[0]
		other := chat.take()
		r.equal(other, []channel.Message{got}) // once, with the same id, tag and link

		r.restart(row)
		r.expect(time.Hour)
		r.show(in("s", session.Working))
		r.expect(time.Second, answered)
	}, func(o *Options) { o.Senders = append(o.Senders, chat) })
}

func TestARestartResendsOnlyWhatStillWaits(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy)
		waits := asking("a", "first")
		r.show(waits)
		r.show(asking("b", "second"))
		r.expect(grace)
		r.restart(waits, in("b", session.Working))
		r.expect(time.Hour, "ask: first")
	})
}

func TestARestartRepeatsNoFirstAttemptThatMayHaveArrived(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.hang(true)
		row := asking("s", "ls")
		r.show(row)
		r.expect(grace)
		r.phone.hang(false)
		r.restart(row)
		r.expect(time.Hour)
		r.logged("s failed " + mayHaveArrived)
	})
}

func TestAnAlertOutlastsARestart(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.phone.refuse(errBusy)
		r.sendAlert(r.running, alert{period{"day", session.Now().Add(time.Hour)}, note{kind: channel.Cost, title: "Today", body: "much"}})
		r.expect(time.Second)
		r.restart()
		r.expect(time.Second, "cost: much")
		r.restart()
		r.expect(time.Second)
	})
}
