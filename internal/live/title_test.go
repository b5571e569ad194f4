package live

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/session"
)

// look answers the hub's queries with each of these statuses in turn, two seconds apart.
func (r *rig) look(statuses ...session.Status) {
	for _, status := range statuses {
		r.pass(2 * time.Second)
		for _, q := range r.hub.TitleQueries() {
			r.hub.NoteTitle(&q, status, false)
		}
	}
}

// askByHook starts a turn, and after a second has a hook tell of an ask.
func (r *rig) askByHook(change func(*session.Observation)) {
	o := says(session.Working)
	o.Source, o.Started, o.Heard = session.SourceHook, o.At, o.At
	r.report(o)
	r.pass(time.Second)
	o.Status, o.Reason, o.At, o.Heard = session.Blocked, session.Permission, session.Now(), session.Now()
	o.Ask = &session.Ask{ID: "a", Summary: "ping"}
	change(&o)
	r.report(o)
}

func TestATitleEndsAnApprovedWait(t *testing.T) {
	const asks, works, nothing = session.Blocked, session.Working, session.Unknown
	plain := func(*session.Observation) {}
	held := func(o *session.Observation) { o.Asks = []session.Ask{*o.Ask} }
	for name, c := range map[string]struct {
		hook     func(*session.Observation)
		looks    []session.Status
		timeline string
	}{
		"approved":               {plain, []session.Status{asks, works, works}, "working 1s blocked 4s working"},
		"work for a moment":      {plain, []session.Status{asks, works, nothing}, "working 1s blocked"},
		"a title that lags":      {plain, []session.Status{works, works, asks}, "working 1s blocked"},
		"approved before a look": {plain, []session.Status{works, works, works, works, works}, "working 1s blocked 0s working"},
		"a hook holds the ask":   {held, []session.Status{asks, works, works}, "working 1s blocked"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.askByHook(c.hook)
				r.look(c.looks...)
				r.equal("timeline", r.timeline(), c.timeline)
			})
		})
	}
}

func TestAWaitWithNoTitleSaysThatItMayBeOver(t *testing.T) {
	inRig(t, func(r *rig) {
		doubts := func() bool { return strings.Contains(r.row().WhyNot[session.CanAnswer], "may have been approved") }
		r.askByHook(func(*session.Observation) {})
		r.look(session.Blocked)
		r.equal("doubt with a title", doubts(), false)
		r.look(session.Unknown)
		r.status(session.Blocked)
		r.equal("doubt with none", doubts(), true)
	})
}

// callUnderLock has a session that only a lock and its transcript tell of make a call, a second into its turn.
func (r *rig) callUnderLock(missesPermissions bool) session.Observation {
	lock := session.Observation{
		SessionID: "s", Source: session.SourceProcess, Holder: "s", Status: session.Unknown, HeldSince: session.Now(), MissesPermissions: missesPermissions,
	}
	r.report(lock)
	r.transcript(prompt)
	r.pass(time.Second)
	call := bash("c", "make")
	call.Action = &session.Action{Kind: session.ActionCommand}
	r.transcript(call)
	return lock
}

func TestATitleShowsAWaitThatTheTranscriptLacks(t *testing.T) {
	inRig(t, func(r *rig) {
		r.callUnderLock(true)
		r.look(session.Blocked, session.Blocked)
		r.equal("ask", r.row().Ask.Summary, "Bash: make")
		r.look(session.Working)
		r.pass(time.Minute)
		r.look(session.Working)
		r.equal("timeline", r.timeline(), "working 1s blocked 6s working")
	})
}

func TestALookFromBeforeAResultIsNoNewWait(t *testing.T) {
	inRig(t, func(r *rig) {
		r.callUnderLock(true)
		r.look(session.Blocked)
		r.pass(time.Second)
		r.transcript(session.Message{Kind: session.Result, CallID: "c"}, bash("d", "ls"))
		r.equal("timeline", r.timeline(), "working 1s blocked 3s working")
	})
}

func TestAWaitInATitleKeepsItsStartOverARestart(t *testing.T) {
	inRig(t, func(r *rig) {
		lock := r.callUnderLock(true)
		r.look(session.Blocked)
		since := r.row().Since
		r.restart(lock)
		r.look(session.Blocked)
		r.equal("row", []any{r.row().Status, r.row().Since, r.timeline()}, []any{session.Blocked, since, "working 1s blocked"})
	})
}

func TestALongCallThatMayBeAWaitLeavesTheStatusUnknown(t *testing.T) {
	for misses, want := range map[bool]session.Status{true: session.Unknown, false: session.Working} {
		inRig(t, func(r *rig) {
			r.callUnderLock(misses)
			r.look(session.Unknown)
			r.status(session.Working)
			r.pass(longCall)
			r.look(session.Unknown)
			r.status(want)
			r.transcript(session.Message{Kind: session.Result, CallID: "c"})
			r.status(session.Working)
			r.transcript(answer, ends(session.Completed))
			r.status(session.Done)
		})
	}
}

func TestAPaneWhoseTitleNamesAnotherSessionIsGivenUp(t *testing.T) {
	inRig(t, func(r *rig) {
		own, other := says(session.Idle), says(session.Idle)
		own.Terminal, own.Title = session.Terminal{Kind: session.Tmux, Socket: "/s", Target: "%1", PID: 7}, "Beta"
		other.SessionID, other.Holder, other.Title = "other", "2", "Alpha"
		r.report(own, other)
		r.equal("queries with no doubt", len(r.hub.TitleQueries()), 0)
		for _, c := range []struct {
			namesOther bool
			want       session.Terminal
		}{{true, session.Terminal{}}, {false, own.Terminal}} {
			own.PaneDoubted = session.Now()
			r.report(own, other)
			queries := r.hub.TitleQueries()
			r.equal("queries", queries, []TitleQuery{{SessionID: "s", Client: "claude", Pane: own.Terminal, Name: "Beta", OtherNames: []string{"Alpha"}}})
			r.hub.NoteTitle(&queries[0], session.Unknown, c.namesOther)
			r.pass(titleLag)
			if c.namesOther {
				r.equal("after one look", []any{r.row().Terminal, len(r.hub.TitleQueries())}, []any{own.Terminal, 1})
				r.hub.NoteTitle(&queries[0], session.Unknown, true)
			}
			r.equal("pane and queries", []any{r.row().Terminal, len(r.hub.TitleQueries())}, []any{c.want, 0})
		}
	})
}
