package notify

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"whowaits/internal/live"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

const answered = "clear: No longer waiting"

func TestAnAskIsSentOnceAfterTheGraceAndClearedWhenAnswered(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.show(asking("a/b", "ls"))
		r.expect(grace - time.Millisecond)
		m := r.expect(time.Millisecond, "ask: ls")[0]
		r.equal([]any{m.Title, m.URL, m.Urgent}, []any{"Needs you: claude in shop · Fix VAT", "https://box.example/sessions/a%2Fb#ask=ls", true})
		r.expect(24 * time.Hour)
		r.show(in("a/b", session.Working))
		cleared := r.expect(0, answered)[0]
		r.equal([]string{cleared.Tag, cleared.Path}, []string{m.Tag, "/sessions/a%2Fb"})
		r.logged("a/b sent", "a/b cleared")
	})
}

func TestWhatSendsNothingSaysWhy(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		dialog, cancelled, muted := in("dialog", session.Blocked), in("cancelled", session.Idle), asking("muted", "ls")
		dialog.Reason, cancelled.Outcome, muted.Directory = session.Dialog, session.Cancelled, "/src/sho/deep"
		r.must(r.Mute(r.Context(), "/src/sho/", true))
		for _, row := range []*live.Row{
			asking("keyboard", "ls"), in("keyboard", session.Working), done("seen", session.Completed, ""), in("seen", session.Idle),
			in("cancelled", session.Working), cancelled, dialog, muted, done("unwanted", session.Failed, ""),
		} {
			r.show(row)
		}
		r.expect(time.Hour)
		r.logged(
			"keyboard skipped it was answered within the grace period", "seen skipped the result was seen within the grace period",
			"cancelled skipped the turn was cancelled", "dialog skipped "+isDialog, "muted skipped the project is muted",
			"unwanted skipped notify_events leaves out failed")
		r.show(asking("neighbour", "ls"))
		r.expect(grace, "ask: ls")
	}, func(o *Options) { o.Events, o.Reminder = []string{"ask", "finished"}, time.Minute })
}

func TestAHintIsSentOnceToThoseWhoAskForIt(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		for _, hint := range []string{"make failed 5 times in a row", "make failed 6 times in a row"} {
			row := in("s", session.Working)
			row.Hint = hint
			r.show(row)
			if strings.Contains(hint, "5") {
				r.equal(r.expect(grace, "runaway: "+hint)[0].Title, "Still working: claude in shop · Fix VAT")
			}
		}
		r.expect(time.Hour)
		r.show(in("s", session.Working))
		r.expect(0, "clear: It has moved on")
	}, func(o *Options) { o.Events = []string{"runaway"} })
}

func TestResults(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.show(done("s", session.Completed, "All green."))
		r.expect(grace, "finished: All green.")
		r.show(nil, "s")
		r.expect(time.Minute, "clear: Seen")
		r.show(done("s", session.RateLimited, ""))
		r.expect(time.Minute, "failed: The turn stopped at a rate limit")
		r.show(done("s", session.Failed, "API error"))
		r.expect(time.Minute, "clear: Seen", "failed: API error")
	})
}

func TestAHerdrDialogCountsOnceThoughItsSessionIsNamedLater(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		pane := in("pane", session.Blocked)
		pane.Source, pane.Reason, pane.Placeholder, pane.Terminal = session.SourceHerdr, session.Dialog, true, session.Terminal{Kind: session.Herdr, Target: "w1:p1"}
		named := asking("s", "ls")
		named.Terminal = pane.Terminal
		r.show(pane)
		r.expect(time.Minute, "ask: It waits for an answer")
		r.show(named, "pane")
		r.expect(time.Hour)
		r.restart(named)
		r.expect(time.Hour)
		r.show(in("s", session.Working))
		r.expect(0, answered)
		r.logged("s sent", "s cleared")
	})
}

func TestABetterSourceIsNoNewAsk(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row := asking("s", "from the transcript")
		r.show(row)
		r.expect(time.Minute, "ask: from the transcript")
		r.show(offering(row, ask("from the screen")))
		r.expect(time.Minute)
		r.show(in("s", session.Unknown))
		r.expect(time.Hour)
		r.show(nil, "s")
		r.expect(reappearTime - time.Second)
		r.show(offering(row, ask("from the hook")))
		r.expect(time.Hour)
		r.show(nil, "s")
		r.expect(reappearTime, answered)
	})
}

func TestAResizedPaneIsNoNewAsk(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row := asking("s", "")
		r.show(offering(row, ask("make install")))
		r.expect(time.Minute, "ask: make install")
		r.restart(offering(row, ask("make ins tall")))
		r.expect(time.Hour)
		r.show(offering(row, ask("make clean")))
		r.expect(time.Hour, answered, "ask: make clean")
	})
}

func TestEachAskOfOneWaitHasItsOwnGrace(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		for i := range 5 { // all answered at the keyboard
			r.show(asking("s", fmt.Sprint("step ", i)))
			r.expect(grace / 2)
		}
		r.expect(time.Minute, "ask: step 4")
		r.show(asking("s", "step 5"))
		r.expect(grace-time.Second, answered)
		r.expect(time.Second, "ask: step 5")
	})
}

func TestParallelAsks(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row, a, b := asking("s", "a"), ask("a"), ask("b")
		r.show(offering(row, a, b))
		r.expect(time.Minute, "ask: a (and 1 more)")
		r.show(offering(row, b))
		r.expect(time.Minute)
		c := ask("c")
		r.show(offering(row, b, c))
		r.expect(time.Hour, "ask: c (and 1 more)")
		r.show(offering(row, b, c, ask("answered at once")))
		r.show(offering(row, b, c))
		r.expect(time.Hour)
	})
}

func TestOneReminderAlsoAcrossRestarts(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row, result := asking("s", "ls"), done("result", session.Completed, "ok")
		r.show(row)
		r.show(result)
		r.expect(grace, "burst: Needs you: claude in shop · Fix VAT — ls\nFinished: claude in shop · Fix VAT — ok")
		r.restart(row, result)
		r.expect(time.Hour - time.Second)
		r.equal(r.expect(time.Second, "reminder: ls")[0].Title, "Still needs you: claude in shop · Fix VAT")
		r.expect(2 * time.Hour)
		r.restart(row, result)
		r.expect(24 * time.Hour)
	}, func(o *Options) { o.Reminder = time.Hour })
}

func TestASnoozedAskIsQuietUntilItWakes(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row := asking("s", "ls")
		r.show(row)
		r.expect(grace, "ask: ls")
		snoozed := *row
		snoozed.SnoozedUntil = session.Now().Add(2 * time.Hour)
		r.show(&snoozed)
		r.expect(time.Minute, answered)
		r.expect(2 * time.Hour)
		r.show(row)
		r.expect(grace, "ask: ls")
	}, func(o *Options) { o.Reminder = time.Hour })
}

func TestABurstIsMergedAndClearedWithItsLastSession(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		for i := range 3 {
			r.show(asking(fmt.Sprint(i), "ls"))
			time.Sleep(time.Second)
		}
		time.Sleep(grace)
		burst := r.phone.take()
		r.equal([]any{len(burst), burst[0].Title, burst[0].URL}, []any{1, "3 sessions: 3 waiting", "https://box.example/"})
		r.show(in("0", session.Working))
		r.show(in("1", session.Working))
		r.expect(time.Minute)
		r.show(in("2", session.Working))
		r.equal(r.expect(0, answered)[0].Tag, burst[0].Tag)
	})
}

func TestAFloodMakesFewMessagesOfBoundedSize(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		long := strings.Repeat("語", 1000)
		var row *live.Row
		for i := range 30 {
			row = done(fmt.Sprint(i), session.RateLimited, long)
			row.Client, row.Title, row.Directory = long, long, long
			r.show(row)
			time.Sleep(time.Second)
		}
		time.Sleep(time.Minute)
		messages, covered := r.phone.take(), 0
		for _, m := range append(messages, compose([]note{new(watcher).noteOf(row, nil)}, "", 0)) {
			covered += len(m.Sessions)
			if utf8.RuneCountInString(m.Title) > channel.MaxTitle || utf8.RuneCountInString(m.Body) > channel.MaxBody {
				r.Errorf("too long: %+v", m)
			}
		}
		r.equal([]int{len(messages), covered}, []int{4, 31})
	})
}

func TestRestart(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		row := asking("s", "ls")
		r.show(row)
		r.expect(time.Minute, "ask: ls")

		undated := offering(row, ask("another id"))
		undated.Since = 0
		r.restart(in("s", session.Working)) // the better source is late
		r.expect(reappearTime / 2)
		r.show(undated)
		r.expect(time.Hour)

		r.restart(asking("s", "asked meanwhile"))
		r.expect(time.Hour, answered, "ask: asked meanwhile")

		r.restart(in("s", session.Idle))
		r.expect(time.Hour, answered)
		marks, err := r.Store.NotifyMarks(r.Context())
		r.equal([]any{len(marks), err}, []any{0, nil})
	})
}

func TestFallingBehindTheHubLosesAndRepeatsNothing(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		told := asking("told", "ls")
		r.show(told)
		r.expect(grace, "ask: ls")
		r.show(done("seen", session.Completed, ""))
		r.mu.Lock()
		r.rows = []*live.Row{told, asking("missed", "pwd")}
		close(r.sub.Changes)
		r.mu.Unlock()
		r.expect(time.Hour, "ask: pwd")
	})
}

func TestSecretsAreHiddenBeforeTheCut(t *testing.T) {
	row := asking("s", strings.Repeat("x", 185)+"\n ghp_"+strings.Repeat("A", 36))
	row.Title = "use password=hunter2 \u202egnp.exe"
	n := new(watcher).noteOf(row, row.Ask)
	if !strings.HasSuffix(n.body, "x [redacted]") || !strings.HasSuffix(n.title, "password=[redacted] \uFFFDgnp.exe") {
		t.Errorf("got %+v", n)
	}
}

func TestAnAgentThatDiesInMidTurnIsAFailure(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.show(asking("a", "ls"))
		r.expect(grace, "ask: ls")
		r.show(done("a", session.Vanished, "I will list them"))
		r.expect(time.Second, answered)
		m := r.expect(grace, "failed: The agent exited before its turn was over")[0]
		r.equal(m.Title, "Ended in mid-turn: claude in shop · Fix VAT")
		r.show(done("b", session.FoundGone, ""))
		r.expect(grace, "failed: It was gone when watching resumed")
	})
}

func TestDismissingAnAskClearsItsNotification(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.show(asking("a", "ls"))
		r.expect(grace, "ask: ls")
		dismissed := in("a", session.Unknown)
		dismissed.Dismissed = true
		r.show(dismissed)
		r.expect(time.Second, answered)
	})
}
