package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

// StatsFilter selects figures.
type StatsFilter struct {
	// Borders holds when each day begins, and then when the last one ends. They
	// are taken to the quarter of an hour.
	Borders []session.Time
	Prices  *cost.Table
	// Client and Directory are empty for all. Directory is a project, or the folder that a session began in.
	Client, Directory string
	// Machine is an id or a name. All of a session's figures go with its machine.
	Machine string
	// Open are the waits to add that have not ended yet, whichever machine is asked for.
	Open []OpenWait
}

// OpenWait is a wait that has lasted from Since to Now.
type OpenWait struct {
	MachineID, Client, Directory, Project string
	Since, Now                            session.Time
	About                                 session.Subject
}

// end returns the wait as if it ended now.
func (w *OpenWait) end() *spanEnd {
	return &spanEnd{at: w.Now, status: session.Blocked, ms: new(int64(max(w.Now-w.Since, 0))), reason: w.About.Reason, command: commandOf(w.About)}
}

// Spent is the time and the tokens that went into something.
type Spent struct {
	WorkingMS, WaitingMS int64
	Waits                int64
	Unknown              int64 // spans that are left out
	Used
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
	Models            map[string]Used
	Commands          map[Command]Waited
	Tools             map[Tool]Called
	// AllClients and AllProjects are what the days hold with no filter, sorted.
	AllClients, AllProjects []string
}

// Stats reads the totals of some days. It costs a row for each day and machine, however many
// sessions there were.
func (s *Store) Stats(ctx context.Context, f StatsFilter) (Stats, error) {
	sum := newStatsSum(f)
	var open []totals // of each of f.Open
	err := s.read(ctx, func(t *tx) error {
		machines, err := t.machinesNamed(f.Machine)
		if err != nil {
			return err
		}
		open = make([]totals, len(f.Open))
		t.together(func() {
			for i := range f.Open {
				if w := &f.Open[i]; machines == nil || slices.Contains(machines, w.MachineID) {
					open[i] = t.cellsOf(w.end(), w.MachineID)
				}
			}
		})
		return t.eachSheet(sum.borders[0], sum.borders[len(f.Borders)-1]-1, machines, sum.addSheet)
	})
	if err != nil {
		return Stats{}, fmt.Errorf("read the figures: %w", err)
	}
	for i, cells := range open {
		sum.addOpen(&f.Open[i], cells)
	}
	return sum.stats(), nil
}

// eachSheet visits the totals of every place, on the UTC days that some quarters lie in.
func (t *tx) eachSheet(first, last int64, machines machineSet, visit func(day int64, at place, packed []byte) error) error {
	var day int64
	var sheets sql.RawBytes
	matching := machines.narrow(conditions{}.and(`day >= ? AND day <= ?`, first/quartersPerDay, last/quartersPerDay), `machine`)
	return t.each(`SELECT day, sheets FROM day_stats`+matching.where(), matching.args, []any{&day, &sheets}, func() error {
		u := unpacker{data: sheets}
		for u.more() {
			at, packed := u.sheet()
			if err := visit(day, at, packed); err != nil {
				return err
			}
		}
		return u.err
	})
}

func (s *Spent) add(t *Spent) {
	*s = Spent{s.WorkingMS + t.WorkingMS, s.WaitingMS + t.WaitingMS, s.Waits + t.Waits, s.Unknown + t.Unknown, s.Plus(t.Used)}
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

// placeSum is the figures of one place. Its client's other places share its commands and tools.
type placeSum struct {
	Spent
	named  map[measure]sums
	wanted bool
	occurs bool // within the days, be it filtered out
}

// statsSum adds up packed days without unpacking them into cells.
type statsSum struct {
	StatsFilter
	pricer
	borders []int64 // in quarters
	days    []Spent
	places  map[place]*placeSum
	clients map[string]map[measure]sums
	models  map[string]Used

	utcDay   int64               // the last that was read
	quarters [quartersPerDay]int // the dayOf each of its quarters
}

func newStatsSum(f StatsFilter) *statsSum {
	s := &statsSum{
		StatsFilter: f, pricer: newPricer(f.Prices), days: make([]Spent, len(f.Borders)-1), utcDay: -1,
		places: map[place]*placeSum{}, clients: map[string]map[measure]sums{}, models: map[string]Used{},
	}
	for _, border := range f.Borders {
		s.borders = append(s.borders, quarterOf(border))
	}
	return s
}

func (s *statsSum) sumOf(at place) *placeSum {
	if p := s.places[at]; p != nil {
		return p
	}
	if s.clients[at.client] == nil {
		s.clients[at.client] = map[measure]sums{commandWait: {}, toolCalls: {}}
	}
	wanted := (s.Client == "" || s.Client == at.client) && (s.Directory == "" || s.Directory == at.project || s.Directory == at.directory)
	s.places[at] = &placeSum{named: s.clients[at.client], wanted: wanted}
	return s.places[at]
}

// dayOf returns which of the viewer's days a quarter is in, or -1.
func (s *statsSum) dayOf(quarter int64) int {
	after, _ := slices.BinarySearch(s.borders, quarter+1)
	if after == len(s.borders) {
		return -1
	}
	return after - 1
}

// enter adds figures to one of the viewer's days, unless that is -1. Tokens must be of the one quarter.
func (s *statsSum) enter(p *placeSum, day int, m measure, name []byte, quarter int64, f *figures) {
	p.occurs = p.occurs || day >= 0
	if day < 0 || !p.wanted {
		return
	}
	var spent Spent
	switch m {
	case timeSpent:
		spent = Spent{WorkingMS: f[0], WaitingMS: f[1], Waits: f[2], Unknown: f[3]}
	case modelTokens:
		r := s.rate(name)
		spent.Used = r.of(quarter, f)
		s.models[r.model] = s.models[r.model].Plus(spent.Used)
	case commandWait, toolCalls:
		p.named[m].add(name, f)
		return
	}
	s.days[day].add(&spent)
	p.add(&spent)
}

func (s *statsSum) addOpen(w *OpenWait, cells totals) {
	p := s.sumOf(placeOf(scope{w.Client, w.Directory}, w.Project))
	for _, c := range cells {
		s.enter(p, s.dayOf(c.quarter), c.measure, []byte(c.name), c.quarter, &c.figures)
	}
}

func (s *statsSum) addSheet(utcDay int64, at place, packed []byte) error {
	if utcDay != s.utcDay {
		s.utcDay = utcDay
		for q := range s.quarters {
			s.quarters[q] = s.dayOf(utcDay*quartersPerDay + int64(q))
		}
	}
	p, u := s.sumOf(at), unpacker{data: packed}
	for u.more() && (p.wanted || !p.occurs) {
		m, name, cells := u.run()
		// The cells of one of the viewer's days are summed first, and entered together. Only tokens
		// go one by one, since a price may change within a day.
		var sum figures
		day, quarter := -1, int64(0)
		for range cells {
			q := u.quarter()
			if s.quarters[q] != day || m == modelTokens {
				s.enter(p, day, m, name, quarter, &sum)
				sum, day, quarter = figures{}, s.quarters[q], utcDay*quartersPerDay+int64(q)
			}
			u.addFigures(&sum)
		}
		s.enter(p, day, m, name, quarter, &sum)
	}
	return u.err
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
		Days: s.days, Clients: map[string]Spent{}, Projects: map[string]Spent{},
		Models: s.models, Commands: map[Command]Waited{}, Tools: map[Tool]Called{},
	}
	for i := range s.days {
		out.Total.add(&s.days[i])
	}
	enter := func(rows map[string]Spent, name string, spent Spent) {
		spent.add(new(rows[name]))
		setUnlessZero(rows, name, spent)
	}
	for at, p := range s.places {
		enter(out.Clients, at.client, p.Spent)
		enter(out.Projects, at.projectOrFolder(), p.Spent)
		if p.occurs {
			out.AllClients, out.AllProjects = append(out.AllClients, at.client), append(out.AllProjects, at.projectOrFolder())
		}
	}
	for client, named := range s.clients {
		for name, f := range named[commandWait] {
			setUnlessZero(out.Commands, Command{client, name}, Waited{f[0], f[1]})
		}
		for name, f := range named[toolCalls] {
			setUnlessZero(out.Tools, Tool{client, name}, Called{f[0], f[1]})
		}
	}
	slices.Sort(out.AllClients)
	slices.Sort(out.AllProjects)
	out.AllClients, out.AllProjects = slices.Compact(out.AllClients), slices.Compact(out.AllProjects)
	return out
}
