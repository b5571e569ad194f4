package store

import (
	"bytes"
	"math"

	"whowaits/internal/session"
)

// place is what figures can be filtered by.
type place struct{ client, directory string }

// standing is how a session's figures enter the days' totals.
type standing struct {
	place
	machine string
	listed  bool // if not, its messages count for nothing, as in client_totals
}

func standingOf(s *session.Session) standing {
	return standing{place{s.Client, s.Directory}, s.Machine.ID, s.Listed()}
}

// account is one row of session_stats.
type account struct {
	standing
	sheet sheet
}

func (a *account) counted() sheet {
	if a.listed {
		return a.sheet
	}
	return a.sheet.timeOnly()
}

// ledger gathers, by session id, what a transaction does to the figures. It is
// posted once, before the commit.
type ledger map[string]*posting

// posting is what a transaction does to one session's figures.
type posting struct {
	added    sheet
	standing *standing // nil leaves each day where it is
	moved    bool      // the standing changed, so every day must follow
	reset    bool      // what its messages gave before is void
	removed  bool
}

func (t *tx) posting(id string) *posting {
	if t.ledger == nil {
		t.ledger = ledger{}
	}
	if t.ledger[id] == nil {
		t.ledger[id] = &posting{}
	}
	return t.ledger[id]
}

// forgetMessages takes back all that the session's messages have added.
func (p *posting) forgetMessages() { p.added, p.reset = p.added.timeOnly(), true }

// dayMoves holds how far the totals move, by row and place.
type dayMoves map[dayRow]map[place]sheet

// dayRow names one row of day_stats.
type dayRow struct {
	day     int64
	machine string
}

func (m dayMoves) at(day int64, machine string) map[place]sheet {
	row := dayRow{day, machine}
	if m[row] == nil {
		m[row] = map[place]sheet{}
	}
	return m[row]
}

// post writes the ledger to session_stats, and moves day_stats by as much. It is
// the only writer of either.
func (t *tx) post() error {
	if len(t.ledger) == 0 {
		return nil
	}
	moves := dayMoves{}
	for id, p := range t.ledger {
		if err := t.postSession(id, p, moves); err != nil {
			return err
		}
	}
	for row, places := range moves {
		if err := t.postDay(row.day, row.machine, places); err != nil {
			return err
		}
	}
	return nil
}

// postNow posts the ledger if it has anything of a session, whose stored figures are about to be used.
func (t *tx) postNow(id string) error {
	if t.ledger[id] == nil {
		return nil
	}
	err := t.post()
	t.ledger = nil
	return err
}

func (t *tx) postSession(id string, p *posting, moves dayMoves) error {
	added := p.added.summed()
	first, last := int64(math.MaxInt32), int64(0)
	for i := range added {
		first, last = min(first, added[i].day()), max(last, added[i].day())
	}
	if p.moved || p.reset || p.removed {
		first, last = 0, math.MaxInt32
	} else if len(added) == 0 {
		return nil
	}
	accounts, err := t.accounts(id, first, last)
	if err != nil {
		return err
	}
	for day, a := range accounts {
		places := moves.at(day, a.machine)
		places[a.place] = places[a.place].minus(a.counted())
		if p.reset {
			a.sheet = a.sheet.timeOnly()
		}
	}
	if p.removed {
		return t.exec(`DELETE FROM session_stats WHERE session_id = ?`, id)
	}
	for _, c := range added {
		if accounts[c.day()] == nil {
			accounts[c.day()] = &account{}
		}
		a := accounts[c.day()]
		a.sheet = append(a.sheet, c)
	}
	for day, a := range accounts {
		a.sheet = a.sheet.summed()
		if p.standing != nil {
			a.standing = *p.standing
		}
		places := moves.at(day, a.machine)
		places[a.place] = append(places[a.place], a.counted()...)
		if err := t.saveAccount(id, day, a); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) accounts(id string, first, last int64) (map[int64]*account, error) {
	accounts := map[int64]*account{}
	var day int64
	var s standing
	var data []byte
	err := t.each(`SELECT day, machine, client, directory, listed, sheet FROM session_stats WHERE session_id = ? AND day >= ? AND day <= ?`,
		[]any{id, first, last}, []any{&day, &s.machine, &s.client, &s.directory, &s.listed, &data}, func() error {
			cells, err := unpackSheet(day, data)
			accounts[day] = &account{s, cells}
			return err
		})
	return accounts, err
}

func (t *tx) saveAccount(id string, day int64, a *account) error {
	if len(a.sheet) == 0 {
		return t.exec(`DELETE FROM session_stats WHERE session_id = ? AND day = ?`, id, day)
	}
	return t.exec(`
		INSERT INTO session_stats (session_id, day, machine, client, directory, listed, sheet) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (session_id, day) DO UPDATE SET
			machine = excluded.machine, client = excluded.client, directory = excluded.directory,
			listed = excluded.listed, sheet = excluded.sheet`,
		id, day, a.machine, a.client, a.directory, a.listed, a.sheet.pack())
}

// postDay moves one day's totals. They are a client, a directory and a packed sheet,
// for each place in turn, and only the sheets that move are unpacked.
func (t *tx) postDay(day int64, machine string, moves map[place]sheet) error {
	var was []byte
	if _, err := t.one(`SELECT sheets FROM day_stats WHERE day = ? AND machine = ?`, []any{day, machine}, &was); err != nil {
		return err
	}
	is := make([]byte, 0, len(was))
	put := func(p place, packed []byte) {
		if len(packed) > 0 {
			is = appendField(appendField(appendField(is, p.client), p.directory), packed)
		}
	}
	u := unpacker{data: was}
	for u.more() {
		p, packed := place{string(u.field()), string(u.field())}, u.field()
		if move, ok := moves[p]; ok {
			cells, err := unpackSheet(day, packed)
			if err != nil {
				return err
			}
			packed = append(cells, move...).summed().pack()
			delete(moves, p)
		}
		put(p, packed)
	}
	for p, move := range moves {
		put(p, move.summed().pack())
	}
	switch {
	case u.err != nil || bytes.Equal(is, was):
		return u.err
	case len(is) == 0:
		return t.exec(`DELETE FROM day_stats WHERE day = ? AND machine = ?`, day, machine)
	}
	return t.exec(`
		INSERT INTO day_stats (day, machine, sheets) VALUES (?, ?, ?)
		ON CONFLICT (day, machine) DO UPDATE SET sheets = excluded.sheets`, day, machine, is)
}
