package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"whowaits/internal/session"
)

type callRow struct {
	seq, result int
	key         int64
}

// indexCalls records where the calls and results among messages lie, and what they edited.
// A later result replaces an earlier one only to say that the call failed.
func (t *tx) indexCalls(r *row, stored int, messages []session.Message) {
	var calls, earlier []callRow
	latest := map[string]int{}
	for i := range messages {
		m, seq := &messages[i], stored+i+1
		switch m.Kind {
		case session.Call:
			latest[m.CallID] = len(calls)
			calls = append(calls, callRow{seq: seq, key: int64(session.KeyOf(m.CallID))})
		case session.Result:
			if at, ok := latest[m.CallID]; ok {
				if calls[at].result == 0 || m.Failed {
					calls[at].result = seq
				}
				continue
			}
			c := callRow{result: seq}
			found := t.scan(`
				UPDATE calls SET result_seq = ? WHERE session = ? AND (result_seq = 0 OR ? = 1)
				AND seq = (SELECT MAX(seq) FROM calls WHERE session = ? AND call_key = ?) RETURNING seq`,
				[]any{seq, r.key, m.Failed, r.key, int64(session.KeyOf(m.CallID))}, &c.seq)
			if found {
				earlier = append(earlier, c)
			}
		}
	}
	var rows, edits []any
	for _, c := range calls {
		rows = append(rows, r.key, c.seq, c.key, c.result)
		if c.result != 0 {
			edits = appendEdits(edits, r, c.seq, &messages[c.seq-stored-1], &messages[c.result-stored-1])
		}
	}
	t.insertValues("calls", `session, seq, call_key, result_seq`, rows)
	t.insertValues("edits", editColumns, edits)
	t.reindexEdits(r, earlier)
}

// callOf returns the latest call with this id, among recent or else among the
// session's stored messages, or nil.
func (t *tx) callOf(key int64, stored int, recent []session.Message, id string) (*session.Message, error) {
	for i := range slices.Backward(recent) {
		if m := &recent[i]; m.Kind == session.Call && m.CallID == id {
			return m, nil
		}
	}
	var seq int
	if found, err := t.one(`SELECT seq FROM calls WHERE session = ? AND seq <= ? AND call_key = ? ORDER BY seq DESC LIMIT 1`,
		[]any{key, stored, int64(session.KeyOf(id))}, &seq); !found || err != nil {
		return nil, err
	}
	call, err := (&conversation{t: t, key: key}).at(seq)
	if err != nil {
		return nil, err
	}
	return &call.Message, nil
}

// CallFilter selects one page of a session's own tool calls.
type CallFilter struct {
	SessionID string
	Limit     int
	Before    int // only calls before the one with this id; zero for the first page
}

// Calls passes one page of calls to visit, latest first, each with its result
// or nil. It returns the session and whether more follow, or session.ErrNotFound.
func (s *Store) Calls(ctx context.Context, f CallFilter, visit func(call, result *session.Numbered)) (of session.Session, more bool, err error) {
	err = s.read(ctx, func(t *tx) error {
		r, err := t.row(f.SessionID)
		if err != nil {
			return err
		}
		messages, before := t.conversationOf(r), math.MaxInt
		if f.Before != 0 {
			before = messages.ids.Seq(f.Before)
		}
		var c callRow
		rows, err := collect(t, `SELECT seq, result_seq FROM calls WHERE session = ? AND seq > ? AND seq < ? ORDER BY seq DESC LIMIT ?`,
			[]any{r.key, r.Inherited, before, f.Limit + 1}, &c, &c.seq, &c.result)
		if err != nil {
			return err
		}
		of, more = r.Session, len(rows) > f.Limit
		for _, c := range rows[:min(len(rows), f.Limit)] {
			var result *session.Numbered
			if c.result != 0 {
				result, err = messages.whole(c.result)
				if err != nil {
					return err
				}
			}
			call, err := messages.whole(c.seq)
			if err != nil {
				return err
			}
			visit(call, result)
		}
		return nil
	})
	if err != nil {
		return session.Session{}, false, fmt.Errorf("read the calls of session %s: %w", f.SessionID, err)
	}
	return of, more, nil
}
