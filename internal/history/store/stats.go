package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"whowaits/internal/session"
)

// StatsFilter selects figures.
type StatsFilter struct {
	// Borders holds when each day begins, and then when the last one ends. They
	// are taken to the quarter of an hour.
	Borders           []session.Time
	Client, Directory string // empty for all
	// Machine is an id or a name. All of a session's figures go with its machine.
	Machine string
	// Open are the waits to add that have not ended yet, whichever machine is asked for.
	Open []OpenWait
}

// OpenWait is a wait that has lasted from Since to Now.
type OpenWait struct {
	MachineID, Client, Directory string
	Since, Now                   session.Time
	About                        session.Subject
}

// Spent is the time and the tokens that went into something.
type Spent struct {
	WorkingMS, WaitingMS int64
	Waits                int64
	Unknown              int64 // spans that are left out
	Tokens               session.Tokens
}

// Command is something that one client asks permission for. Name is empty if
// nobody saw what was asked.
type Command struct{ Client, Name string }

// Waited sums waits.
type Waited struct{ MS, Waits int64 }

// Tool is one client's tool.
type Tool struct{ Client, Name string }

// Called sums tool calls.
type Called struct{ Calls, Failures int64 }

// Stats is the figures of a range of days. Its maps hold no zeros.
type Stats struct {
	Total             Spent
	Days              []Spent
	Clients, Projects map[string]Spent
	Models            map[string]session.Tokens
	Commands          map[Command]Waited
	Tools             map[Tool]Called
	// AllClients and AllProjects are what the days hold with no filter, sorted.
	AllClients, AllProjects []string
}

// Stats reads the totals of some days. It costs a row for each day and machine, however many
// sessions there were.
func (s *Store) Stats(ctx context.Context, f StatsFilter) (Stats, error) {
	sum := newStatsSum(f)
	var open []OpenWait
	err := s.read(ctx, func(t *tx) error {
		var day int64
		var packed sql.RawBytes
		first, last := sum.borders[0]/quartersPerDay, (sum.borders[len(sum.days)]-1)/quartersPerDay
		machines, err := t.machinesNamed(f.Machine)
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(slices.Clone(f.Open), func(w OpenWait) bool { return machines != nil && !slices.Contains(machines, w.MachineID) })
		matching := machines.narrow(conditions{}.and(`day >= ? AND day <= ?`, first, last), `machine`)
		return t.each(`SELECT day, sheets FROM day_stats`+matching.where(), matching.args, []any{&day, &packed},
			func() error { return sum.addDay(day, packed) })
	})
	if err != nil {
		return Stats{}, fmt.Errorf("read the figures: %w", err)
	}
	for i := range open {
		sum.addOpen(&open[i])
	}
	return sum.stats(), nil
}

// sums holds figures by name.
type sums map[string]*figures

func (s sums) add(name []byte, f *figures) {
	if sum := s[string(name)]; sum != nil {
		sum.add(f)
	} else {
		s[string(name)] = new(*f)
	}
}

// byMeasure holds the figures of each measure, over all its names.
type byMeasure [toolCalls + 1]figures

// clientSum is one client's figures, by project and by name.
type clientSum struct {
	projects map[string]*projectSum
	named    [toolCalls + 1]sums
}

type projectSum struct {
	byMeasure
	occurs bool // within the days, be it filtered out
}

// statsSum adds up packed days without unpacking them into cells.
type statsSum struct {
	StatsFilter
	borders []int64 // in quarters
	days    []byMeasure
	clients map[string]*clientSum
}

func newStatsSum(f StatsFilter) *statsSum {
	s := &statsSum{StatsFilter: f, days: make([]byMeasure, len(f.Borders)-1), clients: map[string]*clientSum{}}
	for _, border := range f.Borders {
		s.borders = append(s.borders, quarterOf(border))
	}
	return s
}

func (s *statsSum) sumsOf(client, directory []byte) (*clientSum, *projectSum) {
	c := s.clients[string(client)]
	if c == nil {
		c = &clientSum{projects: map[string]*projectSum{}}
		for m := range c.named {
			c.named[m] = sums{}
		}
		s.clients[string(client)] = c
	}
	p := c.projects[string(directory)]
	if p == nil {
		p = &projectSum{}
		c.projects[string(directory)] = p
	}
	return c, p
}

// dayOf returns which of the viewer's days a quarter is in, or -1.
func (s *statsSum) dayOf(quarter int64) int {
	after, _ := slices.BinarySearch(s.borders, quarter+1)
	if after == len(s.borders) {
		return -1
	}
	return after - 1
}

func (s *statsSum) wants(client, directory []byte) bool {
	return (s.Client == "" || s.Client == string(client)) && (s.Directory == "" || s.Directory == string(directory))
}

// addOpen counts a wait as if it ended now.
func (s *statsSum) addOpen(w *OpenWait) {
	end := spanEnd{at: w.Now, status: session.Blocked, ms: new(int64(max(w.Now-w.Since, 0))), reason: w.About.Reason, command: commandOf(w.About)}
	client, directory := []byte(w.Client), []byte(w.Directory)
	c, p := s.sumsOf(client, directory)
	for _, cell := range end.cells() {
		day := s.dayOf(cell.quarter)
		p.occurs = p.occurs || day >= 0
		if day >= 0 && s.wants(client, directory) {
			s.days[day][cell.measure].add(&cell.figures)
			p.byMeasure[cell.measure].add(&cell.figures)
			c.named[cell.measure].add([]byte(cell.name), &cell.figures)
		}
	}
}

func (s *statsSum) addDay(day int64, packed []byte) error {
	var dayOf [quartersPerDay]int
	for q := range dayOf {
		dayOf[q] = s.dayOf(day*quartersPerDay + int64(q))
	}
	scopes := unpacker{data: packed}
	for scopes.more() {
		client, directory, u := scopes.field(), scopes.field(), unpacker{data: scopes.field()}
		wanted := s.wants(client, directory)
		c, p := s.sumsOf(client, directory)
		for u.more() && (wanted || !p.occurs) {
			m, name, cells := u.run()
			// The cells of one of the viewer's days are summed first, and entered together.
			var sum figures
			current := -1
			enter := func() {
				p.occurs = p.occurs || current >= 0
				if wanted && current >= 0 {
					s.days[current][m].add(&sum)
					p.byMeasure[m].add(&sum)
					c.named[m].add(name, &sum)
				}
				sum = figures{}
			}
			for range cells {
				if next := dayOf[u.quarter()]; next != current {
					enter()
					current = next
				}
				u.addFigures(&sum)
			}
			enter()
		}
		if u.err != nil {
			return u.err
		}
	}
	return scopes.err
}

func tokensOf(f *figures) session.Tokens {
	return session.Tokens{Input: f[0], Output: f[1], CacheRead: f[2], CacheWrite: f[3]}
}

func (s Spent) plus(b *byMeasure) Spent {
	t := &b[timeSpent]
	return Spent{s.WorkingMS + t[0], s.WaitingMS + t[1], s.Waits + t[2], s.Unknown + t[3], s.Tokens.Plus(tokensOf(&b[modelTokens]))}
}

// setUnlessZero keeps zeros out of m.
func setUnlessZero[K, V comparable](m map[K]V, key K, value V) {
	var zero V
	m[key] = value
	if value == zero {
		delete(m, key)
	}
}

func (s *statsSum) stats() Stats {
	out := Stats{
		Days: make([]Spent, len(s.days)), Clients: map[string]Spent{}, Projects: map[string]Spent{},
		Models: map[string]session.Tokens{}, Commands: map[Command]Waited{}, Tools: map[Tool]Called{},
	}
	for i := range s.days {
		out.Days[i], out.Total = Spent{}.plus(&s.days[i]), out.Total.plus(&s.days[i])
	}
	for client, c := range s.clients {
		for directory, p := range c.projects {
			setUnlessZero(out.Clients, client, out.Clients[client].plus(&p.byMeasure))
			setUnlessZero(out.Projects, directory, out.Projects[directory].plus(&p.byMeasure))
			if p.occurs {
				out.AllClients, out.AllProjects = append(out.AllClients, client), append(out.AllProjects, directory)
			}
		}
		for name, f := range c.named[modelTokens] {
			setUnlessZero(out.Models, name, out.Models[name].Plus(tokensOf(f)))
		}
		for name, f := range c.named[commandWait] {
			setUnlessZero(out.Commands, Command{client, name}, Waited{f[0], f[1]})
		}
		for name, f := range c.named[toolCalls] {
			setUnlessZero(out.Tools, Tool{client, name}, Called{f[0], f[1]})
		}
	}
	slices.Sort(out.AllClients)
	slices.Sort(out.AllProjects)
	out.AllClients, out.AllProjects = slices.Compact(out.AllClients), slices.Compact(out.AllProjects)
	return out
}
