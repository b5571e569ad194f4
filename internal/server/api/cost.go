package api

import (
	"context"

	"whowaits/internal/history/cost"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// costOf returns a cost as the API gives it.
func costOf(sum cost.Sum) wire.Cost {
	return wire.Cost{CostUSD: sum.USD(), UnpricedTokens: sum.Unpriced}
}

// familyOf adds some subagents to what their session used itself. It returns nil if there are none.
func familyOf(own, subagents store.Used, count int) *wire.Family {
	if count == 0 {
		return nil
	}
	all := own.Plus(subagents)
	return &wire.Family{Subagents: count, Tokens: wire.Tokens(all.Tokens), Cost: costOf(all.Cost)}
}

// family sums s and its subagents. It returns nil if there are none.
func (a *API) family(ctx context.Context, s *session.Session) (*wire.Family, error) {
	subagents, count, err := a.Store.UsedBySubagents(ctx, a.Prices, s.ID)
	return familyOf(store.Used{Tokens: s.Tokens, Cost: store.CostOf(a.Prices, s.Spending)}, subagents, count), err
}
