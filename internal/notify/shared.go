package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"whowaits/internal/auth"
	"whowaits/internal/history/store"
)

// essentials is what must be known in order to send.
type essentials struct {
	PrivateKey    string                   `json:"PrivateKey"`
	PublicKey     string                   `json:"PublicKey"`
	Subscriptions []store.PushSubscription `json:"Subscriptions"`
	Mutes         []string                 `json:"Mutes"`
	// Marks are here only if the database is shared. Ours concern no other machine,
	// and must be kept during an outage too.
	Marks []store.NotifyMark `json:"Marks"`
}

// memory holds the essentials as they were last read, and keeps them in a memo if it has one.
type memory struct {
	memo auth.Memo

	mu   sync.Mutex
	last essentials
}

func (m *memory) get() essentials {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

// set applies change, which must replace a slice and not write to it.
func (m *memory) set(change func(*essentials)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.last)
	if m.memo == nil {
		return
	}
	if err := m.memo.Save(m.last); err != nil {
		slog.Warn("cannot keep what notifying needs in the data folder", "error", err)
	}
}

// Refresh reads what other daemons may have changed, so that it is known should the database go down.
func (n *Notifier) Refresh(ctx context.Context) error {
	_, unread := n.readOutboxes(ctx)
	_, err := n.mutes(ctx)
	return errors.Join(unread, err)
}

// agreeOnKeyLocked offers our Web Push key to the store, once, and takes the one that it keeps.
func (n *Notifier) agreeOnKeyLocked(ctx context.Context) error {
	setbacks := n.Store.Setbacks()
	if n.agreed && n.setbacks == setbacks {
		return nil
	}
	private, public, err := n.Store.PushKey(ctx, n.identity.PrivateKey, n.identity.PublicKey)
	if err != nil {
		return err
	}
	if public != n.identity.PublicKey {
		clear(n.browsers) // they sign with the other key
	}
	n.identity.PrivateKey, n.identity.PublicKey, n.agreed, n.setbacks = private, public, true, setbacks
	n.memory.set(func(e *essentials) { e.PrivateKey, e.PublicKey = private, public })
	return nil
}

// mutes returns the muted folders or, with an error, those that were last read.
func (n *Notifier) mutes(ctx context.Context) ([]string, error) {
	n.mutesMu.Lock()
	defer n.mutesMu.Unlock()
	mutes, err := n.Store.Mutes(ctx)
	if err == nil {
		n.memory.set(func(e *essentials) { e.Mutes = mutes })
	}
	return n.memory.get().Mutes, err
}

// setMarks replaces the marks of the given sessions. A nil one is removed.
func (n *Notifier) setMarks(ctx context.Context, marks map[string]*store.NotifyMark) {
	if n.Memo == nil {
		warn(ctx, n.Store.SetNotifyMarks(ctx, marks))
		return
	}
	n.memory.set(func(e *essentials) {
		e.Marks = slices.DeleteFunc(slices.Clone(e.Marks), func(m store.NotifyMark) bool { _, replaced := marks[m.SessionID]; return replaced })
		for id, m := range marks {
			if m != nil {
				e.Marks = append(e.Marks, *m)
				e.Marks[len(e.Marks)-1].SessionID = id // a placeholder's mark passes to the real session
			}
		}
	})
}
