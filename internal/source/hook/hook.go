// Package hook carries what agents tell their hooks to the daemon.
//
// A hook never talks to the daemon. It folds its event into a small process file in the
// data folder, one for each agent process, which only this user can write. The
// daemon watches those files. So an agent never waits for the daemon, and a daemon
// that starts later finds the present status with its real date.
//
// An answer comes back the same way: see askFile. A hook prints only what the user
// answered, so no timeout, crash or restart allows or denies anything. In away mode a reply
// comes back like an answer, and a stop is a mark in the process file.
//
// Of a session in an excluded folder the files hold no readable text. What it asks is
// sealed for the running daemon, and the rest is left out: see publicKey.
//
// A hook that may not write to the data folder records in another: see Spare. One that
// fails leaves a Failure, which the next that succeeds removes.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/proc"
)

const (
	// maxPayload is far above any tool's output. A larger event is dropped.
	maxPayload = 64 << 20
	// recordTime is how long a hook may take to record its event, well within what agents give it.
	recordTime = 2 * time.Second
)

// Recorder records the events of one agent process.
type Recorder struct {
	Agent   agent.Agent // it must have Hooks
	Data    string      // the data folder
	Spare   string      // see Spare; empty if there is none
	Process proc.Identity
	Caller  agent.Caller
	// Behind is the parent of Process. Qwen Code runs some hooks from a helper
	// that ends with them, and the session is then that parent's.
	Behind int
	// MayHide says that the user lets a waiting hook hide the terminal's prompt. Watched
	// must then be set: it reports whether a daemon runs, to show the ask instead.
	MayHide bool
	Watched func() bool
	// MayAwaitReply says that the agent gives this hook the time to wait in away mode. Watched must then be set.
	MayAwaitReply bool
	// Excluded, if set, reports whether no text may be kept of the sessions of a directory.
	Excluded func(directory string) bool
}

// Serve records the payload that in holds or, for a plugin, each line until in
// ends. If that is an ask which can be answered, or a turn's end in away mode, it waits, and writes
// the user's answer to out. Any other call of a hook returns within a short time whatever happens.
func (r *Recorder) Serve(ctx context.Context, in io.Reader, out io.Writer) {
	if r.Agent.Hooks.Plugin != nil {
		if err := sys.Guarded(ctx, errCrashed, func() error { return r.servePlugin(ctx, in, out) }); err != nil && ctx.Err() == nil {
			r.noteFailure(ctx, err, false)
		}
		return
	}
	brief, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	got := sys.Guarded(brief, result{err: errCrashed}, func() result { return r.readOne(brief, in) })
	if got.err != nil && brief.Err() != nil {
		got.err = errTooSlow
	}
	r.report(ctx, got)
	if got.halt != nil {
		_ = json.NewEncoder(out).Encode(got.halt) // the agent may have left
	}
	if got.waiter != nil {
		defer func() { _ = recover() }() // an agent may take a crash for a refusal
		got.waiter.wait(ctx, func(reply any) bool { return json.NewEncoder(out).Encode(reply) == nil })
	}
}

// result is how the recording of one payload went.
type result struct {
	waiter *waiter // set if it has posted an ask
	halt   any     // if set, what ends a turn that the user has stopped
	err    error
	spared bool // in spite of err, it is recorded in the spare folder
}

// report leaves a trace of a failure, unless the hook was told to stop.
func (r *Recorder) report(ctx context.Context, got result) {
	if got.err != nil && ctx.Err() == nil {
		r.noteFailure(ctx, got.err, got.spared)
	}
}

func (r *Recorder) readOne(ctx context.Context, in io.Reader) result {
	var payload json.RawMessage
	if json.NewDecoder(io.LimitReader(in, maxPayload)).Decode(&payload) != nil {
		_, _ = io.Copy(io.Discard, in) // the agent may still be writing
		return result{err: errBadEvent}
	}
	return r.record(ctx, string(payload), session.Now())
}

// record records one payload that was sent at now. A payload that means nothing is no error.
func (r *Recorder) record(ctx context.Context, payload string, now session.Time) result {
	if !agent.ValidObject(payload) {
		return result{err: errBadEvent}
	}
	e := r.Agent.Hooks.Translate(gjson.Parse(payload), &r.Caller)
	for _, id := range []*string{&e.SessionID, &e.Subagent, &e.Parent, &e.Turn} {
		*id = session.Excerpt(*id, session.TitleLength)
	}
	if e.Kind == 0 || e.SessionID == "" {
		return result{}
	}
	if r.hasOtherRoute() {
		e.Stoppable, e.Attended, e.Followup = false, false, nil
	}
	got := r.recordIn(ctx, false, e, now)
	if got.err == nil {
		r.clearFailure()
	} else if r.needsSpare(got.err) {
		got.spared = r.recordIn(ctx, true, e, now).err == nil
	}
	return got
}

// recordIn records an event in the data folder, or else in the spare one.
func (r *Recorder) recordIn(ctx context.Context, spare bool, e agent.Event, now session.Time) (got result) {
	seed := session.Observation{
		Source: session.SourceHook, Client: r.Agent.Name, Terminal: session.TerminalOf(r.Caller.Getenv),
	}
	if r.Agent.Hooks.Plugin != nil {
		seed.Source = session.SourceAgent
	}
	own := folderOf(r.Data, r.Agent.Name)
	dir, process := own, r.Process
	if spare {
		dir, e.Offer, e.Followup, e.Halt = folderOf(r.Spare, r.Agent.Name), nil, nil, nil
	}
	if pf, err := readProcessFile(dir.processPath(r.Behind)); err == nil && pf.find(e.SessionID) >= 0 && pf.Process.Alive() {
		process = pf.Process
	}
	recorded := &event{Event: e}
	w := r.offer(&e, process)
	if w != nil {
		recorded.offerID = w.id
	}
	err := dir.edit(ctx, process.PID, func(pf *processFile) {
		if pf.Process.PID != process.PID || pf.Process.Start != process.Start || process.Start == "" && !pf.Process.Alive() {
			*pf = processFile{Process: process, Since: min(max(session.TimeOf(proc.StartedAt(process.PID)), 0), now)}
			pf.InTerminal = e.Sole && proc.HasTerminal(process.PID)
		}
		seed.PID, seed.HeldSince = process.PID, pf.Since
		concealed := false
		pf.record(recorded, seed, now, func(t *thread) {
			// Checked under the lock: a daemon that starts now has either published its exclusions, or will clear this text.
			concealed = spare || t.Removed || r.Excluded != nil && r.Excluded(t.Says.Directory)
			if concealed {
				t.conceal(own.daemonKey())
			}
		})
		if recorded.halted {
			got.halt = e.Halt
		}
		if w != nil && slices.Contains(pf.offers(), w.id) {
			_, a := pf.offered(w.id)
			w.since = pf.Since
			got.waiter, got.err = w, w.post(a, concealed)
		}
	})
	if err != nil || got.err != nil {
		return result{err: cmp.Or(err, got.err)}
	}
	return got
}
