package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/sys"
)

// maxTurns bounds the files of a demo that is left running. It lasts a few hours.
const maxTurns = 200

// An actor is a live Claude Code session: a transcript and a status file.
type actor struct {
	*claudeFile
	hook    Hook
	away    func() bool
	seat    int
	started time.Time
}

func newActor(d *disk, hook Hook, away func() bool, seat int, t task, now time.Time) *actor {
	return &actor{claudeFile: newClaudeFile(d, t), hook: hook, away: away, seat: seat, started: now}
}

// report writes the status file. waitingFor is empty unless status is "waiting".
// It names no start time: the process is younger than the waits that it acts out.
func (a *actor) report(at time.Time, status, waitingFor string) {
	r := record{
		"pid": os.Getpid(), "sessionId": a.id, "cwd": a.task.directory(), "version": claudeVersion,
		"kind": "interactive", "entrypoint": "cli",
		"status": status, "statusUpdatedAt": at.UnixMilli(),
	}
	if waitingFor != "" {
		r["waitingFor"] = waitingFor
	}
	a.disk.replace(filepath.Join(".claude", "sessions", fmt.Sprintf("demo-%d.json", a.seat)), r)
}

// statusLine returns the input of the session's status line.
func (a *actor) statusLine() []byte {
	window := func(used int, left time.Duration) record {
		return record{"used_percentage": used, "resets_at": a.started.Add(left).Truncate(time.Hour).Unix()}
	}
	payload, _ := json.Marshal(record{
		"session_id": a.id, "context_window": record{"used_percentage": 11},
		"rate_limits": record{"five_hour": window(62, 3*time.Hour), "seven_day": window(28, 100*time.Hour)},
	})
	return payload
}

// begin writes t without its reply, as if its last step had ended ago before now.
func (a *actor) begin(t turn, ago time.Duration) time.Time {
	start := a.started.Add(-ago - t.duration() + stepTime)
	at := writeSteps(a, start, t)
	a.title(at, a.task.title)
	a.report(start, "busy", "")
	return at
}

// ask makes the call s and waits for a person. Once allowed, it ends the turn with reply.
func (a *actor) ask(at time.Time, s step, waitingFor, reply string) play {
	id := a.call(at, s)
	a.report(at, "waiting", waitingFor)
	return func(ctx context.Context) {
		fire := func(event string) gjson.Result {
			call := record{"tool_name": s.tool, "tool_input": a.input(s), "permission_suggestions": s.suggestions()}
			return a.fire(ctx, event, call).Get("hookSpecificOutput.decision")
		}
		decision := fire("PermissionRequest")
		if !decision.Exists() {
			return
		}
		if decision.Get("behavior").Str != "allow" {
			s.output, s.failed, reply = decision.Get("message").Str, true, "Understood. I have left it as it is."
		}
		a.report(time.Now(), "busy", "")
		fire("PostToolBatch")
		if sys.Sleep(ctx, 2*time.Second) {
			a.result(time.Now(), id, s)
			a.finish(reply)
			a.endTurn(ctx)
		}
	}
}

// fire runs the hook for an event with these further fields, and returns what it prints.
func (a *actor) fire(ctx context.Context, event string, fields record) gjson.Result {
	fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, a.id, a.task.directory()
	payload, _ := json.Marshal(fields)
	return gjson.ParseBytes(a.hook(ctx, "claude", payload))
}

// endTurn runs the hook of a turn's end, which waits in away mode, and plays a turn for each reply that it brings.
func (a *actor) endTurn(ctx context.Context) {
	for {
		_, reply, replied := strings.Cut(a.fire(ctx, "Stop", record{}).Get("reason").Str, "\n") // the first line says whose words follow
		t := turn{prompt: reply, steps: []step{a.task.check()}, reply: "I am only simulated, so I ran the checks again. They pass."}
		if !replied || !a.perform(ctx, t, tempo{step: 2 * time.Second}) {
			return
		}
		a.fire(ctx, "PostToolBatch", record{})
	}
}

// thenConverse returns part, which may be nil, followed by a wait for replies whenever the user is away.
func (a *actor) thenConverse(part play) play {
	return func(ctx context.Context) {
		a.fire(ctx, "SessionStart", record{"source": "resume"}) // or else its row advises setting up hooks
		if part != nil {
			part(ctx)
		}
		for sys.Sleep(ctx, time.Second) {
			if a.away() {
				a.endTurn(ctx)
			}
		}
	}
}

// finish ends the running turn.
func (a *actor) finish(reply string) {
	a.reply(time.Now(), reply)
	a.report(time.Now(), "idle", "")
}

// A tempo is how an actor spends its time.
type tempo struct {
	step    time.Duration // for each tool call
	rest    time.Duration // between turns
	approve time.Duration // for permission to edit or run; zero if it never asks
}

// perform plays t in real time, and reports whether it got to the end.
func (a *actor) perform(ctx context.Context, t turn, pace tempo) bool {
	a.prompt(time.Now(), t.prompt)
	a.report(time.Now(), "busy", "")
	for _, s := range t.steps {
		id := a.call(time.Now(), s)
		if pace.approve > 0 && (s.tool == "Edit" || s.tool == "Bash") {
			a.report(time.Now(), "waiting", "permission prompt")
			if !sys.Sleep(ctx, pace.approve) {
				return false
			}
			a.report(time.Now(), "busy", "")
		}
		if !sys.Sleep(ctx, pace.step) {
			return false
		}
		a.result(time.Now(), id, s)
	}
	a.finish(t.reply)
	return true
}

// carryOn plays follow-up turns until ctx ends or maxTurns is reached.
func (a *actor) carryOn(ctx context.Context, pace tempo) {
	for n := range maxTurns {
		if a.away() {
			a.endTurn(ctx)
		}
		if !sys.Sleep(ctx, pace.rest) || !a.perform(ctx, a.task.followUp(a.seat+n), pace) {
			return
		}
	}
}
