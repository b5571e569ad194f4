// Package cost estimates what tokens cost at the providers' API prices.
package cost

import (
	"math"

	"whowaits/internal/session"
)

// Use is tokens that have one price: those of a response, or the sum of
// responses that share a model, a quarter of an hour and a Band.
type Use struct {
	At           session.Time
	Tokens       session.Tokens
	CacheWrite1h int64 // the part of Tokens.CacheWrite that is kept for an hour
	RequestSize  int64 // or its Band
}

// UseOf returns what m used, which is nothing unless it is a Usage.
func UseOf(m *session.Message) Use {
	if m.Kind != session.Usage || m.Tokens == nil {
		return Use{}
	}
	return Use{m.At, *m.Tokens, m.CacheWrite1h, m.RequestSize}
}

// Band returns the least size of request that every model prices as it does size.
func Band(size int64) (least int64) {
	for _, edge := range session.SizeEdges {
		if size > edge {
			least = edge + 1
		}
	}
	return least
}

// Sum is what some tokens cost.
type Sum struct {
	Dollars  float64 // of the priced tokens
	Priced   int64
	Unpriced int64
}

// Plus returns the sum of s and t.
func (s Sum) Plus(t Sum) Sum {
	return Sum{s.Dollars + t.Dollars, s.Priced + t.Priced, s.Unpriced + t.Unpriced}
}

// USD returns the dollars to a millionth, or nil if no token has a price.
func (s Sum) USD() *float64 {
	if s.Priced == 0 {
		return nil
	}
	return new(math.Round(s.Dollars*1e6) / 1e6)
}
