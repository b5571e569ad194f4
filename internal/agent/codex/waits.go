package codex

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// attend subscribes to the threads that wait, which makes the daemon repeat their
// open requests, and lets go of those that wait no more. It also looks for the terminals of new ones.
func (w *watch) attend(ctx context.Context) error {
	for id, t := range w.threads {
		w.findTerminal(ctx, id, t)
		var err error
		switch wanted := t.doing.waits() && t.described && !t.hidden; {
		case wanted && !t.subscribed && !t.refused:
			// Any other parameter would change the thread's settings.
			_, err = w.call(ctx, "thread/resume", object{"threadId": id, "excludeTurns": true})
			t.subscribed, t.refused = err == nil, err != nil
		case !wanted && t.subscribed:
			t.subscribed = false
			err = w.letGo(ctx, id)
		}
		if err := unlessRefused(err); err != nil {
			return err
		}
	}
	return nil
}

// receive keeps a request of a waiting thread. If we are not subscribed, we might
// not hear it settled, and a subscription will bring it again.
func (w *watch) receive(ctx context.Context, id string, n notice) {
	t := w.threads[id]
	if t == nil || !t.subscribed || slices.ContainsFunc(t.requests, func(r *request) bool { return r.id == n.id }) {
		return
	}
	r := newRequest(n, w.rules)
	t.requests = append(t.requests, r)
	if n.method != changeApproval {
		return
	}
	w.readers.Go(func() {
		changes, err := readChanges(ctx, w.socket, id, n.params.Get("itemId").Str)
		if err != nil {
			slog.Debug("cannot read the changes that Codex asks about", "thread", id, "error", err)
			return
		}
		_ = w.do(ctx, func(context.Context) error { // if the watch is over, so is the request
			r.showChanges(changes)
			return nil
		})
	})
}

// readChanges returns the changes of a pending item. The daemon shows them only with
// the thread's whole history, which may be slow or too long to read, so they get a
// connection of their own.
func readChanges(ctx context.Context, socket, threadID, itemID string) (changes gjson.Result, err error) {
	c, err := connect(ctx, socket, nil)
	if err != nil {
		return changes, err
	}
	defer c.close()
	answer, err := c.call(ctx, "thread/resume", object{"threadId": threadID})
	for _, turn := range answer.Get("thread.turns").ForEach {
		for _, item := range turn.Get("items").ForEach {
			if item.Get("type").Str == "fileChange" && item.Get("id").Str == itemID {
				changes = item.Get("changes")
			}
		}
	}
	return changes, err
}

// settle drops the requests that are over.
func (t *thread) settle(over func(*request) bool) {
	t.requests = slices.DeleteFunc(t.requests, func(r *request) bool {
		if !over(r) {
			return false
		}
		close(r.settled)
		return true
	})
}

// asks returns what can be answered for a top-level thread and its subagents, oldest first.
func (ts threads) asks(root *thread) (asks []session.Ask) {
	var open []*request
	for _, t := range ts {
		for _, r := range t.requests {
			if r.answerable() && ts.root(t) == root {
				if t != root {
					r.ask.Subagent = cmp.Or(t.nickname, "subagent")
				}
				open = append(open, r)
			}
		}
	}
	// The daemon counts its requests up, over all threads.
	slices.SortFunc(open, func(a, b *request) int {
		return cmp.Or(cmp.Compare(len(a.id), len(b.id)), cmp.Compare(a.id, b.id))
	})
	for _, r := range open {
		asks = append(asks, r.ask)
	}
	return asks
}

// unanswered returns the request behind an ask, or nil if it takes no answer from us.
func (ts threads) unanswered(askID string) *request {
	for _, t := range ts {
		for _, r := range t.requests {
			if r.ask.ID == askID && r.answerable() && !r.spent {
				return r
			}
		}
	}
	return nil
}
