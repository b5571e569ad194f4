package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// AwayMode keeps away mode in a file of the data folder, which hooks read.
type AwayMode struct {
	Data string
	// Obstacle, if set, says why no turn would wait, or returns "".
	Obstacle func() string
}

func (m AwayMode) path() string { return filepath.Join(m.Data, "away.json") }

// Get returns the present state. A file that cannot be read means off.
func (m AwayMode) Get() (away session.Away) {
	if readJSON(m.path(), &away) != nil || away.Until <= session.Now() {
		return session.Away{}
	}
	if m.Obstacle != nil {
		away.Problem = m.Obstacle()
	}
	return away
}

// Set stores a state. The hooks that wait follow it at their next look.
func (m AwayMode) Set(away session.Away) error {
	if away.Until == 0 { // a removal also works on a full disk
		if err := os.Remove(m.path()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(away)
	if err != nil {
		return err
	}
	return atomic.WriteFile(m.path(), bytes.NewReader(data))
}

// userIsAway reports whether away mode is on, with a daemon to bring a reply.
func (r *Recorder) userIsAway() bool { return AwayMode{Data: r.Data}.Get().Until != 0 && r.Watched() }

// replyWaiter returns a waiter for a reply to the turn that e ends, or nil if the hook is not to wait.
func (r *Recorder) replyWaiter(e *agent.Event, owner proc.Identity) *waiter {
	if e.Followup == nil || !r.MayAwaitReply || !r.userIsAway() {
		return nil
	}
	w := r.newWaiter(e, owner)
	w.reply = func(a session.Answer) any { return e.Followup.Reply(a.Message) }
	return w
}

// takesReplies reports whether a hook waits for a reply, or will once the running turn ends, so that one can be queued.
func (f *Feed) takesReplies(s *step) bool {
	if s.ReplyTo != "" {
		return folder(f.Dir).askFile(s.ReplyTo).awaited()
	}
	return s.Attended && s.Says.Running() && f.away.Get().Until != 0
}

var errNotWaiting = session.Refuse(session.Conflict, "not_replyable", "nothing was sent: this session takes a reply only while a finished turn waits for one")

// Reply implements session.Replier, for a turn whose hook waits in away mode.
func (f *Feed) Reply(ctx context.Context, w session.Observation, text string) error {
	pf, err := readProcessFile(folder(f.Dir).processPath(w.PID))
	if err != nil {
		return errNotWaiting
	}
	at := pf.find(w.SessionID)
	if at < 0 || pf.Threads[at].ReplyTo == "" {
		return errNotWaiting
	}
	err = f.Answer(ctx, w, session.Answer{Ask: session.Ask{ID: pf.Threads[at].ReplyTo}, Message: text})
	if errors.Is(err, session.ErrStaleAsk) {
		return errNotWaiting
	}
	return err
}
