package hook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	// A waiting hook looks for its answer often, which costs one system call, and for
	// a reason to leave less often, unless it holds up a terminal.
	lookEvery   = 200 * time.Millisecond
	reviewEvery = time.Second
	// waitTime ends a wait before the agent would, and would call it a failure.
	waitTime = agent.AskTime - time.Minute
	// restartTime is how long a prompt stays hidden with no daemon to show it.
	restartTime = time.Minute
	// promptTime is how long an agent may show no prompt, before or between prompts.
	promptTime = 3 * time.Second
)

// waiter waits for the answer to one ask, or for the reply to a finished turn.
type waiter struct {
	*Recorder
	id      string
	askFile askFile
	event   agent.Event
	owner   proc.Identity // the process whose process file has the ask
	since   session.Time  // when that process began
	reply   func(session.Answer) any

	posting postedAsk  // in the clear
	key     privateKey // opens the answer
	daemon  publicKey  // the daemon's when the ask was last posted

	prompted bool // the agent has been seen to show a prompt
	// When the terminal last showed a prompt, and when a daemon last ran.
	promptedAt, watchedAt time.Time
}

// offer returns a waiter for an event's ask, or nil if the ask is only to be shown.
func (r *Recorder) offer(e *agent.Event, owner proc.Identity) *waiter {
	if e.Kind == agent.Stopped {
		return r.replyWaiter(e, owner)
	}
	if e.Kind != agent.Asked || e.Offer == nil || len(e.Offer.Detail) > session.MaxAskDetail || r.Caller.Getenv("WHOWAITS_HOSTED") != "" {
		return nil
	}
	if r.Agent.Hooks.HidesPrompt && (!r.MayHide || !r.Watched()) {
		return nil
	}
	w := r.newWaiter(e, owner)
	w.reply = e.Offer.Reply
	return w
}

func (r *Recorder) newWaiter(e *agent.Event, owner proc.Identity) *waiter {
	id := rand.Text()
	return &waiter{Recorder: r, id: id, askFile: folderOf(r.Data, r.Agent.Name).askFile(id), event: *e, owner: owner}
}

// post writes the waiter's ask file. a is nil for one that waits for a reply.
func (w *waiter) post(a *ask, concealed bool) error {
	self, _ := proc.Identify(os.Getpid())
	private, public, err := newKeys()
	if err != nil {
		return err
	}
	w.key, w.daemon = private, w.folder().daemonKey()
	w.posting = postedAsk{Waiter: self, Key: public, Hidden: w.Agent.Hooks.HidesPrompt}
	if a != nil {
		w.posting.Ask = w.describe(a)
	}
	if concealed {
		return writeJSON(w.askFile.file(askSuffix), w.posting.conceal(w.daemon))
	}
	return writeJSON(w.askFile.file(askSuffix), w.posting)
}

// describe returns the waiter's ask, with the text that the process file has, or would have if it were not concealed.
func (w *waiter) describe(a *ask) session.Ask {
	o, asked := w.event.Offer, trimmed(w.event.Request)
	if a.Summary != "" {
		asked = a.request
	}
	action := o.Action.Bounded()
	if action != nil && action.Kind == session.ActionPlan {
		action = o.Action // it is no longer than the detail, which has a bound
	}
	return session.Ask{
		ID: w.id, Kind: a.Reason, Summary: asked.Summary, Options: asked.Options, At: a.At, Subagent: a.Asker,
		Action: cmp.Or(action, asked.Action), Detail: o.Detail, Choices: o.Choices, Questions: o.Questions,
	}
}

// reseal posts a concealed ask again for a daemon that has started since.
func (w *waiter) reseal(ctx context.Context) {
	daemon := w.folder().daemonKey()
	if daemon == nil || bytes.Equal(daemon, w.daemon) {
		return
	}
	err := w.folder().locked(ctx, w.owner.PID, func(string) error {
		var posted postedAsk
		if err := w.askFile.read(askSuffix, &posted); err != nil || !posted.Concealed {
			return err
		}
		return writeJSON(w.askFile.file(askSuffix), w.posting.conceal(daemon))
	})
	if err == nil {
		w.daemon = daemon
	}
}

// readAnswer returns the answer that the waiter has taken.
func (w *waiter) readAnswer() (answer session.Answer, ok bool) {
	var d delivery
	ok = w.askFile.read(takenSuffix, &d) == nil && w.key.open(d.Sealed, &answer)
	return answer, ok
}

func (w *waiter) folder() folder { return folderOf(w.Data, w.Agent.Name) }

// wait hands the reply to give, which reports whether the agent got it. It does so at
// most once, and only for an answer: however else it ends, the terminal decides.
func (w *waiter) wait(ctx context.Context, give func(reply any) bool) {
	defer w.askFile.remove(askSuffix)
	answer, ok := w.await(ctx)
	if !ok {
		return
	}
	if !give(w.reply(answer)) {
		w.askFile.remove(takenSuffix)
		return
	}
	w.askFile.move(takenSuffix, givenSuffix)
	// A plugin hears of the answer from its agent. A hook's agent says nothing until the tool ends.
	if w.Agent.Hooks.Plugin == nil {
		_ = w.folder().edit(ctx, w.owner.PID, func(pf *processFile) { pf.settle(w.id, answer.Interrupt, session.Now()) })
	}
}

func (w *waiter) await(ctx context.Context) (answer session.Answer, ok bool) {
	if w.Agent.Hooks.Plugin == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, waitTime)
		defer cancel()
	}
	// An agent that ends a hook may signal only the shell that ran it. A process that
	// records for itself, as the demo does, may outlive its own.
	parent := os.Getppid()
	orphaned := func() bool { return os.Getppid() != parent && w.owner.PID != os.Getpid() }
	w.promptedAt, w.watchedAt = time.Now(), time.Now()
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	var reviewed time.Time
	for {
		select {
		case <-ctx.Done():
			return answer, false
		case <-looks.C:
		}
		answered := w.askFile.has(answerSuffix)
		if !answered && w.event.Followup == nil && time.Since(reviewed) < reviewEvery {
			continue
		}
		reviewed = time.Now()
		open, over := w.review(reviewed)
		if over || orphaned() || ctx.Err() != nil {
			return answer, false
		}
		if answered && open && w.askFile.move(answerSuffix, takenSuffix) {
			return w.readAnswer()
		}
		w.reseal(ctx)
	}
}

// review reports whether the agent would take an answer now, and whether it never will.
func (w *waiter) review(now time.Time) (open, over bool) {
	hooks := w.Agent.Hooks
	if !w.askFile.has(askSuffix) || !w.owner.Alive() {
		return false, true
	}
	if followup := w.event.Followup; followup != nil {
		return true, !w.userIsAway() || followup.Queued(w.since)
	}
	if hooks.HidesPrompt {
		if w.Watched() {
			w.watchedAt = now
		}
		return true, now.Sub(w.watchedAt) > restartTime
	}
	if hooks.Prompting == nil {
		return true, false
	}
	switch prompting, known := hooks.Prompting(w.owner.PID); {
	case prompting:
		w.prompted, w.promptedAt = true, now
	case known && w.prompted, w.event.Subagent != "":
		// It was answered in the terminal, or it is a background subagent's, whose
		// prompt Claude Code holds back until this hook ends.
		return false, now.Sub(w.promptedAt) > promptTime
	}
	return true, false
}
