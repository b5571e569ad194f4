package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

// UsageFilter selects tokens, and says what they cost.
type UsageFilter struct {
	Prices *cost.Table
	// From and Until are taken to the quarter of an hour. Zero leaves that end open.
	From, Until session.Time
	// Project is as in a ListFilter.
	Project string
	// Machine is an id or a name.
	Client, Machine, Model string
}

// quarters returns the first and the last quarter of an hour that f selects.
func (f *UsageFilter) quarters() (first, last int64) {
	return quarterOf(f.From), quarterOf(cmp.Or(f.Until, math.MaxInt32*quartersPerDay*quarterMS)) - 1
}

// narrow returns a visitor that passes on what f selects by time and model.
func (f *UsageFilter) narrow(visit visitTokens) visitTokens {
	first, last := f.quarters()
	return func(model string, quarter int64, used Used) {
		if first <= quarter && quarter <= last && (f.Model == "" || f.Model == model) {
			visit(model, quarter, used)
		}
	}
}

// Usage is what one model used in one project, in the quarter of an hour that begins at At.
type Usage struct {
	Client, Project, Model string
	At                     session.Time
	Used
}

// eachUsage visits all that f selects, in no order. It costs a row for each day and machine.
func (s *Store) eachUsage(ctx context.Context, f UsageFilter, visit func(*Usage)) error {
	return failedTo("read the usage", s.read(ctx, func(t *tx) error {
		machines, err := t.machinesNamed(f.Machine)
		if err != nil {
			return err
		}
		var u Usage
		p, enter := newPricer(f.Prices), f.narrow(func(model string, quarter int64, used Used) {
			u.Model, u.At, u.Used = model, session.Time(quarter*quarterMS), used
			visit(&u)
		})
		first, last := f.quarters()
		project := t.matchProject(f.Project)
		return t.eachSheet(first, last, machines, func(day int64, at place, packed []byte) error {
			of := session.Session{Details: session.Details{Directory: at.directory}, Place: session.Place{Project: at.project}}
			if f.Client != "" && f.Client != at.client || !project.matches(&of) {
				return nil
			}
			u.Client, u.Project = at.client, at.projectOrFolder()
			return p.eachOfDay(day, packed, enter)
		})
	}))
}

// Used sums all that f selects.
func (s *Store) Used(ctx context.Context, f UsageFilter) (sum Used, err error) {
	err = s.eachUsage(ctx, f, func(u *Usage) { sum = sum.Plus(u.Used) })
	return sum, err
}

// UsageRow is the usage that has one key.
type UsageRow struct {
	Key string
	Used
	Title, Client, Project string // of a session

	parentID string
}

// UsageBy sums what f selects by some key. The rows are in no order.
func (s *Store) UsageBy(ctx context.Context, f UsageFilter, keyOf func(*Usage) string) ([]*UsageRow, error) {
	rows := map[string]*UsageRow{}
	err := s.eachUsage(ctx, f, func(u *Usage) {
		key := keyOf(u)
		row := rows[key]
		if row == nil {
			row = &UsageRow{Key: key}
			rows[key] = row
		}
		row.Used = row.Plus(u.Used)
	})
	return slices.Collect(maps.Values(rows)), err
}

// UsageBySession is UsageBy with a session's id for the key, which also stands for its subagents at any
// depth. The filters hold for each subagent by itself, so the sum is that of Used.
func (s *Store) UsageBySession(ctx context.Context, f UsageFilter) ([]*UsageRow, error) {
	var selected conditions
	var middle int64
	err := s.read(ctx, func(t *tx) error {
		machines, err := t.machinesNamed(f.Machine)
		selected = t.matchProject(f.Project).narrow(machines.narrow(conditions{}.and(`1 = 1`), `machine`))
		if f.Client != "" {
			selected = selected.and(`client = ?`, f.Client)
		}
		t.scan(`SELECT COALESCE(((SELECT MIN(key) FROM sessions) + (SELECT MAX(key) FROM sessions)) / 2, 0)`, nil, &middle)
		return err
	})
	// Most of the time goes into SQLite's reading of the rows, so two connections take half each.
	var halves [2][]*UsageRow
	var failures [2]error
	var reading sync.WaitGroup
	for i, half := range []string{`key <= ?`, `key > ?`} {
		if err == nil {
			reading.Go(func() { halves[i], failures[i] = s.ownUsage(ctx, &f, selected, half, middle) })
		}
	}
	reading.Wait()
	return rollUp(slices.Concat(halves[:]...)), failedTo("read the usage of sessions", cmp.Or(err, failures[0], failures[1]))
}

// ownUsage returns a row for each session in a range of keys, without its subagents. One that is
// not selected gets no tokens, but may have to stand for a subagent that is.
func (s *Store) ownUsage(ctx context.Context, f *UsageFilter, selected conditions, keys string, bound int64) (all []*UsageRow, err error) {
	var read UsageRow
	var spending sql.RawBytes
	p, enter := newPricer(f.Prices), f.narrow(func(_ string, _ int64, used Used) { read.Used = read.Plus(used) })
	err = s.read(ctx, func(t *tx) error {
		return t.each(`
			SELECT id, parent_id, `+displayTitle+`, client, `+projectOf+`,
				CASE WHEN `+strings.Join(selected.parts, " AND ")+` THEN spending END
			FROM sessions s WHERE listed + 0 = 1 AND `+keys, // the sum rules out the indexes, which would only add to the reading
			append(slices.Clip(selected.args), bound), []any{&read.Key, &read.parentID, &read.Title, &read.Client, &read.Project, &spending},
			func() error {
				read.Used = Used{}
				err := p.eachOfSpending(spending, enter)
				all = append(all, new(read))
				return err
			})
	})
	return all, err
}

// rollUp adds each subagent to the session at the top of its line, and returns those that then have tokens.
func rollUp(all []*UsageRow) []*UsageRow {
	const deepest = 64 // beyond it the parents form a ring, and what they used stays wherever it has got to
	parents := map[string]*UsageRow{}
	for _, s := range all {
		parents[s.parentID] = nil
	}
	for _, s := range all {
		if _, named := parents[s.Key]; named {
			parents[s.Key] = s
		}
	}
	for _, s := range all {
		top := s
		for depth := 0; depth < deepest && parents[top.parentID] != nil; depth++ {
			top = parents[top.parentID]
		}
		if top != s {
			top.Used, s.Used = top.Plus(s.Used), Used{}
		}
	}
	return slices.DeleteFunc(all, func(s *UsageRow) bool { return s.Tokens == session.Tokens{} })
}
