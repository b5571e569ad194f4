package hook_test

import (
	"fmt"
	"testing"

	"whowaits/internal/agent/pi"
	"whowaits/internal/session"
)

// tell records a line of Pi's extension.
func (r *rig) tell(id, kind, fields string) {
	r.now += 1000
	must(r.t, r.Record(r.t.Context(), fmt.Sprintf(`{%s"type":%q,"session":%q,"cwd":"/src/shop","mode":"tui"}`, fields, kind, id), r.now))
}

func TestADialogOutsideATurnBeginsNone(t *testing.T) {
	r := newRig(t, pi.New)
	r.tell("s", "dialog", `"kind":"confirm","title":"Load the notes?",`) // another extension was told of the session first
	r.tell("s", "opened", "")
	r.expect("s blocked Load the notes?")
	r.equal(fmt.Sprint(r.last[0].Reason, " ", r.last[0].Started), "dialog 0")
	r.tell("s", "answered", "")
	r.expect("s idle")

	r.tell("s", "working", "")
	r.tell("s", "settled", `"stopReason":"stop","text":"Shipped.",`)
	ended := r.now
	r.tell("s", "dialog", `"kind":"custom",`)
	r.tell("s", "answered", "")
	r.expect("s working > s idle completed > s blocked completed > s idle completed")
	r.equal(fmt.Sprint(r.last[0].Ended, r.last[0].LastWords), fmt.Sprint(ended, "Shipped."))
}

func TestADialogInATurnIsAWaitThatIsOnlyShown(t *testing.T) {
	r := newRig(t, pi.New)
	r.tell("s", "working", "")
	r.expect("s working")
	for kind, reason := range map[string]session.Reason{"confirm": session.Permission, "select": session.Question} {
		r.tell("s", "dialog", `"kind":"`+kind+`","title":"Ship it?","inTurn":true,`)
		r.expect("s blocked Ship it?")
		r.equal(fmt.Sprint(r.last[0].Reason, " ", len(r.last[0].Asks)), string(reason)+" 0")
		r.tell("s", "answered", "")
		r.expect("s working")
	}
}

func TestHowAnExtensionsTurnEnds(t *testing.T) {
	for fields, want := range map[string]string{
		`"stopReason":"toolUse",`:                            "completed",
		`"stopReason":"aborted",`:                            "cancelled",
		`"stopReason":"error","error":"400: no such model",`: "error",
		`"stopReason":"error","error":"429: slow down",`:     "rate_limited",
	} {
		r := newRig(t, pi.New)
		r.tell("s", "working", "")
		r.tell("s", "settled", fields)
		r.expect("s working > s idle " + want)
	}
}

func TestATerminalsNextSessionTakesThePlaceOfTheLast(t *testing.T) {
	r := newRig(t, pi.New)
	r.tell("first", "opened", "")
	r.tell("second", "opened", "")
	r.tell("first", "closed", "")
	r.expect("first idle > second idle")
	r.tell("second", "closed", "")
	r.changes()
	r.equal(fmt.Sprint(len(r.last)), "0")
}
