package host

import (
	"cmp"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// maxShownBytes bounds the turns that a session keeps for its followers. The oldest go
// first, and in the end even the running one, which is then read from the archive.
const maxShownBytes = 16 << 20

// stopNotices tell of a turn that was cut short, by its stop reason.
var stopNotices = map[string]string{
	cancelled:           "The turn was cancelled.",
	"max_tokens":        "The agent stopped at its limit of tokens.",
	"max_turn_requests": "The agent stopped at its limit of requests for one turn.",
	"refusal":           "The agent refused to go on.",
}

// Turn is a prompt and what came of it. A message's ID is its position in the turn, from 1.
type Turn struct {
	ID         string
	Start, End session.Time
	Messages   []session.Numbered
}

// Progress is what has happened in a session since a Follower last read.
type Progress struct {
	// Turns have only the messages that are new, changed or still unfinished.
	Turns   []Turn
	Running string // the id of the turn that is being followed
	Queue   []Pending
	Ending  *Ending // set once the session is over
}

// Ending tells a person how a session ended.
type Ending struct {
	Died bool
	Text string
}

// shownTurns are a session's latest turns. The Seq of a message is the revision that last changed it.
type shownTurns struct {
	turns           []*shownTurn
	revision, bytes int
}

type shownTurn struct {
	Turn
	revision, bytes int
}

// add puts m at the end of the latest turn, or replaces the call that it completes.
func (t *shownTurns) add(m session.Message, replaces bool) {
	if len(t.turns) == 0 {
		return
	}
	turn := t.turns[len(t.turns)-1]
	t.revision++
	turn.revision = t.revision
	switch {
	case m.Kind == session.TurnEnd:
		turn.End = m.At
	case replaces:
		for i, old := range slices.Backward(turn.Messages) {
			if old.Kind == session.Call && old.CallID == m.CallID {
				turn.Messages[i].Seq, turn.Messages[i].Message = t.revision, m
				break
			}
		}
	case !m.Kind.Hidden():
		turn.Messages = append(turn.Messages, session.Numbered{Seq: t.revision, ID: len(turn.Messages) + 1, Message: m})
	}
	size := entryBytes + len(m.Text) + len(m.Input)
	turn.bytes, t.bytes = turn.bytes+size, t.bytes+size
	for t.bytes > maxShownBytes {
		t.bytes -= t.turns[0].bytes
		t.turns = slices.Delete(t.turns, 0, 1)
	}
}

// unfinished returns the messages that the recorder has begun and not yet written.
func (s *recorder) unfinished() (messages []session.Message) {
	for _, c := range s.calls {
		if !c.written {
			messages = append(messages, c.message())
		}
	}
	if text := strings.TrimSpace(s.text.String()); text != "" {
		messages = append(messages, session.Message{Kind: s.message.Kind, At: s.message.At, Text: text})
	}
	return messages
}

// Follower reads a session as messages. The events of its Subscription say when to read again.
type Follower struct {
	*Subscription
	since    session.Time
	revision int
	left     *recorder // that of the conversation which it followed, once the session has moved on
}

// Follow returns a Follower of the turns that had not ended by since. The caller must call Close.
func (h *Host) Follow(id string, since session.Time) (*Follower, error) {
	sub, err := h.Subscribe(id, Watch{})
	if err != nil {
		return nil, err
	}
	f := &Follower{Subscription: sub, since: since}
	h.mu.Lock()
	moved := sub.session.id != id
	sub.follower = f
	h.mu.Unlock()
	if moved {
		f.Close()
		return nil, session.ErrNotFound
	}
	return f, nil
}

// leaveLocked ends f with the conversation, while the session goes on with another.
func (f *Follower) leaveLocked() {
	f.left = new(recorder{shown: f.session.recorder.shown})
	f.offerLocked(f.notice("session_moved", fields{}))
	f.ended = true
	delete(f.session.subscribers, f.Subscription)
}

// Read returns what is new since the last call.
func (f *Follower) Read() (p Progress) {
	s := f.session
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	shown := &cmp.Or(f.left, &s.recorder).shown
	for _, t := range shown.turns {
		if t.End != 0 && (t.revision <= f.revision || t.End <= f.since && f.revision == 0) {
			continue
		}
		turn := Turn{ID: t.ID, Start: t.Start, End: t.End}
		for _, m := range t.Messages {
			if m.Seq > f.revision {
				turn.Messages = append(turn.Messages, m)
			}
		}
		if t.End == 0 {
			p.Running = t.ID
			for i, m := range s.recorder.unfinished() {
				turn.Messages = append(turn.Messages, session.Numbered{ID: len(t.Messages) + 1 + i, Message: m})
			}
		}
		p.Turns = append(p.Turns, turn)
	}
	for _, prompt := range s.pending {
		if !prompt.Running {
			p.Queue = append(p.Queue, prompt.Pending)
		}
	}
	if f.left != nil {
		p.Queue, p.Ending = nil, &Ending{Text: "This conversation was cleared. It goes on in a new session."}
	} else if s.host.sessions[s.id] != s {
		p.Ending = &s.ending
	}
	f.revision = shown.revision
	return p
}
