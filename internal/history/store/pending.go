package store

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// scope is the agent and the folder that figures come from.
type scope struct{ client, directory string }

// place is what figures can be filtered by.
type place struct {
	scope
	project string // empty if it is the directory, or unknown
}

func placeOf(at scope, project string) place {
	if project == at.directory {
		project = ""
	}
	return place{at, project}
}

func (p place) projectOrFolder() string { return cmp.Or(p.project, p.directory) }

// A day's totals are a sheet for each place: the client; the directory, with a NUL and the
// project if there is one; and the packed totals.
func appendSheet(data []byte, at place, packed []byte) []byte {
	folders := at.directory
	if at.project != "" {
		folders += "\x00" + at.project
	}
	return appendField(appendField(appendField(data, at.client), folders), packed)
}

func (u *unpacker) sheet() (at place, packed []byte) {
	at.client = string(u.field())
	at.directory, at.project, _ = strings.Cut(string(u.field()), "\x00")
	return at, u.field()
}

// attribution is how a session's figures enter the days' totals.
type attribution struct {
	place
	machine string
	listed  bool // if not, its messages count for nothing, as in client_totals
}

func attributionOf(s *session.Session) attribution {
	return attribution{placeOf(scope{s.Client, s.Directory}, s.Project), s.Machine.ID, s.Listed()}
}

// dayTotals is one row of session_stats.
type dayTotals struct {
	attribution
	totals totals
}

func (a *dayTotals) counted() totals {
	if a.listed {
		return a.totals
	}
	return a.totals.timeOnly()
}

// pendingTotals gathers, by session id, what a transaction does to the figures. It is
// posted once, before the commit.
type pendingTotals map[string]*totalsChange

// totalsChange is what a transaction does to one session's figures.
type totalsChange struct {
	added       totals
	attribution *attribution // nil leaves each day where it is
	moved       bool         // the attribution changed, so every day must follow
	reset       bool         // what its messages gave before is void
	removed     bool
}

func (t *tx) pendingFor(id string) *totalsChange {
	if t.pending == nil {
		t.pending = pendingTotals{}
	}
	if t.pending[id] == nil {
		t.pending[id] = &totalsChange{}
	}
	return t.pending[id]
}

// forgetMessages takes back all that the session's messages have added.
func (p *totalsChange) forgetMessages() { p.added, p.reset = p.added.timeOnly(), true }

// dayMoves holds how far the totals move, by row and place.
type dayMoves map[dayRow]map[place]totals

// dayRow names one row of day_stats.
type dayRow struct {
	day     int64
	machine string
}

func (m dayMoves) at(day int64, machine string) map[place]totals {
	row := dayRow{day, machine}
	if m[row] == nil {
		m[row] = map[place]totals{}
	}
	return m[row]
}

// post writes the pending totals to session_stats, and moves day_stats by as much. It is
// the only writer of either, and keeps each session's Spending in step with them.
func (t *tx) post() {
	if len(t.pending) == 0 {
		return
	}
	stored := map[string]map[int64]*dayTotals{}
	t.together(func() {
		for id, p := range t.pending {
			if p.moved || p.reset || p.removed || len(p.added) > 0 {
				days, err := t.dayTotalsOf(id, 0, math.MaxInt32)
				t.fail(err)
				stored[id] = days
			}
		}
	})
	moves := dayMoves{}
	for id, days := range stored {
		t.postSession(id, t.pending[id], days, moves)
	}
	sheets := map[dayRow][]byte{}
	t.together(func() {
		for row := range moves {
			var was []byte
			t.scan(`SELECT sheets FROM day_stats WHERE day = ? AND machine = ?`, []any{row.day, row.machine}, &was)
			sheets[row] = was
		}
	})
	for row, byPlace := range moves {
		t.postDay(row.day, row.machine, sheets[row], byPlace)
	}
}

// postNow posts the pending totals if they have anything of a session, whose stored figures are about to be used.
func (t *tx) postNow(id string) {
	if t.pending[id] != nil {
		t.post()
		t.pending = nil
	}
}

func (t *tx) postSession(id string, p *totalsChange, days map[int64]*dayTotals, moves dayMoves) {
	added := p.added.summed()
	first, last := int64(math.MaxInt32), int64(0)
	for i := range added {
		first, last = min(first, added[i].day()), max(last, added[i].day())
	}
	if p.moved || p.reset || p.removed {
		first, last = 0, math.MaxInt32
	} else if len(added) == 0 {
		return
	}
	for day, a := range days {
		if day < first || day > last {
			continue
		}
		byPlace := moves.at(day, a.machine)
		byPlace[a.place] = byPlace[a.place].minus(a.counted())
		if p.reset {
			a.totals = a.totals.timeOnly()
		}
	}
	if p.removed {
		t.exec(`DELETE FROM session_stats WHERE session_id = ?`, id)
		return
	}
	for _, c := range added {
		if days[c.day()] == nil {
			days[c.day()] = &dayTotals{}
		}
		a := days[c.day()]
		a.totals = append(a.totals, c)
	}
	for day, a := range days {
		if day < first || day > last {
			continue
		}
		a.totals = a.totals.summed()
		if p.attribution != nil {
			a.attribution = *p.attribution
		}
		byPlace := moves.at(day, a.machine)
		byPlace[a.place] = append(byPlace[a.place], a.counted()...)
		t.saveDayTotals(id, day, a)
	}
	if p.reset || len(added.of(modelTokens)) > 0 {
		t.saveSpending(id, spendingOf(days))
	}
}

func (t *tx) saveSpending(id string, spending session.Spending) {
	t.exec(`UPDATE sessions SET spending = ? WHERE id = ?`, (*blob)(&spending), id)
	if at, changed := t.commit.index[id]; changed {
		t.commit.Changes[at].Spending = spending
	}
}

// fillSpending gives a Spending to the sessions that format 1 stored.
func (t *tx) fillSpending() {
	ids, err := selectAll[string](t, `SELECT id FROM sessions WHERE spending IS NULL`)
	t.fail(err)
	for some := range slices.Chunk(ids, 512) {
		spendings := make([]session.Spending, len(some))
		t.together(func() {
			for i, id := range some {
				days, err := t.dayTotalsOf(id, 0, math.MaxInt32)
				if !errors.Is(err, errDamagedTotals) { // the store must still open
					t.fail(err)
				}
				spendings[i] = spendingOf(days)
			}
		})
		for i, id := range some {
			t.saveSpending(id, spendings[i])
		}
	}
}

func (t *tx) dayTotalsOf(id string, first, last int64) (map[int64]*dayTotals, error) {
	days := map[int64]*dayTotals{}
	var day int64
	var s attribution
	var data []byte
	err := t.each(`SELECT day, machine, client, directory, project, listed, sheet FROM session_stats WHERE session_id = ? AND day >= ? AND day <= ?`,
		[]any{id, first, last}, []any{&day, &s.machine, &s.client, &s.directory, &s.project, &s.listed, &data}, func() error {
			cells, err := unpackTotals(day, data)
			days[day] = &dayTotals{s, cells}
			return err
		})
	return days, err
}

func (t *tx) saveDayTotals(id string, day int64, a *dayTotals) {
	if len(a.totals) == 0 {
		t.exec(`DELETE FROM session_stats WHERE session_id = ? AND day = ?`, id, day)
		return
	}
	t.exec(`
		INSERT INTO session_stats (session_id, day, machine, client, directory, project, listed, sheet) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (session_id, day) DO UPDATE SET
			machine = excluded.machine, client = excluded.client, directory = excluded.directory,
			project = excluded.project, listed = excluded.listed, sheet = excluded.sheet`,
		id, day, a.machine, a.client, a.directory, a.project, a.listed, a.totals.pack())
}

// postDay moves one day's totals. Only the sheets that move are unpacked.
func (t *tx) postDay(day int64, machine string, was []byte, moves map[place]totals) {
	is := make([]byte, 0, len(was))
	put := func(p place, packed []byte) {
		if len(packed) > 0 {
			is = appendSheet(is, p, packed)
		}
	}
	u := unpacker{data: was}
	for u.more() {
		p, packed := u.sheet()
		if move, ok := moves[p]; ok {
			cells, err := unpackTotals(day, packed)
			t.fail(err)
			packed = append(cells, move...).summed().pack()
			delete(moves, p)
		}
		put(p, packed)
	}
	for p, move := range moves {
		put(p, move.summed().pack())
	}
	t.fail(u.err)
	switch {
	case bytes.Equal(is, was):
	case len(is) == 0:
		t.exec(`DELETE FROM day_stats WHERE day = ? AND machine = ?`, day, machine)
	default:
		t.exec(`
			INSERT INTO day_stats (day, machine, sheets) VALUES (?, ?, ?)
			ON CONFLICT (day, machine) DO UPDATE SET sheets = excluded.sheets`, day, machine, is)
	}
}
