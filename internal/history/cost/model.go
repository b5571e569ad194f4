package cost

import (
	"slices"

	"whowaits/internal/session"
)

// Model is a model's prices. A nil Model has none.
type Model struct {
	rates []rate // the last that applies holds
}

// rate is a set of prices, and when they apply.
type rate struct {
	From  session.Time
	Daily *[2]session.Time // from when and until when, after midnight UTC
	Above int64            // the size that a request must exceed, if not 0
	// USD is for a million tokens of input, output, cache reads, cache writes
	// and one-hour cache writes. Nil is no price.
	USD [5]*float64
}

func (r *rate) applies(u *Use) bool {
	if r.From != 0 && u.At < r.From || r.Above != 0 && u.RequestSize <= r.Above {
		return false
	}
	if r.Daily == nil {
		return true
	}
	const day = 24 * 60 * 60 * 1000
	now, start, end := u.At%day, r.Daily[0], r.Daily[1]
	if end < start {
		return now >= start || now < end
	}
	return now >= start && now < end
}

// Price returns what u costs.
func (m *Model) Price(u Use) (s Sum) {
	prices, t := m.prices(&u), u.Tokens
	for kind, count := range [...]int64{t.Input, t.Output, t.CacheRead, t.CacheWrite - u.CacheWrite1h, u.CacheWrite1h} {
		if prices[kind] == nil {
			s.Unpriced += count
		} else {
			s.Priced += count
			s.Dollars += float64(count) * *prices[kind] / 1e6
		}
	}
	return s
}

func (m *Model) prices(u *Use) (none [5]*float64) {
	if m == nil {
		return none
	}
	for _, r := range slices.Backward(m.rates) {
		if r.applies(u) {
			return r.USD
		}
	}
	return none
}
