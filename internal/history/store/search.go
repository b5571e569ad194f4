package store

import (
	"context"
	"errors"
	"fmt"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// searchBytes is how much text one search reads before it hands back a cursor. Only
// common words that seldom come together get that far.
const searchBytes = 48 << 20

// SearchFilter selects one page of hits. An empty field admits everything.
type SearchFilter struct {
	Query  search.Query
	Kinds  search.Kinds
	Limit  int
	Client *string
	// Project is a project or any folder, with those below it, or the last parts of one.
	Project      string
	Branch       string
	Machine      string       // an id or a name
	Since, Until session.Time // of the message; Until is not included
	// Before is the last session that the page before went through.
	Before *Position
	// SessionID asks for every hit in the messages of one session, above After,
	// or for its title if that is the only one of Kinds.
	SessionID string
	After     int

	machines machineSet
}

// Hit is a text that has all that a query asks for.
type Hit struct {
	Session *session.Session
	Kind    search.Kind
	Snippet search.Snippet
	Seq, ID int // of the message; zero for a title
	At      session.Time
	Tool    string

	key    int64
	callID string
}

// SearchPage is one page of hits. If More is set, the search goes on from Before
// or, within one session, from After.
type SearchPage struct {
	Hits   []Hit
	More   bool
	Before Position
	After  int
}

// Search returns the best hit of each session, the most recent first, or every hit of one.
func (s *Store) Search(ctx context.Context, f SearchFilter) (SearchPage, error) {
	if f.Query.Empty() {
		return SearchPage{}, nil
	}
	if f.Kinds == 0 {
		f.Kinds = search.AnyKind
	}
	// A slow search must not take the last connection from the pages and the index.
	select {
	case s.searches <- struct{}{}:
		defer func() { <-s.searches }()
	case <-ctx.Done():
		return SearchPage{}, ctx.Err()
	}
	sr := searchRun{SearchFilter: f, stopped: ctx.Err}
	return get(ctx, s, "search", func(t *tx) (page SearchPage, err error) {
		sr.t = t
		f.machines, err = t.machinesNamed(f.Machine)
		if err != nil {
			return page, err
		}
		if err := t.candidates(&f, sr.visit); err != nil && !errors.Is(err, errEnough) {
			return page, err
		}
		err = sr.nameTools()
		return sr.page, err
	})
}

func (f *SearchFilter) conditions() conditions {
	matching := conditions{}.and(`s.listed = 1`)
	if f.SessionID != "" {
		matching = conditions{}.and(`s.id = ?`, f.SessionID)
	}
	if f.Client != nil {
		matching = matching.and(`s.client = ?`, *f.Client)
	}
	if f.Branch != "" {
		matching = matching.and(`s.branch = ?`, f.Branch)
	}
	matching = matchFolder(f.Project).narrow(matching)
	if f.Since != 0 {
		matching = matching.and(`s.last_seen >= ?`, f.Since)
	}
	if f.Until != 0 {
		matching = matching.and(`s.started_at < ?`, f.Until)
	}
	return f.machines.narrow(matching, `s.machine`)
}

// Facets returns the projects of all sessions, and the branches of those in a
// project, each up to limit and the most recently active first.
func (s *Store) Facets(ctx context.Context, project string, limit int) (projects, branches []string, err error) {
	err = s.read(ctx, func(t *tx) error {
		distinct := func(column string, matching conditions) ([]string, error) {
			matching = matching.and(column + ` <> ''`)
			return selectAll[string](t, `SELECT `+column+` FROM sessions s`+matching.where()+` GROUP BY 1 ORDER BY MAX(s.last_seen) DESC, 1 LIMIT ?`,
				append(matching.args, limit)...)
		}
		projects, err = distinct(projectOf, (&SearchFilter{}).conditions())
		if err != nil {
			return err
		}
		branches, err = distinct(`s.branch`, (&SearchFilter{Project: project}).conditions())
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("list projects and branches: %w", err)
	}
	return projects, branches, nil
}
