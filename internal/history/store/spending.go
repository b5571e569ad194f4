package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

// Used is tokens, and what they cost.
type Used struct {
	Tokens session.Tokens
	Cost   cost.Sum
}

// Plus returns the sum of u and v.
func (u Used) Plus(v Used) Used { return Used{u.Tokens.Plus(v.Tokens), u.Cost.Plus(v.Cost)} }

// tokensName returns the name of the cells that hold a model's tokens in one cost.Band.
func tokensName(model string, band int64) string {
	model = session.Cut(model, session.TitleLength)
	if band == 0 {
		return model
	}
	return model + "\x00" + strconv.FormatInt(band, 10)
}

// rate is what a tokensName says, with the model's prices.
type rate struct {
	model  string
	band   int64
	prices *cost.Model
}

func (r *rate) of(quarter int64, f *figures) Used {
	tokens := session.Tokens{Input: f[0], Output: f[1], CacheRead: f[2], CacheWrite: f[3]}
	sum := r.prices.Price(cost.Use{At: session.Time(quarter * quarterMS), Tokens: tokens, CacheWrite1h: f[4], RequestSize: r.band})
	// Whole grains add up exactly, so that a sum does not depend on the order of its cells.
	const grain = 1.0 / (1 << 32)
	sum.Dollars = math.Round(sum.Dollars/grain) * grain
	return Used{tokens, sum}
}

// pricer prices packed cells. It looks each name up once.
type pricer struct {
	table *cost.Table
	rates map[string]*rate
}

func newPricer(table *cost.Table) pricer { return pricer{table, map[string]*rate{}} }

func (p pricer) rate(name []byte) *rate {
	r := p.rates[string(name)]
	if r == nil {
		model, band, _ := bytes.Cut(name, []byte{0})
		r = &rate{model: string(model), prices: p.table.Model(string(model))}
		if len(band) > 0 {
			r.band, _ = strconv.ParseInt(string(band), 10, 64)
		}
		p.rates[string(name)] = r
	}
	return r
}

// visitTokens is told of what one model used in one quarter of an hour.
type visitTokens func(model string, quarter int64, used Used)

// eachOfDay visits the tokens among one day's packed totals.
func (p pricer) eachOfDay(day int64, packed []byte, visit visitTokens) error {
	u := unpacker{data: packed}
	for u.more() {
		m, name, cells := u.run()
		if m > modelTokens { // the runs are in order
			break
		}
		var r *rate
		if m == modelTokens {
			r = p.rate(name)
		}
		for range cells {
			var f figures
			quarter := day*quartersPerDay + int64(u.quarter())
			u.addFigures(&f)
			if r != nil {
				visit(r.model, quarter, r.of(quarter, &f))
			}
		}
	}
	return u.err
}

// eachOfSpending visits all of a session.Spending.
func (p pricer) eachOfSpending(spending []byte, visit visitTokens) error {
	u := unpacker{data: spending}
	for u.more() {
		day, _ := binary.Uvarint(u.field())
		if err := p.eachOfDay(int64(day), u.field(), visit); err != nil {
			return err
		}
	}
	return u.err
}

// spendingOf packs the tokens among a session's summed totals: for each day, its number and its cells.
func spendingOf(days map[int64]*dayTotals) session.Spending {
	var data []byte
	for _, day := range slices.Sorted(maps.Keys(days)) {
		if packed := days[day].totals.of(modelTokens).pack(); len(packed) > 0 {
			data = appendField(appendField(data, binary.AppendUvarint(nil, uint64(day))), packed)
		}
	}
	return session.Spending(data)
}

// CostOf prices a session's tokens. It reads nothing. A damaged Spending has no cost.
func CostOf(prices *cost.Table, spending session.Spending) cost.Sum { return Costs(prices)(spending) }

// Costs is CostOf for many sessions, on one goroutine.
func Costs(prices *cost.Table) func(session.Spending) cost.Sum {
	p := newPricer(prices)
	return func(spending session.Spending) (sum cost.Sum) {
		if p.eachOfSpending([]byte(spending), func(_ string, _ int64, used Used) { sum = sum.Plus(used.Cost) }) != nil {
			return cost.Sum{}
		}
		return sum
	}
}

// UsedBySubagents sums a session's subagents, at any depth, and counts them.
func (s *Store) UsedBySubagents(ctx context.Context, prices *cost.Table, id string) (sum Used, subagents int, err error) {
	err = s.read(ctx, func(t *tx) error {
		p := newPricer(prices)
		var spending sql.RawBytes
		return t.each(`
			WITH RECURSIVE below (id, spending) AS (
				SELECT id, spending FROM sessions WHERE `+subagentOf+`
				UNION SELECT s.id, s.spending FROM below JOIN sessions s ON s.parent_id = below.id WHERE s.listed = 1 AND s.parent_id <> '')
			SELECT spending FROM below WHERE id <> ?`, []any{id, id}, []any{&spending}, func() error {
			subagents++
			return p.eachOfSpending(spending, func(_ string, _ int64, used Used) { sum = sum.Plus(used) })
		})
	})
	return sum, subagents, failedTo("sum the subagents of session "+id, err)
}

// blob is a string that is stored as bytes. NULL reads as empty.
type blob string

func (b *blob) Value() (driver.Value, error) { return []byte(*b), nil }

func (b *blob) Scan(value any) error {
	data, _ := value.([]byte)
	*b = blob(data)
	return nil
}
