package notify

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/history/store"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

// These end the log's entries of a message that is still owed to its target.
const (
	willRetry = "; it will be tried again"
	cutShort  = "the daemon stopped before it was delivered"
)

// mayHaveArrived is logged for a first attempt that our stop cut short, which is not repeated.
const mayHaveArrived = "the daemon stopped while it was being sent"

// alertLife is how long an alert of usage is worth sending late.
const alertLife = time.Hour

// owed are the deliveries that an earlier daemon left unfinished. The log is their only record.
type owed struct {
	before  session.Time // our start
	read    bool
	entries []store.NotifyEntry
}

// readOwed finds the messages whose last entry for a target says that they were still to be delivered.
func (n *Notifier) readOwed(ctx context.Context) {
	if n.owed.read || n.Store.Down() != nil {
		return
	}
	log, err := n.Store.NotifyLog(ctx, 0, store.NotifyLogSize)
	warn(ctx, err)
	n.owed.read = err == nil
	type delivery struct{ subject, channel, target string }
	met := map[delivery]bool{}
	for _, e := range log { // newest first
		d := delivery{e.SessionID, e.Channel, e.Target}
		if e.SessionID == "" {
			d.subject = e.Title
		}
		// An alert names no machine, and another one may still be trying it.
		abandoned := e.Reason == cutShort || strings.HasSuffix(e.Reason, willRetry) && (e.SessionID != "" || n.Claim == nil)
		if !met[d] && abandoned && e.At <= n.owed.before && !strings.HasPrefix(e.Reason, notCleared) {
			n.owed.entries = append(n.owed.entries, e)
		}
		met[d] = true
	}
}

// resend queues what is owed, for its own target alone. It needs no claim, since the message was ours.
func (n *Notifier) resend(ctx context.Context) {
	n.readOwed(ctx)
	due := n.takeOwed()
	if len(due) == 0 {
		return
	}
	for _, o := range n.outboxes(ctx) {
		for r, notes := range due {
			if r.channel == o.Channel && r.target == o.Target {
				p := &outgoing{Message: compose(notes, n.PublicURL, 0), notes: notes}
				p.ID, p.Tag = messageID(r.tag, r.decided), r.tag
				o.put(ctx, p)
			}
		}
	}
}

// repeat is one message to one target.
type repeat struct {
	tag             string
	decided         session.Time
	channel, target string
}

// takeOwed returns what can go now, keeps that of sessions which may still reappear, and drops the rest.
func (n *Notifier) takeOwed() map[repeat][]note {
	w, due := n.watcher, map[repeat][]note{}
	var later []store.NotifyEntry
	for _, e := range n.owed.entries {
		s, row := w.watches[e.SessionID], w.rows[e.SessionID]
		said := note{sessionID: e.SessionID, kind: channel.Kind(e.Kind), title: e.Title, body: e.Body}
		switch {
		case e.SessionID == "" && session.Now().Sub(e.At) < alertLife:
			due[repeat{digest(e.Title), e.At, e.Channel, e.Target}] = []note{said}
		case s == nil || s.told == nil || !s.restored || s.told.Tag == "" || e.At < s.told.At: // that need is over
		case s.told.open(row):
			r := repeat{s.told.Tag, s.told.At, e.Channel, e.Target}
			said.fragment = w.noteOf(row, row.Ask).fragment
			due[r] = append(due[r], said)
		default:
			later = append(later, e)
		}
	}
	n.owed.entries = later
	return due
}

// messageID is the same for every attempt at a message, also after a restart.
func messageID(tag string, decided session.Time) string {
	return uuid.NewSHA1(uuid.Nil, fmt.Append(nil, tag, " ", decided)).String()
}
