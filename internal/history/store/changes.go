package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/agent"
	"whowaits/internal/history/changes"
	"whowaits/internal/session"
)

// Changes returns what a session and its subagents edited, in session.ScopeTurn or session.ScopeSession,
// or session.ErrNotFound. For path, see session.NewChanges.
func (s *Store) Changes(ctx context.Context, id string, scope session.Scope, path string) (session.Changes, error) {
	return get(ctx, s, "read the changes of session "+id, func(t *tx) (session.Changes, error) {
		work, err := t.workOf(id, scope)
		if err != nil {
			return session.Changes{}, err
		}
		edits, err := t.edits(work)
		return changesOf(work[0], edits, path), err
	})
}

// SumUpTurn returns what a session's latest turn did and when that began, or session.ErrNotFound.
func (s *Store) SumUpTurn(ctx context.Context, id string) (sum session.TurnSummary, started session.Time, err error) {
	err = s.read(ctx, func(t *tx) error {
		work, err := t.workOf(id, session.ScopeTurn)
		if err != nil {
			return err
		}
		edits, err := t.edits(work)
		if err != nil {
			return err
		}
		c := changesOf(work[0], edits, "")
		sum, started = session.TurnSummary{Files: len(c.Files) + c.More, Added: c.Added, Removed: c.Removed}, work[0].Turn.Started
		test, err := t.lastTest(work)
		if test.outcome != "passed" || !slices.ContainsFunc(edits, test.precedes) {
			sum.Tests, sum.TestCommand = test.outcome, test.command
		}
		return err
	})
	return sum, started, err
}

// work is the part of one session that lies in a scope: its calls after a message, from a time on.
type work struct {
	*row
	after int
	since session.Time
}

// workOf returns the work of a session, and then that of its subagents.
func (t *tx) workOf(id string, scope session.Scope) ([]work, error) {
	r, err := t.row(id)
	if err != nil {
		return nil, err
	}
	own, since := work{row: r, after: r.Inherited}, session.Time(0)
	if scope == session.ScopeTurn {
		since = r.Turn.Started
		if own.after, err = t.turnStart(r); err != nil {
			return nil, err
		}
	}
	all, met := []work{own}, map[string]bool{r.ID: true}
	for i := 0; i < len(all); i++ {
		subagents, err := t.rows(`WHERE `+subagentOf+` ORDER BY started_at, id`, all[i].ID)
		if err != nil {
			return nil, err
		}
		for _, sub := range subagents {
			if !met[sub.ID] {
				met[sub.ID], all = true, append(all, work{sub, sub.Inherited, since})
			}
		}
	}
	return slices.Insert(slices.DeleteFunc(all[1:], func(w work) bool { return w.LastSeen < since }), 0, own), nil
}

// turnStart returns the message that opened a session's latest turn, or else the last that it inherited.
func (t *tx) turnStart(r *row) (start int, err error) {
	for end := r.Messages; end > r.Inherited && start == 0; {
		chunk, err := t.runWith(r.key, end)
		if err != nil {
			return 0, err
		}
		end = chunk.next - 1
		for chunk.next <= chunk.last {
			var m struct {
				Kind    session.Kind    `cbor:"1,keyasint"`
				At      session.Time    `cbor:"2,keyasint"`
				Purpose session.Purpose `cbor:"7,keyasint"`
			}
			if err := chunk.decode(&m); err != nil {
				return 0, err
			}
			if m.Kind == session.TurnStart && m.Purpose != session.Retrying || (m.Kind == session.Prompt || m.Kind == session.Brief) && m.At == r.Turn.Started {
				start = chunk.next - 1
			}
		}
	}
	return max(start, r.Inherited), nil
}

// runWith returns the chunk that has a message.
func (t *tx) runWith(key int64, seq int) (run, error) {
	r, err := t.run(`WHERE session = ? AND last_seq >= ? ORDER BY last_seq LIMIT 1`, key, seq)
	if err == nil && (r.next > seq || r.last < seq) {
		err = fmt.Errorf("%w: message %d is missing", errDamaged, seq)
	}
	return r, err
}

// pick returns some of a session's messages as they are stored. It spends little on those between.
func (t *tx) pick(key int64, seqs []int) (picked map[int]*session.Message, err error) {
	picked = make(map[int]*session.Message, len(seqs))
	var chunk run
	var skipped cbor.RawMessage
	for _, seq := range slices.Compact(slices.Sorted(slices.Values(seqs))) {
		if seq > chunk.last {
			chunk, err = t.runWith(key, seq)
		}
		for err == nil && chunk.next < seq {
			err = chunk.decode(&skipped)
		}
		if err != nil {
			return nil, err
		}
		picked[seq] = new(session.Message)
		if err := chunk.decode(picked[seq]); err != nil {
			return nil, err
		}
	}
	return picked, nil
}

// madeEdit is an edit, with the place of its call among its session's messages.
type madeEdit struct {
	changes.Edit
	seq int
}

// edits returns those that some work made, oldest first.
func (t *tx) edits(all []work) (edits []madeEdit, err error) {
	for _, w := range all {
		calls := slices.DeleteFunc(t.editingCalls(w.key), func(c callRow) bool { return c.seq <= w.after })
		var seqs []int
		for _, c := range calls {
			seqs = append(seqs, c.seq, c.result)
		}
		messages, err := t.pick(w.key, seqs)
		if err != nil {
			return nil, err
		}
		// Calls that were made together take effect in the order of their results.
		slices.SortFunc(calls, func(a, b callRow) int { return a.result - b.result })
		ids, directory, at := w.Numbering.IDs(), cmp.Or(w.Directory, all[0].Directory), session.Time(0)
		for _, c := range calls {
			call, result := messages[c.seq], messages[c.result]
			at = max(at, call.At, result.At) // so that a session's own order stands
			if at < w.since {
				continue
			}
			for _, e := range editsMade(call, result) {
				e.Path = tidyPath(e.Path, directory)
				if to := e.MovedTo(); to != "" {
					e.Note = session.NoteMovedTo + tidyPath(to, directory)
				}
				edits = append(edits, madeEdit{changes.Edit{FileEdit: e, At: at, By: session.EditRef{SessionID: w.ID, MessageID: ids.Of(c.seq)}}, c.seq})
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b madeEdit) int { return cmp.Compare(a.At, b.At) })
	return edits, t.err
}

// changesOf folds edits into the files of a session's own work.
func changesOf(own work, made []madeEdit, path string) session.Changes {
	edits := make([]changes.Edit, len(made))
	for i := range made {
		edits[i] = made[i].Edit
	}
	root := own.TopOr(own.Directory)
	if root != "" {
		root = tidyPath(root, "")
	}
	c := session.NewChanges(changes.Files(edits, root, path), path)
	c.Root = root
	return c
}

// testRun is a call of a test command. Its outcome and command are empty unless the record says how it ended.
type testRun struct {
	outcome, command string
	sessionID        string
	seq              int
	at               session.Time
}

// precedes reports whether r did not test an edit. Only times compare between two sessions.
func (r testRun) precedes(e madeEdit) bool {
	if e.By.SessionID == r.sessionID {
		return r.seq < e.seq
	}
	return r.at < e.At
}

// lastTest returns the latest run among some work.
func (t *tx) lastTest(all []work) (last testRun, err error) {
	for _, w := range all {
		messages := t.conversationOf(w.row)
		results := map[string]int{} // the latest of each call, or the one that failed
		for seq := w.Messages; seq > w.after; seq-- {
			m, err := messages.at(seq)
			if err != nil {
				return testRun{}, err
			}
			if m.Kind == session.Result && (results[m.CallID] == 0 || m.Failed) {
				results[m.CallID] = seq
			}
			if m.Kind != session.Call || m.Action == nil || m.At < max(w.since, last.at) || !changes.RunsTests(m.Action.Command) {
				continue
			}
			last = testRun{sessionID: w.ID, seq: seq, at: m.At}
			if results[m.CallID] != 0 {
				result, err := messages.whole(results[m.CallID])
				if err != nil {
					return testRun{}, err
				}
				last.outcome = changes.TestOutcome(&m.Message, &result.Message)
			}
			if last.outcome != "" {
				last.command = session.Excerpt(m.Action.Command, session.TitleLength)
			}
			break
		}
	}
	return last, nil
}

// editsMade is session.EditsMade, also for a call that was stored before there were actions.
func editsMade(call, result *session.Message) []session.FileEdit {
	if call.Action == nil {
		call = new(agent.Tools{}.Call("", call.Tool, call.Input))
	}
	return session.EditsMade(call, result)
}
